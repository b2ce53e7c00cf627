// The rules that a topology's wiring must keep.
#pragma once

#include <sleet/graph/shape.hpp>

#include <cstddef>
#include <string_view>

namespace sleet::detail {

enum class rule : unsigned char {
    kept,
    reserved_name,
    duplicate_name,
    reserved_stream,
    duplicate_stream,
    spout_with_input,
    bolt_without_input,
    unknown_source,
    unknown_stream,
    duplicate_subscription,
    chained_with_others,
    chained_with_counts,
    direct_and_ordinary,
    cycle,
};

struct fault {
    rule broken = rule::kept;
    std::size_t component = 0;
    std::string_view source;
    std::string_view stream;
};

constexpr bool is_reserved(std::string_view name) { return name.empty() || name.starts_with("__"); }

constexpr fault check_component(graph_shape graph, std::size_t index) {
    const component_shape& component = graph.components[index];
    const auto broke = [&](rule broken, std::string_view stream = {}) { return fault{broken, index, {}, stream}; };
    if (is_reserved(component.name)) return broke(rule::reserved_name);
    if (graph.find(component.name) != index) return broke(rule::duplicate_name);
    for (std::size_t i = 0; i < component.streams.size(); ++i) {
        const std::string_view stream = component.streams[i];
        if (is_reserved(stream)) return broke(rule::reserved_stream, stream);
        if (position(component.streams, stream) != i) return broke(rule::duplicate_stream, stream);
    }
    if (component.is_spout == graph.inputs(index).empty()) return {};
    return broke(component.is_spout ? rule::spout_with_input : rule::bolt_without_input);
}

constexpr fault check_edge(graph_shape graph, std::size_t index) {
    const edge_shape& edge = graph.edges[index];
    const auto broke = [&](rule broken) { return fault{broken, edge.target, edge.source_name, edge.stream_name}; };
    if (edge.source == missing) return broke(rule::unknown_source);
    if (edge.stream == missing) return broke(rule::unknown_stream);
    if (edge.how == delivery::chained) {
        const component_shape& bolt = graph.components[edge.target];
        if (graph.inputs(edge.target).size() > 1) return broke(rule::chained_with_others);
        if (bolt.executors || bolt.tasks) return broke(rule::chained_with_counts);
    }
    // Comparing each with the next on its stream finds both faults: a bolt's subscriptions are consecutive.
    for (std::size_t e = edge.next_output; e != missing; e = graph.edges[e].next_output) {
        const edge_shape& next = graph.edges[e];
        if (next.stream != edge.stream) continue;
        if (next.target == edge.target) return broke(rule::duplicate_subscription);
        if ((next.how == delivery::direct) != (edge.how == delivery::direct)) return broke(rule::direct_and_ordinary);
        break;
    }
    return {};
}

/// The first rule that the graph breaks.
constexpr fault find_fault(graph_shape graph, bool has_cycle) {
    for (std::size_t i = 0; i < graph.components.size(); ++i) {
        if (const fault found = check_component(graph, i); found.broken != rule::kept) return found;
    }
    for (std::size_t i = 0; i < graph.edges.size(); ++i) {
        if (const fault found = check_edge(graph, i); found.broken != rule::kept) return found;
    }
    return {has_cycle ? rule::cycle : rule::kept, 0, {}, {}};
}

} // namespace sleet::detail
