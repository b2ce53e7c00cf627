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
        distinct<typename Graph::template tuple<First>, typename Graph::template tuple<Rest>...>{}))::type;

    task_core* task;

    [[nodiscard, gnu::always_inline]] bool await_ready() const { return task->calls.spend() && !empty(); }
    void await_suspend(std::coroutine_handle<> /*self*/) const { task->suspend(task_core::reason::input); }

    [[nodiscard, gnu::always_inline]] std::optional<value> await_resume() const {
        if (!empty()) [[likely]] return take<First, Rest...>();
        task->note_end_of_input();
        return std::nullopt;
    }

private:
    [[nodiscard]] bool empty() const { return task->input.unread.first == task->input.unread.last; }

    template <std::size_t Edge, std::size_t... Others>
    [[nodiscard, gnu::always_inline]] std::optional<value> take() const {
        if constexpr (sizeof...(Others) > 0) {
            if (task->input.edge() != Edge) return take<Others...>();
        }
        using tuple = typename Graph::template tuple<Edge>;
        // Destroys the slot after the result is built from it.
        struct consumed {
            task_core* task;
            tuple* slot;
            ~consumed() {
                std::destroy_at(slot);
                task->input.unread.first = reinterpret_cast<std::byte*>(slot + 1);
            }
        } const source{task, slot_at<tuple>(task->input.unread.first)};
        if constexpr (std::is_same_v<tuple, value>) return std::optional<value>{std::in_place, std::move(*source.slot)};
        else return std::optional<value>{std::in_place, std::in_place_type<tuple>, std::move(*source.slot)};
    }
};

} // namespace sleet::detail
