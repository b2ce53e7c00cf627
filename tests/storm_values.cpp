#include "support/support.hpp"

#include <sleet/operators/port.hpp>
#include <sleet/storm/verbs.hpp>

#include <bit>

using namespace support;
namespace storm = sleet::detail::storm;

namespace {

enum class Colour : std::int8_t { red = -3 };

class Money {
public:
    explicit Money(long cents) : cents_(cents) {}
    [[nodiscard]] long cents() const { return cents_; }
    bool operator==(const Money&) const = default;

private:
    long cents_;
};

struct Tree {
    std::string label;
    std::vector<Tree> children;
    bool operator==(const Tree&) const = default;
};

struct Everything {
    const std::int64_t least;
    std::uint64_t most;
    Colour colour;
    std::chrono::sys_seconds when;
    std::optional<std::optional<bool>> maybe;
    std::map<std::string, std::array<char, 2>> table;
    std::variant<std::monostate, float> either;
    Tree tree;
    Money price;
    bool operator==(const Everything&) const = default;
};

struct Renamed {
    int a;
    double b;
};

struct Viewing {
    std::vector<std::string_view> words;
};
struct Derived : Renamed {
    int c;
};
struct Referring {
    const int& number;
};
struct Tagged {
    int kind;
    union {
        int whole;
        float real;
    };
};
struct Labelled : std::vector<int> {
    int label;
};
struct Fixed {
    const int number;
};
struct Packed {
    unsigned flag : 1;
};

template <class T>
std::string written(const T& tuple) {
    std::string text;
    storm::write_tuple(text, tuple);
    return text;
}

template <class T>
T parsed(std::string_view text) {
    storm::json_value values;
    storm::json_reader::read(text, values);
    return storm::read_tuple<T>(values);
}

template <class Output>
struct Source {
    using output = Output;
    int* shared = nullptr;
    static sleet::task<> run(auto& /*ctx*/) { co_return; }
};

template <class Topology>
std::string flux(const auto&... withs) {
    try {
        return storm::flux<Topology>({"job", "job", {}, {"${HOME} \"é\"\n"}}, {}, withs...);
    } catch (const sleet::config_error& error) {
        return error.what();
    }
}

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

} // namespace

template <>
struct sleet::storm_form<Money> {
    static long to(const Money& money) { return money.cents(); }
    static Money from(long cents) { return Money{cents}; }
};

template <>
struct sleet::storm_fields<Renamed> {
    static constexpr std::array<std::string_view, 2> names{"user-id", "score"};
};

TEST_CASE("a struct's members are Storm's fields") {
    const Everything all{INT64_MIN,
                         UINT64_MAX,
                         Colour::red,
                         std::chrono::sys_seconds{-5s},
                         std::optional<bool>{},
                         {{"k", {'a', '\xff'}}},
                         0.5F,
                         {"t", {{"leaf", {}}}},
                         Money{7}};
    const std::string text = R"([-9223372036854775808,18446744073709551615,-3,-5,[null],[["k",[97,255]]],[1,0.5],)"
                             R"({"label":"t","children":[{"label":"leaf","children":[]}]},7])";
    CHECK(written(all) == text);
    CHECK((parsed<Everything>(text) == all));
    CHECK(storm::fields_of<Tree>() == std::vector<std::string_view>{"label", "children"});
    CHECK(storm::fields_of<Renamed>() == std::vector<std::string_view>{"user-id", "score"});
    CHECK(parsed<std::string>(R"([ "\/\ud83d\ude00\u00e9\n" ])") == "/😀é\n");
    CHECK(std::isnan(parsed<Renamed>("[1,NaN]").b));
    CHECK(message_of<std::exception>([] { parsed<Renamed>("[1.5,2]"); }) ==
          "in `user-id`, the number 1.5 is not a int");
    CHECK(message_of<std::exception>([] { parsed<Renamed>("[1]"); }) == "there are 1 values instead of 2");
    CHECK(parsed<std::vector<Fixed>>(R"([[{"number":4}]])").at(0).number == 4);
    STATIC_REQUIRE(!(storm::carried<Viewing> || storm::carried<Derived> || storm::carried<Referring> ||
                     storm::carried<Packed> || storm::carried<Tagged> || storm::carried<Labelled> ||
                     storm::carried<std::chrono::steady_clock::time_point>));
}

TEST_CASE("every double and every string of bytes comes back, through valid UTF-8") {
    std::mt19937_64 random{1};
    for (const double special : {-0.0, 1e21, 5e-324, HUGE_VAL, -HUGE_VAL})
        CHECK(std::bit_cast<long>(parsed<double>(written(special))) == std::bit_cast<long>(special));
    for (int i = 0; i < 20'000; ++i) {
        const auto number = std::bit_cast<double>(random());
        const auto back = parsed<double>(written(number));
        std::string bytes = i % 5 == 0 ? "\uFDD0" : "";
        for (std::size_t size = random() % 5; size > 0; --size) bytes += static_cast<char>(random());
        const std::string text = written(bytes);
        if (std::isnan(number) ? !std::isnan(back) : back != number) FAIL(written(number));
        if (parsed<std::string>(text) != bytes || sleet::detail::printable(text) != text) FAIL(text);
    }
}

TEST_CASE("Flux uses Storm's groupings where they mean the same, and refuses by name what cannot be carried") {
    constexpr auto score = [](const Renamed& tuple) { return tuple.b; };
    using Keys = topology<spout<"a", Source<Renamed>>, spout<"b", Source<Renamed>>,
                          bolt<"plain", Tally, from<"a", sleet::fields<&Renamed::a>>>,
                          bolt<"mixed", Tally, from<"a", sleet::fields<&Renamed::a>>, from<"b", sleet::fields<score>>>>;
    const std::string yaml = flux<Keys>();
    CHECK(has(yaml, R"({type: FIELDS, streamId: "default", args: ["user-id"]})"));
    CHECK(has(yaml, "from: \"a\"\n    to: \"mixed\"\n    grouping: {type: DIRECT, streamId: \"default-for-mixed\"}"));
    CHECK(!has(yaml, "${"));

    int shared = 0;
    CHECK(has(flux<Keys>(with<"a">(&shared)), "`a` is given a `int"));
    CHECK(has(flux<Hop<Source<Viewing>, Tally>>(), "string_view<char>` cannot be carried"));
    CHECK(has(flux<Hop<Source<Viewing>, Tally, sleet::chained>>(), "spouts:"));
    CHECK(has(flux<Hop<sleet::lines, Tally>>(), "`source` reads `-`"));
    CHECK(has(flux<Hop<sleet::from_port<int>, Tally>>(with<"source">(sleet::port<int>{})), "cannot share"));
}
