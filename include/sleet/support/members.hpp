// The members of a plain struct, found without the user's help.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace sleet::detail {

inline constexpr std::size_t max_members = 12;

template <std::size_t>
struct any_member {
    template <class T>
    operator T() const;
};

template <class T, std::size_t... Given>
constexpr std::size_t count_members(std::index_sequence<Given...> /*given*/) {
    constexpr std::size_t given = sizeof...(Given);
    // Parentheses, unlike braces, do not spread their arguments over an array member.
    constexpr bool fits = std::is_constructible_v<T, any_member<Given>...>;
    if constexpr (given == 0 || requires { T{any_member<Given>{}...}; }) {
        return fits ? given : 0;
    } else {
        return count_members<T>(std::make_index_sequence<given - 1>{});
    }
}

template <class T>
inline constexpr std::size_t member_count = count_members<T>(std::make_index_sequence<max_members + 1>{});

/// An aggregate of 1 to `max_members` members, none of them a C array.
template <class T>
concept plain_struct =
    std::is_class_v<T> && std::is_aggregate_v<T> && member_count<T> > 0 && member_count<T> <= max_members;

/// Returns `visit(members...)`.
template <plain_struct T, class Visit>
constexpr auto with_members(const T& object, Visit visit) {
#define SLEET_MEMBERS(count, ...)                                                                                      \
    if constexpr (member_count<T> == (count)) {                                                                        \
        const auto& [__VA_ARGS__] = object;                                                                            \
        return visit(__VA_ARGS__);                                                                                     \
    }
    SLEET_MEMBERS(1, a)
    SLEET_MEMBERS(2, a, b)
    SLEET_MEMBERS(3, a, b, c)
    SLEET_MEMBERS(4, a, b, c, d)
    SLEET_MEMBERS(5, a, b, c, d, e)
    SLEET_MEMBERS(6, a, b, c, d, e, f)
    SLEET_MEMBERS(7, a, b, c, d, e, f, g)
    SLEET_MEMBERS(8, a, b, c, d, e, f, g, h)
    SLEET_MEMBERS(9, a, b, c, d, e, f, g, h, i)
    SLEET_MEMBERS(10, a, b, c, d, e, f, g, h, i, j)
    SLEET_MEMBERS(11, a, b, c, d, e, f, g, h, i, j, k)
    SLEET_MEMBERS(12, a, b, c, d, e, f, g, h, i, j, k, l)
#undef SLEET_MEMBERS
}

} // namespace sleet::detail
