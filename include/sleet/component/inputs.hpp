// The receiving end of a bolt's subscriptions.
#pragma once

#include <sleet/channel/block.hpp>
#include <sleet/component/outlet.hpp>
#include <sleet/coroutine/task.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/support/type_list.hpp>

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
using edges_into =
    decltype(shifted<Graph::shape.first_input(Target)>(std::make_index_sequence<Graph::shape.inputs(Target).size()>{}));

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

template <class Graph, class Task, class Edges>
struct next_awaiter;

template <class Graph, class Task, std::size_t First, std::size_t... Rest>
struct next_awaiter<Graph, Task, std::index_sequence<First, Rest...>> : context_awaitable {
    using value =
        typename decltype(one_of_list(typename distinct<typename Graph::template tuple<First>,
                                                        typename Graph::template tuple<Rest>...>::type{}))::type;

    static constexpr std::size_t bolt = Graph::edges[First].target;

    Task* task;

    [[nodiscard, gnu::always_inline]] bool await_ready() const {
        if constexpr (Graph::template is_tracked<bolt>) task->template member<bolt>().anchors().finish();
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
    [[nodiscard, gnu::always_inline]] std::optional<value>& staged() const {
        return task->template scratch<std::optional<value>>();
    }

    [[nodiscard]] bool empty() const { return task->input.unread.first == task->input.unread.last; }

    template <std::size_t Edge, std::size_t... Others>
    [[gnu::always_inline]] void take(std::optional<value>& into) const {
        if (empty()) [[unlikely]]
            return task->note_end_of_input();
        if constexpr (sizeof...(Others) > 0) {
            if (task->input.edge() != Edge) return take<Others...>(into);
        }
        using tuple = typename Graph::template tuple<Edge>;
        auto* const slot = slot_at<slot_of_edge<Graph, Edge>>(task->input.unread.first);
        tuple&& content = task->template member<bolt>().template unpack<Edge>(*slot);
        if constexpr (std::is_same_v<tuple, value>) into.emplace(std::move(content));
        else into.emplace(std::in_place_type<tuple>, std::move(content));
        std::destroy_at(slot);
        task->input.unread.first += sizeof *slot;
    }
};

} // namespace sleet::detail
