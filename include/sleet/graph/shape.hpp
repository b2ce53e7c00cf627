// A topology as plain values, and the rules that its wiring must keep.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace sleet::detail {

inline constexpr std::size_t max_components = 256;
inline constexpr std::string_view acker_name = "__acker";
inline constexpr std::size_t missing = static_cast<std::size_t>(-1);

enum class delivery : unsigned char { routed, direct, chained };

struct component_shape {
    std::string_view name;
    bool is_spout;
    std::optional<std::size_t> executors;
    std::optional<std::size_t> tasks;
    std::span<const std::string_view> streams;
    std::optional<std::size_t> tick_ms;
    bool has_message_id = false;
};

/// One subscription. `source` and `target` index the components, and `stream` the source's streams.
struct edge_shape {
    std::string_view source_name;
    std::string_view stream_name;
    delivery how = delivery::routed;
    std::size_t target = missing;
    std::size_t source = missing;
    std::size_t stream = missing;
};

constexpr std::size_t position(std::span<const std::string_view> names, std::string_view name) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] == name) return i;
    }
    return missing;
}

struct graph_shape {
    std::span<const component_shape> components;
    std::span<const edge_shape> edges; ///< Ordered by target.

    [[nodiscard]] constexpr std::size_t find(std::string_view name) const {
        for (std::size_t i = 0; i < components.size(); ++i) {
            if (components[i].name == name) return i;
        }
        return missing;
    }

    /// The index of the component's first subscription, or of where it would be.
    [[nodiscard]] constexpr std::size_t first_input(std::size_t component) const {
        std::size_t edge = 0;
        while (edge < edges.size() && edges[edge].target < component) ++edge;
        return edge;
    }

    [[nodiscard]] constexpr std::span<const edge_shape> inputs(std::size_t component) const {
        const std::size_t first = first_input(component);
        return edges.subspan(first, first_input(component + 1) - first);
    }

    /// Whether the component is a tracked spout or downstream of one.
    [[nodiscard]] constexpr bool is_tracked(std::size_t component) const {
        std::array<bool, max_components> tracked{};
        for (std::size_t i = 0; i < components.size(); ++i) tracked[i] = components[i].has_message_id;
        for (bool grew = true; grew;) {
            grew = false;
            for (const edge_shape& edge : edges) {
                if (tracked[edge.source] && !tracked[edge.target]) grew = tracked[edge.target] = true;
            }
        }
        return tracked[component];
    }

    [[nodiscard]] constexpr bool has_tracked_spout() const {
        for (const component_shape& component : components) { // NOLINT(readability-use-anyofallof)
            if (component.has_message_id) return true;
        }
        return false;
    }

    /// The component on whose executors this one runs: itself, unless it is chained.
    [[nodiscard]] constexpr std::size_t host(std::size_t component) const {
        const auto in = inputs(component);
        return !in.empty() && in[0].how == delivery::chained ? host(in[0].source) : component;
    }
};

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
    for (const edge_shape& earlier : graph.edges.first(index)) {
        if (earlier.source != edge.source || earlier.stream != edge.stream) continue;
        if (earlier.target == edge.target) return broke(rule::duplicate_subscription);
        if ((earlier.how == delivery::direct) != (edge.how == delivery::direct)) {
            return broke(rule::direct_and_ordinary);
        }
    }
    return {};
}

/// Components of which each feeds the next, and the last is the first again. Empty if the graph has no cycle.
struct cycle {
    std::array<std::size_t, max_components + 1> components{};
    std::size_t size = 0;
};

constexpr cycle find_cycle(graph_shape graph) {
    // Peel off components that feed nothing unpeeled. Each one that remains then feeds another that remains.
    std::array<std::size_t, max_components> feeds{};
    for (bool peeled = true; peeled;) {
        const auto before = feeds;
        feeds.fill(missing);
        for (const edge_shape& edge : graph.edges) {
            if (before[edge.target] != missing) feeds[edge.source] = edge.target;
        }
        peeled = false;
        for (std::size_t i = 0; i < graph.components.size(); ++i) peeled |= feeds[i] == missing && before[i] != missing;
    }
    cycle found;
    for (std::size_t start = 0; start < graph.components.size() && found.size == 0; ++start) {
        std::size_t at = start;
        for (std::size_t step = 0; step < graph.components.size() && feeds[at] != missing; ++step) {
            found.components[step] = at;
            at = feeds[at];
            if (at != start) continue;
            found.components[step + 1] = at;
            found.size = step + 2;
            break;
        }
    }
    return found;
}

/// The first rule that the graph breaks.
constexpr fault find_fault(graph_shape graph) {
    for (std::size_t i = 0; i < graph.components.size(); ++i) {
        if (const fault found = check_component(graph, i); found.broken != rule::kept) return found;
    }
    for (std::size_t i = 0; i < graph.edges.size(); ++i) {
        if (const fault found = check_edge(graph, i); found.broken != rule::kept) return found;
    }
    return {find_cycle(graph).size == 0 ? rule::kept : rule::cycle, 0, {}, {}};
}

} // namespace sleet::detail
