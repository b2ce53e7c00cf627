// The largest topology that the docs allow stays within the compilers' limits on constant expressions.

#include "support/support.hpp"

using namespace support;

namespace {

template <std::size_t Number>
constexpr auto numbered() {
    sleet::name name = "component-000";
    for (std::size_t place = 12, rest = Number; rest > 0; rest /= 10)
        name.text[place--] = static_cast<char>('0' + rest % 10);
    return name;
}

/// Each bolt reads the two components before it.
template <std::size_t Number>
using Rung =
    bolt<numbered<Number + 2>(), Relay, from<numbered<Number>(), shuffle>, from<numbered<Number + 1>(), shuffle>>;

template <std::size_t... Ranks>
topology<spout<numbered<0>(), Numbers>, spout<numbered<1>(), Numbers>, Rung<Ranks>...>
    ladder(std::index_sequence<Ranks...>);

} // namespace

TEST_CASE("a topology of 256 components is checked and planned") {
    using Ladder = decltype(ladder(std::make_index_sequence<254>{}));
    STATIC_REQUIRE(Ladder::well_wired);
    CHECK(sleet::plan_for<Ladder>().task("component-255", 0).task_id == 256);
}
