#pragma once

#include <sleet/coroutine/task.hpp>
#include <sleet/runtime/assembly.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/runtime/waker.hpp>
#include <sleet/support/clock.hpp>

#include <chrono>
#include <coroutine>
#include <cstddef>
#include <stop_token>
#include <string_view>
#include <utility>

namespace sleet {
namespace detail {

struct ready_awaiter : context_awaitable {
    task_core* task; ///< Null if there is no need to suspend, which lets the compiler drop the rest.

    [[nodiscard, gnu::always_inline]] bool await_ready() const { return task == nullptr; }
    void await_suspend(std::coroutine_handle<> /*self*/) const { task->suspend({awaited::room}); }
    // NOLINTNEXTLINE(modernize-use-nodiscard): a caller may ignore the answer.
    [[gnu::always_inline]] bool await_resume() const { return await_ready() || task->may_go_on; }
};

struct sleep_awaiter : ready_awaiter {
    duration span;

    void await_suspend(std::coroutine_handle<> /*self*/) const {
        task->suspend({awaited::time, task->job().now() + span});
    }
};

struct wake_awaiter : ready_awaiter {
    suspension wait;

    void await_suspend(std::coroutine_handle<> /*self*/) const { task->suspend(wait); }
};

} // namespace detail

/// The part of every `ctx` that does not depend on the topology, for helpers that need not be templates.
/// It belongs to its task: use it only from the component's hooks and from what they call.
class basic_context {
public:
    basic_context(const detail::site& at, std::size_t component, detail::stage& self)
        : at_(at), component_(component), self_(&self) {}
    basic_context& operator=(const basic_context&) = delete;

    [[nodiscard]] std::string_view component() const { return part().name; }
    [[nodiscard]] std::size_t task_index() const { return at_.task_index; }
    [[nodiscard]] std::size_t task_count() const { return part().tasks; }
    [[nodiscard]] std::size_t task_id() const { return first_task_id(component_) + at_.task_index; }

    /// How many tasks another component has, as `emit_direct` needs to know.
    [[nodiscard]] std::size_t task_count(std::string_view component) const {
        return at_.parts->layout().component(component).tasks;
    }

    /// The configuration in force for this component: Storm's keys, and your own.
    [[nodiscard]] sleet::settings settings() const { return at_.parts->settings_of(component_); }

    /// The job's clock, which is virtual in a simulation.
    [[nodiscard]] std::chrono::steady_clock::time_point now() const { return at_.task->job().now(); }

    /// Whether `flush` has been called. A tuple that comes after it is a replay, and must not wait for another.
    [[nodiscard]] bool flushed() const { return self_->flushed; }

    /// In `unblock`: whether the spout is at `max_spout_pending`. Otherwise it only waits to end.
    [[nodiscard]] bool spout_at_cap() const { return at_.task->stages.spout_at_cap; }

    /// While this is set, the task's `flush` waits. It is for a coroutine that has results still to come.
    void delay_flush(bool delay) const { at_.task->delays_flush = delay; }

    /// Whether `next` has found that every input has ended.
    [[nodiscard]] bool input_ended() const { return at_.task->saw_end_of_input(); }

    [[nodiscard]] bool simulated() const { return at_.task->job().simulation() != nullptr; }

    /// Whether this task is a process on a Storm cluster.
    [[nodiscard]] bool on_storm() const { return at_.parts->is_solo(); }

    /// False in a bolt's process on Storm, whose protocol has no `reset_timeout`.
    [[nodiscard]] bool can_reset_timeouts() const { return !on_storm() || at_.task->is_spout(); }

    /// A number that stands still while back pressure, deactivation, the pending cap or a sibling holds the task up.
    [[nodiscard]] std::uint64_t free_turns() const { return at_.task->free_turns; }

    /// Has `on_timer` called once, at the earliest time that was asked for since its last call.
    void set_timer(std::chrono::steady_clock::time_point due) const {
        if (due >= self_->timer) return;
        if (!self_->has_timer) throw std::logic_error("set_timer needs a `void on_timer(auto& ctx)`");
        if (at_.task->stages.set_timer(*self_, due)) at_.task->calls.interrupt();
    }

    /// No input that is earlier than this is expected.
    [[nodiscard]] timestamp watermark() const { return self_->watermark; }

    /// Keeps the watermark that this bolt passes on from going beyond `time`, until the next call or the flush.
    /// Unless it `may_idle`, that holds even while its inputs are idle.
    void hold_watermark(timestamp time = timestamp::max(), bool may_idle = false) const {
        self_->own_progress = {time, may_idle || time == timestamp::max()};
    }

    /// Lets sibling tasks run for at least `span`, then acts as `ready`. Whatever makes that false ends it early.
    template <class Rep, class Period>
    [[nodiscard("sleep_for() does nothing without co_await")]] detail::sleep_awaiter
    sleep_for(std::chrono::duration<Rep, Period> span) const {
        return {{{}, at_.task}, detail::bounded(span)};
    }

    /// As `sleep_for`, but until this task's `waker` is used, or else the deadline.
    [[nodiscard("woken() does nothing without co_await")]] detail::wake_awaiter
    woken(std::chrono::steady_clock::time_point deadline = detail::never) const {
        return {{{}, at_.task}, {detail::awaited::wake, deadline}};
    }

    /// As `woken`, but nothing else ends the wait or prolongs it. On abort it never returns.
    [[nodiscard("answered() does nothing without co_await")]] detail::wake_awaiter
    answered(std::chrono::steady_clock::time_point deadline = detail::never) const {
        return {{{}, at_.task}, {detail::awaited::answer, deadline}};
    }

    [[nodiscard]] sleet::waker waker() const { return sleet::waker{at_.task->slot()}; }

    /// Requested by `stop`, by `abort` and by a failure. A bolt's input still drains after `stop`.
    [[nodiscard]] std::stop_token stop_token() const { return at_.task->job().stop_token(); }

    /// Requested by `abort` and by a failure.
    [[nodiscard]] std::stop_token abort_token() const { return at_.task->job().abort_token(); }

    /// The one `T` that this component's tasks share, built from `arguments` by the first to ask. It lives as long as
    /// the job, and must do its own locking.
    template <class T, class... Arguments>
    [[nodiscard]] T& shared(Arguments&&... arguments) const {
        if (on_storm() && task_count() > 1 && !requires { requires T::may_be_per_process; }) {
            throw std::logic_error("on Storm each task is a process, so shared<T> would not be shared; if that is "
                                   "harmless, give T `static constexpr bool may_be_per_process = true`");
        }
        return at_.parts->shared<T>(component_, std::forward<Arguments>(arguments)...);
    }

    /// This task's own `T`, built on first use and destroyed just before the component.
    template <class T>
    [[nodiscard]] T& local() const {
        T* const found = self_->locals.find<T>();
        return found != nullptr ? *found : self_->locals.make<T>();
    }

protected:
    basic_context(const basic_context&) = default;
    ~basic_context() = default;

    [[nodiscard]] std::size_t current_edge() const { return at_.task->input.edge(); }
    [[nodiscard]] std::size_t first_task_id(std::size_t component) const {
        return at_.parts->layout().components()[component].first_task_id;
    }
    [[nodiscard]] detail::stage& self() const { return *self_; }

private:
    [[nodiscard]] const component_plan& part() const { return at_.parts->layout().components()[component_]; }

    detail::site at_;
    std::size_t component_;
    detail::stage* self_;
};

} // namespace sleet
