// The sending end of one subscription in one task. This is the path of every tuple.
#pragma once

#include <sleet/channel/channel.hpp>
#include <sleet/graph/declarations.hpp>
#include <sleet/grouping/grouping.hpp>
#include <sleet/grouping/unkeyed.hpp>
#include <sleet/runtime/assembly.hpp>
#include <sleet/runtime/push.hpp>
#include <sleet/support/refuse.hpp>
#include <sleet/tracking/lineage.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <new>
#include <span>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>

namespace sleet::detail {

/// What the channels of an edge hold. Only downstream of a tracked spout is that more than the tuple.
template <class Graph, std::size_t Edge>
using slot_of_edge =
    std::conditional_t<Graph::template is_tracked<Graph::edges[Edge].source>,
                       envelope<typename Graph::template tuple<Edge>>, typename Graph::template tuple<Edge>>;

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_no_such_task(std::string_view bolt, std::size_t index,
                                                                      std::size_t tasks) {
    raise<std::out_of_range>({"a tuple was sent to task ", decimal{static_cast<std::ptrdiff_t>(index)}, " of `", bolt,
                              "`, which has ", decimal{tasks}, " tasks"});
}

/// A sender's channels to the tasks of one bolt. On its own, it serves a `direct` subscription.
template <class Graph, std::size_t Edge>
class lanes {
public:
    explicit lanes(const site& at)
        : channels_(at.parts->wires().channels(Edge, at.task_index)), only_(size() == 1 ? channels_.data() : nullptr) {}

    [[nodiscard]] std::size_t size() const { return channels_.size(); }

    /// Null unless the bolt has a single task.
    [[nodiscard]] channel* only() const { return only_; }

    [[nodiscard, gnu::always_inline]] channel& operator[](std::size_t index) const {
        if (index >= size()) throw_no_such_task(Graph::components[Graph::edges[Edge].target].name, index, size());
        return channels_[index];
    }

    template <class Value>
    [[gnu::always_inline]] void send_to(auto& task, std::size_t index, Value&& value) {
        deliver(task, (*this)[index], std::forward<Value>(value));
    }

    template <class Value>
    [[gnu::always_inline]] static void deliver(auto& task, channel& to, Value&& value) {
        using tuple = typename Graph::template tuple<Edge>;
        constexpr std::size_t source = Graph::edges[Edge].source;
        std::byte* const slot = claim_slot(to);
        if (slot == nullptr) return;
        if constexpr (Graph::template is_tracked<source>) {
            ::new (slot)
                envelope<tuple>{tuple(std::forward<Value>(value)), task.template member<source>().anchors().child()};
        } else {
            ::new (slot) tuple(std::forward<Value>(value));
        }
        publish_slot<slot_of_edge<Graph, Edge>>(to, slot);
    }

    void prepare(const route& /*route*/) {}

private:
    std::span<channel> channels_;
    channel* only_;
};

/// Whether `Grouping` can route `Tuple`. If not, this says why.
template <name Who, class Grouping, class Tuple>
constexpr bool check_grouping() {
    constexpr bool keyed = requires { Grouping::template finds_keys_in<Tuple>; };
    if constexpr (keyed && !requires { requires Grouping::template finds_keys_in<Tuple>; }) {
        SLEET_REFUSE("[bolt] groups by a key that [tuple] lacks; name one of its members, or a lambda that takes it",
                     Who, type_name<Tuple>());
    } else if constexpr (keyed && !requires { requires Grouping::template can_hash<Tuple>(); }) {
        SLEET_REFUSE("[bolt] groups by a key of [tuple] that cannot be hashed; use numbers, strings or structs of "
                     "them, or define sleet_key for its type",
                     Who, type_name<Tuple>());
    } else if constexpr (!grouping<Grouping, Tuple>) {
        SLEET_REFUSE("[bolt] subscribes with [type], which is not a grouping; give it a default constructor and "
                     "`std::size_t choose(const Tuple&, std::size_t tasks)`",
                     Who, type_name<Grouping>());
    } else if constexpr (!std::is_copy_constructible_v<Tuple> &&
                         !one_task<decltype(std::declval<Grouping&>().choose(std::declval<const Tuple&>(), 0U))>) {
        SLEET_REFUSE("[bolt] sends the move-only [tuple] to several tasks; make it copyable or use a grouping that "
                     "picks one",
                     Who, type_name<Tuple>());
    } else if constexpr (
        requires { &Grouping::prepare; } && !requires(Grouping policy, const route& way) { policy.prepare(way); }) {
        SLEET_REFUSE("the grouping of [bolt] has a prepare with the wrong signature; take a const sleet::route&", Who);
    } else {
        return true;
    }
    return false;
}

/// A block's tuple as an argument: it is moved, unless it is const.
template <class Tuple>
using passed = std::conditional_t<std::is_const_v<Tuple>, Tuple&, Tuple&&>;

template <class Graph, std::size_t Edge, class Grouping = typename Graph::template grouping<Edge>>
class outlet : lanes<Graph, Edge> {
    using tuple = typename Graph::template tuple<Edge>;
    static constexpr bool valid =
        check_grouping<Graph::template declaration<Graph::edges[Edge].target>::id, Grouping, tuple>();

public:
    explicit outlet(const site& at) : lanes<Graph, Edge>(at) {}

    void prepare(const route& route) {
        if constexpr (requires { policy_.prepare(route); }) policy_.prepare(route);
    }

    template <class Value>
    [[gnu::always_inline]] void send(auto& task, Value&& value) {
        if constexpr (valid && requires { requires Grouping::skip_if_single; }) {
            auto* to = this->only();
            if (to == nullptr) to = &(*this)[policy_.choose(std::as_const(value), this->size())];
            this->deliver(task, *to, std::forward<Value>(value));
        } else if constexpr (valid) {
            auto&& choice = policy_.choose(std::as_const(value), this->size());
            if constexpr (one_task<decltype(choice)>) {
                this->send_to(task, static_cast<std::size_t>(choice), std::forward<Value>(value));
            } else {
                // Every task but the last gets a copy.
                auto next = std::begin(choice);
                if (next == std::end(choice)) return;
                auto index = static_cast<std::size_t>(*next);
                for (; ++next != std::end(choice); index = static_cast<std::size_t>(*next)) {
                    this->send_to(task, index, std::as_const(value));
                }
                this->send_to(task, index, std::forward<Value>(value));
            }
        }
    }

    template <class Tuple>
    void send_block(auto& task, std::span<Tuple> block) {
        constexpr bool is_plain = !Graph::template is_tracked<Graph::edges[Edge].source>;
        if constexpr (is_plain && requires { requires Grouping::skip_if_single; }) {
            if (channel* const to = this->only()) return push_block(task, *to, block);
        }
        if constexpr (is_plain && (std::is_same_v<Grouping, shuffle> || std::is_same_v<Grouping, none>)) {
            // Equal runs that every channel has room for, so that no task waits for another. The rest is dealt.
            while (std::size_t run = block.size() / this->size()) {
                for (std::size_t i = 0; i < this->size(); ++i) run = std::min(run, (*this)[i].flow.size() / 2);
                for (std::size_t i = 0; i < this->size(); ++i)
                    push_block(task, (*this)[i], std::exchange(block, block.subspan(run)).first(run));
            }
        }
        for (Tuple& each : block) send(task, static_cast<passed<Tuple>>(each));
    }

private:
    std::conditional_t<valid, Grouping, direct> policy_{};
};

template <class Graph, std::size_t Edge>
class outlet<Graph, Edge, direct> : public lanes<Graph, Edge> {
public:
    static constexpr bool is_direct = true;

    using lanes<Graph, Edge>::lanes;
};

/// A chained bolt is part of its sender's task.
template <class Graph, std::size_t Edge>
class outlet<Graph, Edge, chained> {
public:
    explicit outlet(const site& /*at*/) {}

    void prepare(const route& /*route*/) {}

    template <class Value>
    [[gnu::always_inline]] void send(auto& task, Value&& value) {
        task.template member<Graph::edges[Edge].target>().template call_inline<Edge>(std::forward<Value>(value));
    }

    template <class Tuple>
    void send_block(auto& task, std::span<Tuple> block) {
        task.template member<Graph::edges[Edge].target>().template call_inline_on<Edge>(block);
    }
};

} // namespace sleet::detail
