// What windows and `reduce` compute. An aggregate starts default-constructed and has `add(tuple)`. It may have
// `merge(later)`, which takes in another, and `result()`, which is then emitted instead of the aggregate itself.
// One whose size grows with its tuples should declare `static constexpr bool grows = true`.
#pragma once

#include <sleet/state/keys.hpp>

#include <concepts>
#include <cstdint>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace sleet {

struct count {
    std::uint64_t value = 0;

    void add(const auto& /*tuple*/) { ++value; }
    void merge(count later) { value += later.value; }
    [[nodiscard]] std::uint64_t result() const { return value; }
};

/// Integers are summed in 64 bits, and floats as doubles.
template <auto Part>
struct sum {
    using part = detail::owned_part<Part>;
    using integer = std::conditional_t<std::is_signed_v<part>, std::int64_t, std::uint64_t>;
    using type =
        std::conditional_t<std::integral<part>, integer, std::conditional_t<std::same_as<part, float>, double, part>>;
    type value{};

    void add(const auto& tuple) { value += detail::part_of<Part>(tuple); }
    void merge(const sum& later) { value += later.value; }
    [[nodiscard]] type result() const { return value; }
};

template <auto Part>
struct mean {
    double total = 0;
    std::uint64_t count = 0;

    void add(const auto& tuple) { merge({static_cast<double>(detail::part_of<Part>(tuple)), 1}); }
    void merge(mean later) {
        total += later.total;
        count += later.count;
    }
    [[nodiscard]] double result() const { return total / static_cast<double>(count); }
};

namespace detail {

template <auto Part, bool Greatest>
struct extreme {
    std::optional<owned_part<Part>> value;

    void add(const auto& tuple) { consider(key_part_of<Part>(tuple)); }
    void merge(const extreme& later) {
        if (later.value) consider(*later.value);
    }
    [[nodiscard]] owned_part<Part> result() const { return *value; }

private:
    void consider(const auto& other) {
        if (!value || (Greatest ? *value < other : other < *value)) value.emplace(other);
    }
};

template <class Aggregate>
concept mergeable = requires(Aggregate& earlier, Aggregate&& later) { earlier.merge(std::move(later)); };

/// A window that has merged only in part is wrong for tuples that did no harm.
template <class Aggregate, class Later>
void merge_whole(Aggregate& earlier, Later&& later) try {
    earlier.merge(std::forward<Later>(later));
} catch (const std::exception& error) {
    std::throw_with_nested(broken_state{join({"a merge failed: ", error.what()})});
}

template <class Aggregate>
auto result_of(Aggregate&& whole) {
    if constexpr (requires { whole.result(); }) return std::forward<Aggregate>(whole).result();
    else return std::forward<Aggregate>(whole);
}

template <class Aggregate>
using result_type = decltype(result_of(std::declval<Aggregate>()));

/// Whether the aggregate takes the tuple. If not, this says why.
template <class Aggregate, class Tuple, class Context>
constexpr bool check_add() {
    constexpr bool takes = requires(Aggregate& whole, Tuple&& tuple) { whole.add(std::move(tuple)); };
    if constexpr (!takes) {
        SLEET_REFUSE("the aggregate of [bolt] cannot take [tuple]; give it a public `void add(const Tuple&)`",
                     Context::who, type_name<Tuple>());
    }
    return takes;
}

template <class Context, class Aggregate, class Tuple>
[[gnu::always_inline]] inline void add_to(Aggregate& whole, Tuple& tuple) {
    if constexpr (check_add<Aggregate, Tuple, std::remove_cvref_t<Context>>()) whole.add(std::move(tuple));
}

} // namespace detail

template <auto Part>
using minimum = detail::extreme<Part, false>;

template <auto Part>
using maximum = detail::extreme<Part, true>;

/// The tuples themselves.
template <class Tuple>
struct collect {
    static constexpr bool grows = true;
    std::vector<Tuple> tuples;

    void add(Tuple tuple) { tuples.push_back(std::move(tuple)); }
    void merge(const collect& later)
        requires std::copy_constructible<Tuple>
    {
        for (const Tuple& tuple : later.tuples) tuples.push_back(tuple);
    }
    void merge(collect&& later) {
        for (Tuple& tuple : later.tuples) tuples.push_back(std::move(tuple));
    }
    [[nodiscard]] std::vector<Tuple> result() const& { return tuples; }
    [[nodiscard]] std::vector<Tuple> result() && { return std::move(tuples); }
};

} // namespace sleet
