// A topology as plain values. Compilers limit the steps of a constant expression, so all that is asked often is worked
// out once, in `resolve`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace sleet::detail {

inline constexpr std::size_t max_components = 256;
inline constexpr std::string_view acker_name = "__acker";
inline constexpr std::size_t missing = static_cast<std::size_t>(-1);

enum class delivery : unsigned char { routed, direct, chained };

/// Tells most names apart in one step.
constexpr std::uint64_t fingerprint(std::string_view name) {
    std::uint64_t sum = 0;
    for (const char letter : name) sum = sum * 131 + static_cast<unsigned char>(letter);
    return sum;
}

struct component_shape {
    std::string_view name;
    bool is_spout = false;
    std::optional<std::size_t> executors;
    std::optional<std::size_t> tasks;
    std::span<const std::string_view> streams;
    std::optional<std::size_t> tick_ms;
    bool has_message_id = false;
    bool emits_watermarks = false;
    bool ignores_watermarks = false; ///< Whether it holds tuples back while watermarks pass.
    std::size_t input_count = 0;
    std::uint64_t key = fingerprint(name);

    // Set by `resolve`.
    std::size_t first_input = 0;        ///< Its subscriptions are consecutive edges.
    std::size_t first_output = missing; ///< The first edge that leaves it.
    std::size_t host = missing;         ///< The component on whose executors it runs: itself, unless it is chained.
    bool tracked = false;               ///< Whether it is a tracked spout or downstream of one.
    bool timed = false;                 ///< Whether it emits watermarks or is downstream of one that does.
    bool punctual = false;              ///< Whether those cover all that it emits.
};

/// One subscription.
struct edge_shape {
    std::string_view source_name;
    std::string_view stream_name;
    delivery how = delivery::routed;

    // Set by `resolve`. The first two index the components, and `stream` the source's streams.
    std::size_t target = missing;
    std::size_t source = missing;
    std::size_t stream = missing;
    std::size_t next_output = missing; ///< The next edge that leaves the same source.
};

constexpr std::size_t position(std::span<const std::string_view> names, std::string_view name) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] == name) return i;
    }
    return missing;
}

struct graph_shape {
    std::span<const component_shape> components;
    std::span<const edge_shape> edges;
    bool has_tracked_spout = false;

    [[nodiscard]] constexpr std::size_t find(std::string_view name) const {
        const std::uint64_t key = fingerprint(name);
        const component_shape* const all = components.data();
        for (std::size_t i = 0, count = components.size(); i < count; ++i) {
            if (all[i].key == key && all[i].name == name) return i;
        }
        return missing;
    }

    [[nodiscard]] constexpr std::span<const edge_shape> inputs(std::size_t component) const {
        return edges.subspan(components[component].first_input, components[component].input_count);
    }

    [[nodiscard]] constexpr std::size_t host(std::size_t component) const { return components[component].host; }
    [[nodiscard]] constexpr bool is_tracked(std::size_t component) const { return components[component].tracked; }
};

template <std::size_t Components, std::size_t Edges>
struct resolved_graph {
    std::array<component_shape, Components> components;
    std::array<edge_shape, Edges> edges; ///< In the order of their targets.
    bool has_tracked_spout = false;
    /// Components of which each is fed by the next, and the last is the first again. Empty if there is no cycle.
    std::array<std::size_t, Components + 1> cycle{};
    std::size_t cycle_size = 0;

    constexpr resolved_graph resolve() && {
        for (std::size_t c = 0, next = 0; c < Components; ++c) {
            components[c].first_input = next;
            for (std::size_t i = 0; i < components[c].input_count; ++i) edges[next++].target = c;
        }
        for (std::size_t e = Edges; e > 0; --e) {
            edge_shape& edge = edges[e - 1];
            edge.source = graph_shape{components, {}}.find(edge.source_name);
            if (edge.source == missing) continue;
            edge.stream = position(components[edge.source].streams, edge.stream_name);
            edge.next_output = std::exchange(components[edge.source].first_output, e - 1);
        }
        std::array<std::size_t, Components> path{};
        for (std::size_t c = 0; c < Components; ++c) visit(c, path, 0);
        return *this;
    }

private:
    /// Depth first, against the flow. The first `depth` of `path` are waiting for this component.
    constexpr void visit(std::size_t index, std::array<std::size_t, Components>& path, std::size_t depth) {
        component_shape& component = components[index];
        if (component.host != missing || cycle_size > 0) return;
        for (std::size_t i = 0; i < depth; ++i) {
            if (cycle_size > 0 || path[i] == index) cycle[cycle_size++] = path[i];
        }
        if (cycle_size > 0) {
            cycle[cycle_size++] = index;
            return;
        }
        path[depth] = index;
        std::size_t host = index;
        component.tracked = component.has_message_id;
        component.timed = component.emits_watermarks;
        component.punctual = !component.is_spout && !component.ignores_watermarks;
        for (const edge_shape& edge : graph_shape{components, edges}.inputs(index)) {
            if (edge.source == missing) continue;
            visit(edge.source, path, depth + 1);
            component.tracked |= components[edge.source].tracked;
            component.timed |= components[edge.source].timed;
            component.punctual &= components[edge.source].punctual;
            if (edge.how == delivery::chained) host = components[edge.source].host;
        }
        component.host = host;
        component.punctual |= component.emits_watermarks;
        has_tracked_spout |= component.tracked;
    }
};

} // namespace sleet::detail
