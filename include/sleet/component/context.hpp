#pragma once

#include <sleet/component/basic_context.hpp>
#include <sleet/component/fan_out.hpp>
#include <sleet/component/inputs.hpp>
#include <sleet/graph/declarations.hpp>
#include <sleet/support/refuse.hpp>

#include <cstddef>
#include <utility>

namespace sleet {
namespace detail {

template <class Graph, std::size_t Component>
class node;

template <class Graph, std::size_t Host>
struct chain_of;

} // namespace detail

/// The `ctx` of one task of one component.
template <class Graph, std::size_t Component>
class context : public basic_context {
    using outlets = detail::fan_out<Graph, Component>;

    template <name Stream>
    using tuple_of = typename outlets::template tuple<Stream>;

    static constexpr name who = Graph::template declaration<Component>::id;

public:
    explicit context(const detail::site& at) : basic_context(at, Component), outlets_(at) {}

    /// Waits out back pressure and gives sibling tasks a turn. It yields false in a spout once the job is stopping,
    /// and in a bolt only on abort.
    [[nodiscard("ready() does nothing without co_await"), gnu::always_inline]] detail::ready_awaiter ready() {
        if (core().calls.spend()) [[likely]] return {{}, nullptr};
        return {{}, &core()};
    }

    /// Sends a tuple to each subscriber of the default stream. It delivers whatever `ready` last said, and waits only
    /// if one call into the component emits far more than a channel holds. After an abort it discards.
    template <class Value = tuple_of<default_stream>>
    [[gnu::always_inline]] void emit(Value&& value) {
        emit(to<default_stream>, std::forward<Value>(value));
    }

    template <name Stream, class Value = tuple_of<Stream>>
    [[gnu::always_inline]] void emit(to_t<Stream> /*stream*/, Value&& value) {
        outlets_.template emit<Stream>(core(), detail::any_task{}, std::forward<Value>(value));
    }

    /// Sends a tuple to one task of each `direct` subscriber. Throws `std::out_of_range` if there is no such task.
    template <class Value = tuple_of<default_stream>>
    [[gnu::always_inline]] void emit_direct(std::size_t task_index, Value&& value) {
        emit_direct(to<default_stream>, task_index, std::forward<Value>(value));
    }

    template <name Stream, class Value = tuple_of<Stream>>
    [[gnu::always_inline]] void emit_direct(to_t<Stream> /*stream*/, std::size_t task_index, Value&& value) {
        outlets_.template emit<Stream>(core(), task_index, std::forward<Value>(value));
    }

    /// Yields the next input as an owning `std::optional`, which is empty once every input has ended. If the inputs
    /// differ in type, it holds a `std::variant` of those types, in the order of the bolt's subscriptions.
    [[nodiscard("next() does nothing without co_await"), gnu::always_inline]] auto next() {
        if constexpr (Graph::components[Component].is_spout) {
            SLEET_REFUSE("[spout] is a spout and has no input to await with next(); declare it as a bolt", who);
        } else {
            return detail::next_awaiter<Graph, detail::edges_into<Graph, Component>>{{}, &core()};
        }
    }

    /// Whether the current input came from `Source`: by `Stream`, or by any stream if that is left out.
    template <name Source, name Stream = "">
    [[nodiscard]] bool came_from() {
        return came_by<Source, Stream>(detail::edges_into<Graph, Component>{});
    }

private:
    friend detail::node<Graph, Component>;

    /// A context is a base of its task, so finding that costs no load.
    [[nodiscard, gnu::always_inline]] auto& core() {
        return static_cast<typename detail::chain_of<Graph, Graph::shape.host(Component)>::type&>(*this);
    }

    template <name Source, name Stream, std::size_t Edge>
    static constexpr bool matches = Graph::edges[Edge].source_name == Source.view() &&
                                    (Stream.view().empty() || Graph::edges[Edge].stream_name == Stream.view());

    template <name Source, name Stream, std::size_t... Edges>
    [[nodiscard]] bool came_by(std::index_sequence<Edges...> /*inputs*/) {
        if constexpr (!(matches<Source, Stream, Edges> || ...)) {
            SLEET_REFUSE("[bolt] asks came_from about [source], but has no such subscription; name one of its from<...>",
                         who, Source);
        }
        return sizeof...(Edges) == 1 || ((matches<Source, Stream, Edges> && core().input.edge() == Edges) || ...);
    }

    outlets outlets_;
};

} // namespace sleet
