// Groupings in words.
#pragma once

#include <sleet/grouping/keyed.hpp>
#include <sleet/support/refuse.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace sleet::detail {

/// The last name in the compiler's spelling of a pointer to a member or to a part of an object.
template <auto Pointer>
constexpr std::string_view member_name() {
    std::string_view signature = __PRETTY_FUNCTION__;
    signature = signature.substr(0, signature.find("; std::"));
    signature = signature.substr(0, signature.find_last_not_of(")]}") + 1);
    return signature.substr(signature.find_last_of(":.>") + 1);
}

template <auto... Keys>
std::string key_names() {
    std::string names;
    ((names += names.empty() ? "" : ", ",
      names += std::is_member_pointer_v<decltype(Keys)> ? member_name<Keys>() : "lambda"),
     ...);
    return names.empty() ? "" : "(" + names + ")";
}

template <auto... Keys>
std::string name_of(const fields<Keys...>* /*grouping*/) {
    return "fields" + key_names<Keys...>();
}

template <auto... Keys>
std::string name_of(const partial_key<Keys...>* /*grouping*/) {
    return "partial_key" + key_names<Keys...>();
}

template <class Grouping>
std::string name_of(const Grouping* /*grouping*/) {
    const std::string full{type_name<Grouping>().view()};
    const std::string bare = full.substr(0, full.find('<'));
    return bare.substr(bare.find_last_of(':') + 1);
}

template <class Graph, std::size_t... Edges>
std::vector<std::string> grouping_names(std::index_sequence<Edges...> /*edges*/) {
    return {name_of(static_cast<const typename Graph::template grouping<Edges>*>(nullptr))...};
}

/// For each edge.
template <class Graph>
std::vector<std::string> grouping_names() {
    return grouping_names<Graph>(std::make_index_sequence<Graph::edges.size()>{});
}

} // namespace sleet::detail
