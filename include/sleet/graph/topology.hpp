#pragma once

#include <sleet/graph/declarations.hpp>
#include <sleet/graph/reading.hpp>
#include <sleet/graph/rules.hpp>
#include <sleet/graph/shape.hpp>
#include <sleet/support/refuse.hpp>
#include <sleet/support/type_list.hpp>

#include <array>
#include <utility>

namespace sleet {
namespace detail {

template <class Graph, std::size_t... Steps>
constexpr void refuse_cycle(std::index_sequence<Steps...> /*steps*/) {
    SLEET_REFUSE("the topology has the cycle [components]; remove one of its subscriptions",
                 Graph::template declaration<Graph::resolved.cycle[sizeof...(Steps) - 1 - Steps]>::id...);
}

/// Whether the wiring keeps every rule. If not, this says which one it breaks.
template <class Graph>
constexpr bool check_wiring() {
    constexpr fault found = find_fault(Graph::shape, Graph::resolved.cycle_size > 0);
    [[maybe_unused]] constexpr name who = Graph::template declaration<found.component>::id;
    [[maybe_unused]] constexpr name<found.source.size() + 1> source{found.source};
    [[maybe_unused]] constexpr name<found.stream.size() + 1> stream{found.stream};
    if constexpr (found.broken == rule::reserved_name) {
        SLEET_REFUSE("the name [component] is reserved; choose one that is not empty and does not start with __", who);
    } else if constexpr (found.broken == rule::duplicate_name) {
        SLEET_REFUSE("the name [component] is a duplicate; give each component its own", who);
    } else if constexpr (found.broken == rule::reserved_stream) {
        SLEET_REFUSE("[component] declares [stream], a reserved name; choose one that is not empty and does not "
                     "start with __",
                     who, stream);
    } else if constexpr (found.broken == rule::duplicate_stream) {
        SLEET_REFUSE("[component] declares a duplicate of [stream]; give each stream its own name", who, stream);
    } else if constexpr (found.broken == rule::spout_with_input) {
        SLEET_REFUSE("[spout] is a spout and cannot have an input; declare it as a bolt or remove its from<...>", who);
    } else if constexpr (found.broken == rule::bolt_without_input) {
        SLEET_REFUSE("[bolt] has no input; subscribe it to a source with from<...>", who);
    } else if constexpr (found.broken == rule::unknown_source) {
        SLEET_REFUSE("[bolt] reads from [source], an unknown component; correct the name or add it to the topology",
                     who, source);
    } else if constexpr (found.broken == rule::unknown_stream) {
        SLEET_REFUSE("[bolt] reads the unknown stream [stream] of [source]; correct the name or declare the stream "
                     "in the output of the source",
                     who, stream, source);
    } else if constexpr (found.broken == rule::duplicate_subscription) {
        SLEET_REFUSE("[bolt] subscribes twice to [stream] of [source]; keep one from<...>", who, stream, source);
    } else if constexpr (found.broken == rule::chained_with_others) {
        SLEET_REFUSE("[bolt] is chained and so can have only one input; use another grouping", who);
    } else if constexpr (found.broken == rule::chained_with_counts) {
        SLEET_REFUSE("[bolt] is chained and so takes its counts from [source]; remove its executors<N> and tasks<N>",
                     who, source);
    } else if constexpr (found.broken == rule::direct_and_ordinary) {
        SLEET_REFUSE("[bolt] and another bolt mix direct and ordinary delivery on [stream] of [source]; give each "
                     "kind its own stream",
                     who, stream, source);
    } else if constexpr (found.broken == rule::cycle) {
        refuse_cycle<Graph>(std::make_index_sequence<Graph::resolved.cycle_size>{});
    }
    return found.broken == rule::kept;
}

template <class... Inputs>
constexpr std::array<edge_shape, sizeof...(Inputs)> edges_of(type_list<Inputs...> /*inputs*/) {
    return {Inputs::shape()...};
}

struct no_meter {
    explicit no_meter(const auto&... /*place*/) {}
};

/// A topology's components and subscriptions by index, as values and as types.
template <class... Declarations>
struct graph {
    static constexpr bool is_metered = false;
    static constexpr bool is_remote = false; ///< Whether each task is a process, whose meter sends its output.
    /// What each stage counts with.
    using meter = no_meter;

    using declarations = type_list<read_component<Declarations>...>;
    using subscriptions = decltype((type_list<>{} + ... + typename read_component<Declarations>::inputs{}));

    static constexpr auto resolved =
        resolved_graph<declarations::size, subscriptions::size>{{read_component<Declarations>::shape()...},
                                                                edges_of(subscriptions{})}
            .resolve();
    static constexpr auto& components = resolved.components;
    static constexpr auto& edges = resolved.edges;
    static constexpr graph_shape shape{components, edges, resolved.has_tracked_spout};

    template <std::size_t Component>
    static constexpr bool is_tracked = components[Component].tracked;

    template <std::size_t Component>
    using declaration = nth<Component, declarations>;
    template <std::size_t Component>
    using component = typename declaration<Component>::component;
    template <std::size_t Edge>
    using grouping = typename nth<Edge, subscriptions>::grouping;
    template <std::size_t Edge>
    using tuple = nth<edges[Edge].stream, typename declaration<edges[Edge].source>::output::tuples>;
};

template <class... Declarations>
graph<Declarations...> graph_of(type_list<Declarations...>);

/// The declarations that one stands for. An operator that needs a stage in its senders' tasks adds it here.
template <class Declaration>
struct expansion {
    using type = type_list<Declaration>;
};

} // namespace detail

/// A graph of spouts and bolts, in any order. Wrong wiring is a compile error wherever the topology is used.
template <class... Components>
struct topology {
    static_assert(sizeof...(Components) > 0, "sleet: the topology is empty; add a spout");
    static_assert(sizeof...(Components) <= detail::max_components,
                  "sleet: a topology has at most 256 components; split it into several jobs");

    using graph =
        decltype(detail::graph_of((detail::type_list<>{} + ... + typename detail::expansion<Components>::type{})));
    static constexpr bool well_wired = detail::check_wiring<graph>();
};

} // namespace sleet
