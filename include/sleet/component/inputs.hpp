// The receiving end of a bolt's subscriptions.
#pragma once

#include <sleet/channel/block.hpp>
#include <sleet/coroutine/task.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/support/type_list.hpp>

#include <algorithm>
#include <coroutine>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

namespace sleet::detail {

template <std::size_t First, std::size_t... Offsets>
std::index_sequence<(First + Offsets)...> shifted(std::index_sequence<Offsets...>);

template <class Graph, std::size_t Target>
using edges_into = decltype(shifted<Graph::shape.first_input(Target)>(
    std::make_index_sequence<Graph::shape.inputs(Target).size()>{}));

template <class... Tuples>
struct one_of {
    using type = std::variant<Tuples...>;
};

template <class Tuple>
struct one_of<Tuple> {
    using type = Tuple;
};

template <class... Tuples>
one_of<Tuples...> one_of_list(type_list<Tuples...>);

/// Calls `execute(tuple)` on the task's unread tuples, until they or its quantum run out.
template <class Tuple, class Execute>
[[gnu::always_inline]] inline void for_each_unread(task_core& task, Execute execute) {
    // The position is a local, so that it stays in a register, and is written back also if `execute` throws.
    struct position {
        task_core* task;
        Tuple* at;
        ~position() {
            task->calls.spend(static_cast<std::size_t>(at - slot_at<Tuple>(task->input.unread.first)));
            task->input.unread.first = reinterpret_cast<std::byte*>(at);
        }
    } next{&task, slot_at<Tuple>(task.input.unread.first)};
    const auto unread = static_cast<std::size_t>(slot_at<Tuple>(task.input.unread.last) - next.at);
    Tuple* const last = next.at + std::min(unread, task.calls.left());
    while (next.at != last) {
        execute(std::move(*next.at));
        std::destroy_at(next.at++);
        if (task.calls.interrupted()) break;
    }
}

template <class Graph, class Edges>
struct next_awaiter;

template <class Graph, std::size_t First, std::size_t... Rest>
struct next_awaiter<Graph, std::index_sequence<First, Rest...>> : context_awaitable {
    using value = typename decltype(one_of_list(
        typename distinct<typename Graph::template tuple<First>, typename Graph::template tuple<Rest>...>::type{}))::type;

    task_core* task;

    [[nodiscard, gnu::always_inline]] bool await_ready() const {
        if constexpr (awaits_eagerly) staged().reset();
        return task->calls.spend() && !empty();
    }

    void await_suspend(std::coroutine_handle<> /*self*/) const { task->suspend(task_core::reason::input); }

    /// A compiler that awaits eagerly also makes a result that is a value, and so would throw a tuple away. It asks
    /// for a reference only if the program does.
    [[gnu::always_inline]] decltype(auto) await_resume() const { // NOLINT(modernize-use-nodiscard)
        if constexpr (awaits_eagerly) {
            take<First, Rest...>(staged());
            return std::move(staged());
        } else {
            std::optional<value> result;
            take<First, Rest...>(result);
            return result;
        }
    }

private:
    [[nodiscard, gnu::always_inline]] std::optional<value>& staged() const { return task->scratch<std::optional<value>>(); }

    [[nodiscard]] bool empty() const { return task->input.unread.first == task->input.unread.last; }

    template <std::size_t Edge, std::size_t... Others>
    [[gnu::always_inline]] void take(std::optional<value>& into) const {
        if (empty()) [[unlikely]] return task->note_end_of_input();
        if constexpr (sizeof...(Others) > 0) {
            if (task->input.edge() != Edge) return take<Others...>(into);
        }
        using tuple = typename Graph::template tuple<Edge>;
        tuple* const slot = slot_at<tuple>(task->input.unread.first);
        if constexpr (std::is_same_v<tuple, value>) into.emplace(std::move(*slot));
        else into.emplace(std::in_place_type<tuple>, std::move(*slot));
        std::destroy_at(slot);
        task->input.unread.first += sizeof(tuple);
    }
};

} // namespace sleet::detail
