// A topology in Storm's terms. A component and the bolts that are chained to it are one of Storm's.
#pragma once

#include <sleet/grouping/unkeyed.hpp>
#include <sleet/job.hpp>
#include <sleet/storm/codec.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace sleet::detail::storm {

/// It goes to every task of each subscriber, behind the tuples, with the fields `component`, `record` and `time`.
inline constexpr std::string_view control_stream = "sleet-control";

/// Storm's queues are not sized in time, so without a cap a slow bolt would cause timeouts.
inline constexpr std::int64_t default_pending = 1000;

struct stream_outline {
    std::string id;
    std::vector<std::string_view> fields;
    std::string_view tuple;
    std::string_view obstacle; ///< The part of the tuple that cannot be carried.
};

struct edge_outline {
    std::string_view grouping{}; ///< Flux's name. Empty if Storm has none, so that sleet's own picks the task.
    std::vector<std::string_view> keys{};
    bool hashes = false;
    std::string id{}; ///< Of its stream, which is its own if sleet picks.
    void (*deliver)(const json_value& values, channel& to, lineage&& parents) = nullptr;
};

struct outline {
    graph_shape graph;
    std::vector<std::vector<stream_outline>> streams; ///< By component.
    std::vector<edge_outline> edges;

    /// Whether sleet's grouping or the sender picks an edge's task.
    [[nodiscard]] bool is_direct(std::size_t edge) const { return edges[edge].grouping == "DIRECT"; }

    /// Storm's ticks go only to bolts, in whole seconds. Zero means that the task keeps its own time.
    [[nodiscard]] std::int64_t tick_seconds(std::size_t component, const config& layers) const {
        const auto period = settings{layers, graph.components[component].name}.get(keys::tick_period, duration{});
        const bool fits = !graph.components[component].is_spout && period % std::chrono::seconds{1} == duration{};
        return fits ? period / std::chrono::seconds{1} : 0;
    }

    outline finish() && {
        for (std::size_t c = 0; c < streams.size(); ++c) {
            for (std::size_t s = 0; s < streams[c].size(); ++s) {
                const component_shape& owner = graph.components[c];
                const std::string_view name = owner.streams[s];
                streams[c][s].id = owner.host == c ? name
                                                   : join({owner.name, name == default_stream.view() ? "" : "-",
                                                           name == default_stream.view() ? "" : name});
            }
        }
        // Equal keys must meet across subscriptions, so a bolt's go all by Storm's hash or all by sleet's.
        std::vector<bool> own_hash(streams.size());
        for (std::size_t e = 0; e < edges.size(); ++e) {
            if (edges[e].hashes && edges[e].grouping.empty()) own_hash[graph.edges[e].target] = true;
        }
        for (std::size_t e = 0; e < edges.size(); ++e) {
            const edge_shape& edge = graph.edges[e];
            edges[e].id = streams[edge.source][edge.stream].id;
            if (edge.how == delivery::chained ||
                !(edges[e].grouping.empty() || (edges[e].hashes && own_hash[edge.target])))
                continue;
            edges[e].id += join({"-for-", graph.components[edge.target].name});
            edges[e].grouping = "DIRECT";
            edges[e].keys.clear();
        }
        return std::move(*this);
    }
};

/// Whether equal values are also equal in Java.
template <class T>
inline constexpr bool is_plain_key =
    shape_v<T> == shape::integer || shape_v<T> == shape::text || shape_v<T> == shape::enumeration;

/// Empty unless `Key` is such a field.
template <class Tuple, auto Key>
std::string_view field_at() {
    std::string_view found;
    if constexpr (std::is_member_object_pointer_v<decltype(Key)> && shape_v<Tuple> == shape::record) {
        using key = std::remove_cvref_t<decltype(specimen<Tuple>.value.*Key)>;
        std::size_t i = 0;
        const auto compare = [&]<class Member>(const Member* member) {
            if constexpr (std::is_same_v<Member, key> && is_plain_key<key>) {
                if (member == &(specimen<Tuple>.value.*Key)) found = member_names<Tuple>[i];
            }
            ++i;
        };
        std::apply([&](const auto*... members) { (compare(members), ...); }, member_addresses<Tuple>());
    }
    return found;
}

template <class Tuple, class Grouping>
edge_outline grouping_for(std::type_identity<Grouping> /*grouping*/) {
    if (std::is_same_v<Grouping, shuffle>) return {"SHUFFLE"};
    if (std::is_same_v<Grouping, none>) return {"NONE"};
    if (std::is_same_v<Grouping, local_or_shuffle>) return {"LOCAL_OR_SHUFFLE"};
    if (std::is_same_v<Grouping, global>) return {"GLOBAL"};
    if (std::is_same_v<Grouping, all>) return {"ALL"};
    return {std::is_same_v<Grouping, direct> ? "DIRECT" : ""};
}

template <class Tuple, auto... Keys>
edge_outline grouping_for(std::type_identity<fields<Keys...>> /*grouping*/) {
    std::vector<std::string_view> keys{field_at<Tuple, Keys>()...};
    if (keys.empty()) keys.emplace_back(is_plain_key<Tuple> ? "value" : "");
    return {position(keys, "") == missing ? "FIELDS" : "", keys, true};
}

template <class Tuple, bool Tracked>
void deliver(const json_value& values, channel& to, [[maybe_unused]] lineage&& parents) {
    using slot_type = std::conditional_t<Tracked, envelope<Tuple>, Tuple>;
    std::byte* const slot = claim_slot(to);
    if (slot == nullptr) return;
    if constexpr (Tracked) ::new (slot) slot_type{read_tuple<Tuple>(values), std::move(parents)};
    else ::new (slot) slot_type(read_tuple<Tuple>(values));
    publish_slot<slot_type>(to, slot);
}

template <class Graph, std::size_t Edge>
edge_outline outline_edge() {
    using tuple = typename Graph::template tuple<Edge>;
    if constexpr (Graph::edges[Edge].how == delivery::chained || !carried<tuple>) {
        return {};
    } else {
        edge_outline made = grouping_for<tuple>(std::type_identity<typename Graph::template grouping<Edge>>{});
        made.deliver = deliver<tuple, Graph::template is_tracked<Graph::edges[Edge].source>>;
        return made;
    }
}

template <class Tuple>
stream_outline outline_stream() {
    if constexpr (carried<Tuple>) return {{}, fields_of<Tuple>(), spelling<Tuple>, {}};
    else return {{}, {}, spelling<Tuple>, obstacle_in<Tuple>()};
}

template <class... Tuples>
std::vector<stream_outline> outline_streams(type_list<Tuples...> /*tuples*/) {
    return {outline_stream<Tuples>()...};
}

template <class Graph, class... Declarations, std::size_t... Edges>
outline outline_of(type_list<Declarations...> /*components*/, std::index_sequence<Edges...> /*edges*/) {
    outline made{Graph::shape, {}, {outline_edge<Graph, Edges>()...}};
    (made.streams.push_back(outline_streams(typename Declarations::output::tuples{})), ...);
    return std::move(made).finish();
}

template <class Graph>
outline outline_of() {
    return outline_of<Graph>(typename Graph::declarations{}, std::make_index_sequence<Graph::edges.size()>{});
}

} // namespace sleet::detail::storm
