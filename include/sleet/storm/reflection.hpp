// The types and the names of a struct's members.
#pragma once

#include <sleet/grouping/names.hpp>
#include <sleet/support/members.hpp>
#include <sleet/support/type_list.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace sleet {

/// Specialise this with `static constexpr std::array<std::string_view, N> names` to rename a struct's fields.
template <class T>
struct storm_fields {};

namespace detail::storm {

/// Room for a `T` that is never built: only the addresses of its members are used.
template <class T>
union blank {
    char none = 0;
    T value;

    constexpr blank() {} // NOLINT(modernize-use-equals-default): that would be deleted.
    blank(const blank&) = delete;
    blank& operator=(const blank&) = delete;
    constexpr ~blank() {} // NOLINT(modernize-use-equals-default)
};

template <class T>
inline blank<T> specimen;

template <class T>
constexpr auto member_addresses() {
    return with_members(specimen<T>.value,
                        [](const auto&... members) { return std::tuple{std::addressof(members)...}; });
}

template <class T>
struct any_base {
    template <class Base>
        requires std::is_base_of_v<Base, T> && (!std::is_same_v<Base, T>)
    operator Base() const;
};

template <class T, std::size_t... Rest>
constexpr bool has_base(std::index_sequence<Rest...> /*members*/) {
    return std::is_constructible_v<T, any_base<T>, any_member<Rest>...>;
}

struct any_union {
    template <class Union>
        requires std::is_union_v<Union>
    operator Union() const;
};

struct any_reference {
    template <class Member>
    operator Member&() const;
};

template <class T, std::size_t At, std::size_t... Members>
inline constexpr bool is_union_at =
    std::is_constructible_v<T, std::conditional_t<Members == At, any_union, any_member<Members>>...>;

/// Whether a structured binding of that many would be an error, which nothing can catch.
template <class T, std::size_t... Members>
constexpr bool defies_binding(std::index_sequence<Members...> /*members*/) {
    return (is_union_at<T, Members, Members...> || ...) || requires { T{any_member<Members>{}..., {}}; } ||
           requires { T{any_member<Members>{}..., any_reference{}}; };
}

/// A plain struct with no base, union, reference or bit-field.
template <class T>
concept record = plain_struct<T> && !requires { std::tuple_size<T>::value; } &&
                 !has_base<T>(std::make_index_sequence<member_count<T> - 1>{}) &&
                 !defies_binding<T>(std::make_index_sequence<member_count<T>>{}) &&
                 requires { typename std::bool_constant<(member_addresses<T>(), true)>; };

template <class T, std::size_t Index>
using member_type = std::remove_cvref_t<decltype(*std::get<Index>(member_addresses<T>()))>;

template <class T, std::size_t... Members>
constexpr std::array<std::string_view, sizeof...(Members)> names_of(std::index_sequence<Members...> /*members*/) {
    if constexpr (requires { storm_fields<T>::names; }) return storm_fields<T>::names;
    else return {member_name<std::get<Members>(member_addresses<T>())>()...};
}

template <class T>
using members_of = std::make_index_sequence<member_count<T>>;

template <class T>
inline constexpr auto member_names = names_of<T>(members_of<T>{});

} // namespace detail::storm
} // namespace sleet
