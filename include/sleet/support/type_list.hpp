// The few operations on lists of types that sleet needs, chosen for compile time: none of them recurses.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace sleet::detail {

template <class... Types>
struct type_list {
    static constexpr std::size_t size = sizeof...(Types);
};

/// Concatenation, for folds.
template <class... Left, class... Right>
type_list<Left..., Right...> operator+(type_list<Left...>, type_list<Right...>);

/// Appends a type unless the list has it, for folds.
template <class... Left, class Right>
std::conditional_t<(std::is_same_v<Left, Right> || ...), type_list<Left...>, type_list<Left..., Right>>
operator|(type_list<Left...>, type_list<Right>);

template <class... Types>
struct distinct {
    using type = decltype((type_list<>{} | ... | type_list<Types>{}));
};

template <std::size_t Index, class T>
struct indexed {};

template <class Indices, class List>
struct index_of_list;

template <std::size_t... Indices, class... Types>
struct index_of_list<std::index_sequence<Indices...>, type_list<Types...>> : indexed<Indices, Types>... {};

template <std::size_t Index, class T>
std::type_identity<T> pick(const indexed<Index, T>&);

template <std::size_t Index, class List>
using nth = typename decltype(pick<Index>(index_of_list<std::make_index_sequence<List::size>, List>{}))::type;

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;

template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

} // namespace sleet::detail
