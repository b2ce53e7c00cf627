// The receiving end of a bolt's subscriptions.
#pragma once

#include <sleet/channel/block.hpp>
#include <sleet/component/outlet.hpp>
#include <sleet/component/staged_results.hpp>
#include <sleet/coroutine/task.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/support/type_list.hpp>

#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <source_location>
#include <type_traits>
#include <utility>
#include <variant>

namespace sleet::detail {

template <std::size_t First, std::size_t... Offsets>
std::index_sequence<(First + Offsets)...> shifted(std::index_sequence<Offsets...>);

template <class Graph, std::size_t Target>
using edges_into = decltype(shifted<Graph::components[Target].first_input>(
    std::make_index_sequence<Graph::components[Target].input_count>{}));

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

struct no_limit {};

/// `Limit` is `no_limit`, a duration or an instant.
template <class Graph, class Task, class Limit, class Edges>
struct next_awaiter;

template <class Graph, class Task, class Limit, std::size_t First, std::size_t... Rest>
struct next_awaiter<Graph, Task, Limit, std::index_sequence<First, Rest...>> : context_awaitable {
    using value =
        typename decltype(one_of_list(typename distinct<typename Graph::template tuple<First>,
                                                        typename Graph::template tuple<Rest>...>::type{}))::type;

    static constexpr std::size_t bolt = Graph::edges[First].target;

    Task* task;
    Limit limit;

    [[nodiscard, gnu::always_inline]] static next_awaiter at(Task& task, Limit limit,
                                                             [[maybe_unused]] std::source_location site) {
        if constexpr (Graph::is_metered) task.template member<bolt>().meter().release();
        const next_awaiter made{{}, &task, limit};
        if constexpr (awaits_eagerly) made.staged().begin(std::uint64_t{site.line()} << 32U | site.column());
        return made;
    }

    [[nodiscard, gnu::always_inline]] bool await_ready() const { return task->calls.spend() && !empty(); }

    void await_suspend(std::coroutine_handle<> /*self*/) const {
        if constexpr (Graph::template is_tracked<bolt>) task->template member<bolt>().anchors().finish();
        if constexpr (std::is_same_v<Limit, no_limit>) task->suspend({awaited::input});
        else if constexpr (std::is_same_v<Limit, instant>) task->suspend({awaited::event, limit, true});
        else task->suspend({awaited::event, task->job().now() + limit});
    }

    [[gnu::always_inline]] decltype(auto) await_resume() const { // NOLINT(modernize-use-nodiscard)
        if constexpr (awaits_eagerly) {
            std::optional<value>& result = staged().claim();
            take<First, Rest...>(result);
            return std::move(result);
        } else {
            std::optional<value> result;
            take<First, Rest...>(result);
            return result;
        }
    }

private:
    [[nodiscard, gnu::always_inline]] auto& staged() const { return task->template scratch<staged_results<value>>(); }

    [[nodiscard]] bool empty() const { return task->input.unread.first == task->input.unread.last; }

    template <std::size_t Edge, std::size_t... Others>
    [[gnu::always_inline]] void take(std::optional<value>& into) const {
        if (!std::is_same_v<Limit, no_limit> && std::exchange(task->interrupted, false)) return into.reset();
        if (empty()) [[unlikely]] {
            into.reset();
            return task->note_end_of_input();
        }
        if constexpr (sizeof...(Others) > 0) {
            if (task->input.edge() != Edge) return take<Others...>(into);
        }
        using tuple = typename Graph::template tuple<Edge>;
        auto* const slot = slot_at<slot_of_edge<Graph, Edge>>(task->input.unread.first);
        tuple&& content = task->template member<bolt>().template unpack<Edge>(*slot);
        if constexpr (!std::is_same_v<tuple, value>) into.emplace(std::in_place_type<tuple>, std::move(content));
        else if constexpr (awaits_eagerly && std::is_trivially_copyable_v<tuple>) overwrite(into, content);
        else into.emplace(std::move(content));
        if constexpr (Graph::is_metered) task->template member<bolt>().meter().take();
        std::destroy_at(slot);
        task->input.unread.first += sizeof *slot;
    }
};

} // namespace sleet::detail
