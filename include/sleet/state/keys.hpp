// The key of a keyed operator, and the proof that its grouping keeps each key on one task.
#pragma once

#include <sleet/component/context.hpp>
#include <sleet/grouping/keyed.hpp>
#include <sleet/grouping/unkeyed.hpp>
#include <sleet/support/owned.hpp>
#include <sleet/support/signature.hpp>

#include <concepts>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace sleet {
namespace detail {

template <class T>
struct identity {
    const T& operator()(const T& tuple) const { return tuple; } // NOLINT(*-const-ref-from-parameter)
};

template <auto Key, class Tuple>
[[gnu::always_inline]] inline decltype(auto) part_of(const Tuple& tuple) {
    if constexpr (std::is_member_object_pointer_v<decltype(Key)>) return (tuple.*Key);
    else return std::apply(Key, std::tie(tuple));
}

/// As `part_of`, but as a type that compares with the owned key.
template <auto Key, class Tuple>
[[gnu::always_inline]] inline decltype(auto) key_part_of(const Tuple& tuple) {
    using part = decltype(part_of<Key>(tuple));
    if constexpr (std::is_same_v<owned<part>, std::remove_cvref_t<part>>) return part_of<Key>(tuple);
    else if constexpr (std::is_same_v<owned<part>, std::string>) return std::string_view{part_of<Key>(tuple)};
    else return owned<part>(part_of<Key>(tuple));
}

template <auto Key>
using owned_part = owned<decltype(part_of<Key>(std::declval<input_of<decltype(Key)>>()))>;

} // namespace detail

/// The whole tuple as a key, to go with `fields<>`.
template <class Tuple>
inline constexpr detail::identity<Tuple> itself{};

/// An operator's key: member pointers or captureless lambdas, as for `fields`. Several make a `std::tuple`.
template <auto... Keys>
struct by_key {
    using type = std::tuple<detail::owned_part<Keys>...>;
    static type of(const auto& tuple) { return type(detail::key_part_of<Keys>(tuple)...); }
};

template <auto Key>
struct by_key<Key> {
    using type = detail::owned_part<Key>;
    static_assert(std::equality_comparable<type>, "sleet: an operator's key needs ==; add `bool operator==(const "
                                                  "Key&) const = default` to its type");
    [[gnu::always_inline]] static decltype(auto) of(const auto& tuple) { return detail::key_part_of<Key>(tuple); }
};

/// No key: each task has one state.
template <>
struct by_key<> {
    using type = std::monostate;
    static type of(const auto& /*tuple*/) { return {}; }
};

namespace detail {

template <class Option>
inline constexpr bool is_key = false;
template <auto... Keys>
inline constexpr bool is_key<by_key<Keys...>> = true;

template <class Grouping>
inline constexpr bool is_fields = false;
template <auto... Keys>
inline constexpr bool is_fields<fields<Keys...>> = true;

template <auto>
struct constant {};

template <auto Key, auto... Keys>
inline constexpr bool is_among = (std::is_same_v<constant<Key>, constant<Keys>> || ...);

/// Whether tuples with equal keys all reach one task. With `Exactly`, that is also the task of any equal key that
/// comes by another subscription.
template <class Grouping, class Key, bool Exactly = false>
inline constexpr bool keeps_together = requires { requires Grouping::keeps_keys_together; };
template <class Key, bool Exactly>
inline constexpr bool keeps_together<global, Key, Exactly> = true;
template <auto... Fields, auto... Keys, bool Exactly>
inline constexpr bool keeps_together<fields<Fields...>, by_key<Keys...>, Exactly> =
    sizeof...(Fields) == 0
        ? (is_a<std::remove_const_t<decltype(Keys)>, identity> && ...)
        : std::is_same_v<fields<Fields...>, fields<Keys...>> || (!Exactly && (is_among<Fields, Keys...> && ...));

template <class Graph, std::size_t Edge>
void refuse_scattering() {
    SLEET_REFUSE(
        "[bolt] keeps state by key, but its grouping from [source] would scatter a key over several tasks; "
        "subscribe with sleet::fields on the same key (a lambda needs a name to be the same), or sleet::global",
        Graph::template declaration<Graph::edges[Edge].target>::id,
        Graph::template declaration<Graph::edges[Edge].source>::id);
}

template <class Key, class Graph, std::size_t Edge, std::size_t First>
void require_grouped_by(const basic_context& ctx) {
    using grouping = typename Graph::template grouping<Edge>;
    if constexpr (Graph::edges[Edge].how == delivery::chained) {
        constexpr component_shape host = Graph::components[Graph::shape.host(Graph::edges[Edge].target)];
        if constexpr (host.tasks.value_or(host.executors.value_or(1)) > 1) refuse_scattering<Graph, Edge>();
        if (ctx.task_count() == 1) return;
        raise<config_error>({"it keeps state by key, but is chained to `", host.name, "`, whose ",
                             decimal{ctx.task_count()}, " tasks would scatter a key; subscribe with sleet::fields"});
    } else if constexpr (!keeps_together<grouping, Key> ||
                         !std::is_same_v<grouping, typename Graph::template grouping<First>>) {
        refuse_scattering<Graph, Edge>();
    }
}

template <class Key, class Graph, std::size_t First, std::size_t... Rest>
void require_grouped_by(const basic_context& ctx, std::index_sequence<First, Rest...> /*inputs*/) {
    require_grouped_by<Key, Graph, First, First>(ctx);
    (require_grouped_by<Key, Graph, Rest, First>(ctx), ...);
}

} // namespace detail

/// Does not compile if the bolt's groupings could send tuples with one key to different tasks. Call it from `open`.
template <class Key, class Graph, std::size_t Bolt>
void require_grouped_by(const context<Graph, Bolt>& ctx) {
    if constexpr (!std::is_same_v<Key, by_key<>>)
        detail::require_grouped_by<Key, Graph>(ctx, detail::edges_into<Graph, Bolt>{});
}

} // namespace sleet
