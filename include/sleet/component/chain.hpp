#pragma once

#include <sleet/component/node.hpp>
#include <sleet/graph/shape.hpp>
#include <sleet/runtime/assembly.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/tracking/acker.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace sleet::detail {

/// One task as one object: its core, its component, and the bolts chained to that. They find each other by casts.
template <class Graph, std::size_t... Members>
class chain final : public task_core, public node<Graph, Members>... {
public:
    chain(assembly& parts, std::size_t rank)
        : task_core(parts.job(), (Graph::components[Members].is_spout || ...)),
          node<Graph, Members>({&parts, this, rank})... {}

    template <std::size_t Index>
    node<Graph, Index>& member() {
        return *this;
    }

    [[gnu::cold]] static task_core& make(owner& keeper, assembly& parts, std::size_t rank) {
        return keeper.make<chain>(parts, rank);
    }
};

/// A component and those chained to it, each after its sender.
struct chain_members {
    std::array<std::size_t, max_components> components{};
    std::size_t size = 0;

    constexpr chain_members(graph_shape graph, std::size_t host) : components{host}, size(1) {
        for (std::size_t i = 0; i < size; ++i) {
            for (std::size_t e = graph.components[components[i]].first_output; e != missing;
                 e = graph.edges[e].next_output) {
                if (graph.edges[e].how == delivery::chained) components[size++] = graph.edges[e].target;
            }
        }
    }
};

template <class Graph, std::size_t Host>
struct chain_of {
    static constexpr chain_members members{Graph::shape, Host};

    template <std::size_t... Ranks>
    static chain<Graph, members.components[Ranks]...>* of(std::index_sequence<Ranks...>);

    using type = std::remove_pointer_t<decltype(of(std::make_index_sequence<members.size>{}))>;
};

template <class Graph, std::size_t Index>
constexpr task_maker maker_of() {
    if constexpr (Graph::shape.host(Index) == Index) return chain_of<Graph, Index>::type::make;
    else return nullptr;
}

template <class Graph, class Components = std::make_index_sequence<Graph::components.size()>,
          class Edges = std::make_index_sequence<Graph::edges.size()>>
struct blueprint_of;

template <class Graph, std::size_t... Components, std::size_t... Edges>
struct blueprint_of<Graph, std::index_sequence<Components...>, std::index_sequence<Edges...>> {
    using acker_type = std::conditional_t<Graph::shape.has_tracked_spout, acker, idle_acker>;

    static constexpr std::array<slot_type, sizeof...(Edges)> slots{
        slot_type_of<slot_of_edge<Graph, Edges>, typename Graph::template tuple<Edges>>...};
    static constexpr std::array<task_maker, sizeof...(Components) + 1> makers{maker_of<Graph, Components>()...,
                                                                              acker_type::make};
    static constexpr blueprint value{Graph::shape, slots, makers, acker_type::add_edges};
};

} // namespace sleet::detail
