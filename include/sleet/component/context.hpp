#pragma once

#include <sleet/component/basic_context.hpp>
#include <sleet/component/fan_out.hpp>
#include <sleet/component/inputs.hpp>
#include <sleet/component/pending_ids.hpp>
#include <sleet/graph/declarations.hpp>
#include <sleet/graph/reading.hpp>
#include <sleet/support/refuse.hpp>
#include <sleet/tracking/held.hpp>
#include <sleet/tracking/tracker.hpp>

#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <source_location>
#include <span>
#include <type_traits>
#include <utility>

namespace sleet {
namespace detail {

template <class Graph, std::size_t Component>
class node;

} // namespace detail

/// The `ctx` of one task of one component.
template <class Graph, std::size_t Component>
class context : public basic_context {
    using outlets = detail::fan_out<Graph, Component>;

    static constexpr bool is_tracked_spout = Graph::components[Component].has_message_id;

    using message_id = typename detail::id_of<typename Graph::template component<Component>>::type;

public:
    template <name Stream>
    using tuple_of = typename outlets::template tuple<Stream>;
    static constexpr name who = Graph::template declaration<Component>::id;
    /// Whether this is a tracked spout or downstream of one.
    static constexpr bool is_tracked = Graph::template is_tracked<Component>;
    /// Whether its policy lets the job go on after an exception.
    static constexpr bool survives_errors =
        !std::is_same_v<typename Graph::template declaration<Component>::on_error, detail::end_job>;
    /// Whether any bolt subscribes to one of its streams.
    template <name Stream = default_stream>
    static constexpr bool has_subscriber =
        detail::count_edges_from(Graph::shape, Component,
                                 detail::position(Graph::components[Component].streams, Stream.view())) > 0;

    /// On Storm, a Java bolt may read any stream.
    template <name Stream = default_stream>
    static constexpr bool may_be_read = has_subscriber<Stream> || Graph::is_remote;

    context(const detail::site& at, detail::stage& part)
        : basic_context(at, Component, part), outlets_(at), tracker_(at, Component), roots_(at, Component),
          meter_(at, Component, tracker_) {}
    context(const context&) = delete;
    context& operator=(const context&) = delete;

    /// Waits out back pressure and gives sibling tasks a turn. It yields false in a spout once the job is stopping,
    /// and in a bolt only on abort.
    [[nodiscard("ready() does nothing without co_await"), gnu::always_inline]] detail::ready_awaiter ready() {
        if (core().calls.spend()) [[likely]]
            return {{}, nullptr};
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

    /// As an `emit` of each element, but in blocks. It moves them out of a temporary container, and copies others.
    template <class Range = std::initializer_list<tuple_of<default_stream>>>
    void emit_range(Range&& range) {
        emit_range(to<default_stream>, std::forward<Range>(range));
    }

    template <name Stream, class Range = std::initializer_list<tuple_of<Stream>>>
    void emit_range(to_t<Stream> /*stream*/, Range&& range) { // NOLINT(cppcoreguidelines-missing-std-forward)
        if constexpr (!std::ranges::input_range<Range>) {
            SLEET_REFUSE("[component] calls emit_range on [type], which is not a range; call emit", who,
                         detail::type_name<std::remove_cvref_t<Range>>());
        } else {
            outlets_.template emit_range<Stream, detail::owns_elements<Range>>(core(), range);
        }
    }

    /// Emits the tuples of a `std::span` by moving them, and empties the span. If it is the whole of what `execute` was
    /// given, the memory itself may go on to another thread, so do not touch them again.
    template <class Block>
    void hand_on(Block&& block) {
        hand_on(to<default_stream>, std::forward<Block>(block));
    }

    template <name Stream, class Block>
    void hand_on(to_t<Stream> /*stream*/, Block&& block) { // NOLINT(cppcoreguidelines-missing-std-forward)
        if constexpr (!std::is_same_v<std::remove_cvref_t<Block>, std::span<tuple_of<Stream>>>) {
            SLEET_REFUSE(
                "[component] hands on [type], which is not a std::span of the [tuple] that it emits; call emit_range",
                who, detail::type_name<std::remove_cvref_t<Block>>(), detail::type_name<tuple_of<Stream>>());
        } else {
            const std::span<tuple_of<Stream>> tuples = block;
            if constexpr (!std::is_const_v<std::remove_reference_t<Block>>) block = {};
            outlets_.template emit_range<Stream, true>(core(), tuples);
        }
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
    [[nodiscard("next() does nothing without co_await"), gnu::always_inline]] auto
    next(std::source_location site = std::source_location::current()) {
        return next_within(detail::no_limit{}, site);
    }

    /// As `next`, but empty too once it has waited that long, or when the task's `waker` is used. `input_ended` tells.
    template <class Rep, class Period>
    [[nodiscard("next() does nothing without co_await"), gnu::always_inline]] auto
    next(std::chrono::duration<Rep, Period> patience, std::source_location site = std::source_location::current()) {
        return next_within(detail::bounded(patience), site);
    }

    /// The same, but the deadline comes even while input keeps coming.
    [[nodiscard("next() does nothing without co_await"), gnu::always_inline]] auto
    next(std::chrono::steady_clock::time_point deadline, std::source_location site = std::source_location::current()) {
        return next_within(deadline, site);
    }

    /// `now()` as of about 100 µs ago, which is free. In a spout's task, which may have blocked, it reads the clock.
    [[nodiscard]] std::chrono::steady_clock::time_point coarse_now() {
        return Graph::components[Graph::shape.host(Component)].is_spout ? now() : core().looked_at;
    }

    /// Calls `action`. Under `skip_errors` its exception is logged and counted, and gives false. Otherwise it is
    /// thrown.
    template <class Action>
    bool attempt(Action action) {
        try {
            action();
            return true;
        } catch (const detail::broken_state&) {
            throw;
        } catch (...) {
            if (!std::is_same_v<typename Graph::template declaration<Component>::on_error, skip_errors>) throw;
            core().stages.blame(self(), detail::hook::timer); // Not `work`, which would fail the input.
            return false;
        }
    }

    /// Promises that no later tuple is earlier than `time`. While a task says that it is idle, others do not wait for
    /// it.
    void emit_watermark(timestamp time, bool idle = false) {
        if constexpr (!Graph::components[Component].emits_watermarks) {
            SLEET_REFUSE("[component] calls emit_watermark; give it `static constexpr bool emits_watermarks = true`",
                         who);
        }
        self().own_progress = {time, idle};
    }

    /// Whether the current input came from `Source`: by `Stream`, or by any stream if that is left out.
    template <name Source, name Stream = "">
    [[nodiscard]] bool came_from() const {
        return came_by<Source, Stream>(detail::edges_into<Graph, Component>{});
    }

    /// The id of the task that sent the current input.
    [[nodiscard]] std::size_t source_task_id() {
        constexpr std::size_t first = Graph::components[Component].first_input;
        if constexpr (Graph::edges[first].how == detail::delivery::chained)
            return first_task_id(Graph::edges[first].source) + task_index();
        else return first_task_id(Graph::edges[current_edge()].source) + core().input.current().sender().index;
    }

    // For tracked spouts.

    /// Emits a tuple whose `id` comes back exactly once, to this task's `ack` or `fail`. Returns false, and does
    /// neither, for a resend after `stop`.
    template <class Value = tuple_of<default_stream>>
    bool emit_tracked(message_id id, Value&& value) {
        return emit_tracked(to<default_stream>, std::move(id), std::forward<Value>(value));
    }

    template <name Stream, class Value = tuple_of<Stream>>
    bool emit_tracked(to_t<Stream> stream, message_id id, Value&& value) {
        return track(std::move(id), [&] { emit(stream, std::forward<Value>(value)); });
    }

    /// As `emit_tracked`, for all that `emits()` emits: several tuples, or direct ones.
    template <class Emits>
    bool track(message_id id, Emits emits) {
        if constexpr (require_tracked_spout<Emits>()) return roots_.track(tracker_, std::move(id), emits);
        else return false;
    }

    /// Keeps `id` pending for `delay`, and then gives it to the spout's `retry`. A `stop` fails it instead. Returns
    /// false, and does neither, if the job is already stopping.
    template <class Rep, class Period>
    bool retry_after(std::chrono::duration<Rep, Period> delay, message_id id) {
        if constexpr (!require_tracked_spout<Rep>()) {
            return false;
        } else if constexpr (!detail::returns<void, detail::retry_hook, typename Graph::template component<Component>,
                                              message_id, context&>) {
            SLEET_REFUSE("[spout] calls retry_after but has no retry; add `void retry(message_id, auto& ctx)`", who);
            return false;
        } else {
            return roots_.retry_after(detail::bounded(delay), std::move(id));
        }
    }

    /// How many of this task's ids have not come back yet.
    [[nodiscard]] std::size_t pending() const
        requires is_tracked_spout
    {
        return roots_.size();
    }

    /// In `fail`: why.
    [[nodiscard]] sleet::failure failure() const
        requires is_tracked_spout
    {
        return roots_.last_failure();
    }

    // For bolts. Where no tracked spout is upstream, these only emit.

    /// Fails the current input, and with it each of its roots.
    void fail() {
        require_bolt();
        if constexpr (Graph::is_metered) meter_.fails(tracker_);
        if constexpr (is_tracked) tracker_.fail();
    }

    /// Gives the current input's roots a whole `message_timeout` again.
    void reset_timeout() {
        require_bolt();
        if constexpr (is_tracked) tracker_.tell(detail::signal::extend);
    }

    /// Keeps the current input's trees open until the handle is resolved.
    held hold() {
        require_bolt();
        if constexpr (is_tracked) return tracker_.hold();
        else return {};
    }

    /// Emits a tuple that descends from `handles` instead of the current input: one `held`, or a range of them or of
    /// pointers to them. Resolve them afterwards.
    template <class Handles, class Value = tuple_of<default_stream>>
    void emit_anchored(const Handles& handles, Value&& value) {
        emit_anchored(to<default_stream>, handles, std::forward<Value>(value));
    }

    template <name Stream, class Handles, class Value = tuple_of<Stream>>
    void emit_anchored(to_t<Stream> stream, const Handles& handles, Value&& value) {
        anchor(handles, [&] { emit(stream, std::forward<Value>(value)); });
    }

    /// As `emit_anchored`, for all that `emits()` emits.
    template <class Handles, class Emits>
    void anchor([[maybe_unused]] const Handles& handles, Emits emits) {
        if constexpr (!is_tracked) emits();
        else if constexpr (std::is_same_v<Handles, held>) tracker_.anchored_to(std::span{&handles, 1}, emits);
        else tracker_.anchored_to(handles, emits);
    }

protected:
    ~context() = default;

private:
    friend detail::node<Graph, Component>;

    template <class Limit>
    [[gnu::always_inline]] auto next_within([[maybe_unused]] Limit limit, [[maybe_unused]] std::source_location site) {
        if constexpr (Graph::components[Component].is_spout) {
            SLEET_REFUSE("[spout] is a spout and has no input to await with next(); declare it as a bolt", who);
        } else {
            return detail::next_awaiter<Graph, std::remove_reference_t<decltype(core())>, Limit,
                                        detail::edges_into<Graph, Component>>::at(core(), limit, site);
        }
    }

    static void require_bolt() {
        if constexpr (Graph::components[Component].is_spout) {
            SLEET_REFUSE("[spout] is a spout and has no input to fail, hold or extend; do that in a bolt", who);
        }
    }

    template <class>
    static constexpr bool require_tracked_spout() {
        if constexpr (!is_tracked_spout) {
            SLEET_REFUSE("[component] is not a tracked spout; to track tuples, give a spout `using message_id = ...`",
                         who);
        }
        return is_tracked_spout;
    }

    /// A context is a base of its task, so finding that costs no load.
    [[nodiscard, gnu::always_inline]] auto& core() {
        return static_cast<typename detail::chain_of<Graph, Graph::shape.host(Component)>::type&>(*this);
    }

    template <name Source, name Stream, std::size_t Edge>
    static constexpr bool matches = Graph::edges[Edge].source_name == Source.view() &&
                                    (Stream.view().empty() || Graph::edges[Edge].stream_name == Stream.view());

    template <name Source, name Stream, std::size_t... Edges>
    [[nodiscard]] bool came_by(std::index_sequence<Edges...> /*inputs*/) const {
        if constexpr (!(matches<Source, Stream, Edges> || ...)) {
            SLEET_REFUSE(
                "[bolt] asks came_from about [source], but has no such subscription; name one of its from<...>", who,
                Source);
        }
        return sizeof...(Edges) == 1 || ((matches<Source, Stream, Edges> && current_edge() == Edges) || ...);
    }

    outlets outlets_;
    [[no_unique_address]] std::conditional_t<is_tracked, detail::tracker, detail::untracked> tracker_;
    [[no_unique_address]] std::conditional_t<is_tracked_spout, detail::pending_ids<Graph, Component>, detail::untracked>
        roots_;
    [[no_unique_address]] typename Graph::meter meter_;
};

} // namespace sleet
