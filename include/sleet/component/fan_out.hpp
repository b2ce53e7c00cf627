#pragma once

#include <sleet/component/gathering.hpp>
#include <sleet/component/hooks.hpp>
#include <sleet/component/outlet.hpp>
#include <sleet/graph/shape.hpp>
#include <sleet/support/refuse.hpp>
#include <sleet/support/type_list.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace sleet::detail {

/// The edge that is the `rank`-th to leave `source`, by `stream` or, if that is `missing`, by any.
constexpr std::size_t nth_edge_from(graph_shape graph, std::size_t source, std::size_t stream, std::size_t rank) {
    for (std::size_t e = graph.components[source].first_output; e != missing; e = graph.edges[e].next_output) {
        if ((stream == missing || graph.edges[e].stream == stream) && rank-- == 0) return e;
    }
    return missing;
}

constexpr std::size_t count_edges_from(graph_shape graph, std::size_t source, std::size_t stream) {
    std::size_t count = 0;
    while (nth_edge_from(graph, source, stream, count) != missing) ++count;
    return count;
}

template <class Graph, std::size_t Source, std::size_t Stream, std::size_t... Ranks>
std::index_sequence<nth_edge_from(Graph::shape, Source, Stream, Ranks)...> edges_at(std::index_sequence<Ranks...>);

template <class Graph, std::size_t Source, std::size_t Stream = missing>
using edges_from = decltype(edges_at<Graph, Source, Stream>(
    std::make_index_sequence<count_edges_from(Graph::shape, Source, Stream)>{}));

template <class Value, class Tuple>
concept emit_narrows =
    may_narrow<Value> && !requires(Value&& value, void (&take)(Tuple)) { take({std::forward<Value>(value)}); };

template <class Outlet>
concept direct_outlet = Outlet::is_direct;

/// Stands for the task index of an emit that leaves the choice to the groupings.
struct any_task {};

template <class Graph, std::size_t Source, class Edges = edges_from<Graph, Source>>
class fan_out;

/// All of one stage's outlets. It checks an emit, and hands the tuple to each subscriber of its stream.
template <class Graph, std::size_t Source, std::size_t... Edges>
class fan_out<Graph, Source, std::index_sequence<Edges...>> : outlet<Graph, Edges>... {
    using declaration = typename Graph::template declaration<Source>;

    template <name Stream>
    static constexpr std::size_t index_of = position(declaration::output::names, Stream.view());

public:
    /// What `Stream` carries, or a stand-in if there is no such stream.
    template <name Stream>
    using tuple = nth<std::min(index_of<Stream>, declaration::output::tuples::size),
                      decltype(typename declaration::output::tuples{} + type_list<any_task>{})>;

    explicit fan_out([[maybe_unused]] const site& at) : outlet<Graph, Edges>(at)... {}

    void prepare([[maybe_unused]] std::size_t edge, [[maybe_unused]] const route& route) {
        ((edge == Edges ? outlet<Graph, Edges>::prepare(route) : void()), ...);
    }

    template <name Stream, class Target, class Value>
    [[gnu::always_inline]] void emit(auto& task, [[maybe_unused]] Target target, [[maybe_unused]] Value&& value) {
        if constexpr (check_emit<Stream, !std::is_same_v<Target, any_task>, Value>()) {
            using subscribers = edges_from<Graph, Source, index_of<Stream>>;
            if constexpr (Graph::is_metered) task.template member<Source>().meter().emits();
            if constexpr (subscribers::size() == 0 && !Graph::is_remote) {
                if (task.template member<Source>().traced)
                    trace(event::emit, declaration::id, task.index, Stream, {}, 0);
            } else if constexpr (std::is_same_v<Value, tuple<Stream>>) {
                publish<Stream>(task, target, std::forward<Value>(value));
            } else if constexpr (std::is_same_v<std::remove_cvref_t<Value>, tuple<Stream>>) {
                publish<Stream>(task, target, std::as_const(value));
            } else {
                publish<Stream>(task, target, static_cast<tuple<Stream>>(std::forward<Value>(value)));
            }
        }
    }

    /// As an `emit` of each element, which it moves if `Moves`.
    template <name Stream, bool Moves, class Range>
    void emit_range(auto& task, Range& range) {
        using element = range_element<Range, Moves>;
        using value =
            std::conditional_t<std::is_rvalue_reference_v<element>, std::remove_reference_t<element>, element>;
        using subscribers = edges_from<Graph, Source, index_of<Stream>>;
        const auto send_all = [&](auto block) {
            if constexpr (Graph::is_metered) task.template member<Source>().meter().emits(block.size());
            this->send_block(subscribers{}, task, block);
        };
        if constexpr (!check_emit<Stream, false, value>()) {
            return;
        } else if constexpr (subscribers::size() == 0 || Graph::is_remote || !std::ranges::sized_range<Range>) {
            // A range that does not know its size may wait for each element, and must not hold up those before.
            for_each_element<Moves>(range, [&](element&& each) {
                this->template emit<Stream>(task, any_task{}, std::forward<element>(each));
            });
        } else if constexpr (std::ranges::contiguous_range<Range> &&
                             std::is_same_v<std::remove_cvref_t<value>, tuple<Stream>>) {
            using kept = std::conditional_t<std::is_same_v<value, tuple<Stream>>, value, const tuple<Stream>>;
            if (!std::ranges::empty(range)) send_all(std::span<kept>{range});
        } else {
            gather<tuple<Stream>, element>(range, send_all);
        }
    }

private:
    template <std::size_t... Subscribers>
    static constexpr bool takes_direct(std::index_sequence<Subscribers...> /*subscribers*/) {
        return (direct_outlet<outlet<Graph, Subscribers>> && ...);
    }

    template <name Stream, bool IsDirect, class Value>
    static constexpr bool check_emit() {
        constexpr name who = declaration::id;
        using wanted = tuple<Stream>;
        constexpr std::size_t first = nth_edge_from(Graph::shape, Source, index_of<Stream>, 0);
        if constexpr (index_of<Stream> == missing) {
            SLEET_REFUSE("[component] emits to the undeclared stream [stream]; declare it with `using output = ...`",
                         who, Stream);
        } else if constexpr (std::is_same_v<std::remove_cvref_t<Value>, wanted> &&
                             !std::is_convertible_v<Value, wanted>) {
            SLEET_REFUSE("[component] emits a copy of the move-only [tuple]; pass it with std::move", who,
                         type_name<wanted>());
        } else if constexpr (!std::is_convertible_v<Value, wanted>) {
            SLEET_REFUSE("[component] emits an undeclared [type] to [stream], which carries [tuple]; emit that, or "
                         "declare another stream",
                         who, type_name<std::remove_cvref_t<Value>>(), Stream, type_name<wanted>());
        } else if constexpr (!std::is_same_v<std::remove_cvref_t<Value>, wanted> && emit_narrows<Value, wanted>) {
            SLEET_REFUSE("[component] emits [type] as [tuple], a narrowing conversion; cast it, or change the output",
                         who, type_name<std::remove_cvref_t<Value>>(), type_name<wanted>());
        } else if constexpr (std::ranges::enable_borrowed_range<wanted> && !std::is_same_v<Value, wanted> &&
                             !std::is_trivially_destructible_v<Value>) {
            SLEET_REFUSE("[component] emits a view of a temporary [type], which would dangle; emit the owning type",
                         who, type_name<Value>());
        } else if constexpr (IsDirect && !takes_direct(edges_from<Graph, Source, index_of<Stream>>{})) {
            SLEET_REFUSE("[component] calls emit_direct on [stream], whose subscribers are not direct; call emit, or "
                         "subscribe with sleet::direct",
                         who, Stream);
        } else if constexpr (first != missing && !IsDirect && Graph::edges[first].how == delivery::direct) {
            SLEET_REFUSE("[component] calls emit on [stream], whose subscribers are direct; call emit_direct, or "
                         "subscribe with another grouping",
                         who, Stream);
        } else if constexpr (!std::is_copy_constructible_v<wanted> &&
                             count_edges_from(Graph::shape, Source, index_of<Stream>) > 1) {
            SLEET_REFUSE("[component] sends the move-only [tuple] to several bolts; make it copyable, or give each "
                         "bolt its own stream",
                         who, type_name<wanted>());
        } else {
            return true;
        }
        return false;
    }

    template <name Stream, class Target, class Value>
    [[gnu::always_inline]] void publish(auto& task, [[maybe_unused]] Target target, Value&& value) {
        using subscribers = edges_from<Graph, Source, index_of<Stream>>;
        if constexpr (Graph::is_remote && std::is_same_v<Target, any_task>)
            task.template member<Source>().meter().publish(index_of<Stream>, value);
        if constexpr (subscribers::size() > 0) send(subscribers{}, task, target, std::forward<Value>(value));
    }

    /// Every subscriber but the last gets a copy.
    template <std::size_t First, std::size_t... Rest, class Target, class Value>
    [[gnu::always_inline]] void send(std::index_sequence<First, Rest...> /*subscribers*/, auto& task,
                                     [[maybe_unused]] Target target, Value&& value) {
        if constexpr (sizeof...(Rest) > 0) {
            send(std::index_sequence<First>{}, task, target, std::as_const(value));
            send(std::index_sequence<Rest...>{}, task, target, std::forward<Value>(value));
        } else if constexpr (std::is_same_v<Target, any_task>) {
            outlet<Graph, First>::send(task, std::forward<Value>(value));
        } else {
            outlet<Graph, First>::send_to(task, target, std::forward<Value>(value));
        }
    }

    template <std::size_t First, std::size_t... Rest, class Tuple>
    void send_block(std::index_sequence<First, Rest...> /*subscribers*/, auto& task, std::span<Tuple> block) {
        if constexpr (sizeof...(Rest) == 0) {
            outlet<Graph, First>::send_block(task, block);
        } else if constexpr (!std::is_nothrow_copy_constructible_v<Tuple>) {
            // So that all have the tuples before one whose copy throws.
            for (Tuple& each : block)
                send(std::index_sequence<First, Rest...>{}, task, any_task{}, static_cast<passed<Tuple>>(each));
        } else {
            outlet<Graph, First>::send_block(task, std::span<const Tuple>{block});
            send_block(std::index_sequence<Rest...>{}, task, block);
        }
    }
};

} // namespace sleet::detail
