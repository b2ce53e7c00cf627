#pragma once

#include <sleet/channel/inbox.hpp>
#include <sleet/channel/outbox.hpp>
#include <sleet/coroutine/task.hpp>
#include <sleet/runtime/control.hpp>
#include <sleet/runtime/duty.hpp>
#include <sleet/runtime/quantum.hpp>
#include <sleet/runtime/stage.hpp>
#include <sleet/runtime/stage_set.hpp>
#include <sleet/runtime/summons.hpp>
#include <sleet/runtime/suspension.hpp>
#include <sleet/runtime/trace.hpp>
#include <sleet/runtime/waker.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/support/owner.hpp>

#include <algorithm>
#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace sleet::detail {

/// Storm's task: one coroutine, which takes its stages from `open` to `close`, and all that it can wait for.
/// Nothing here depends on a tuple's type or on a thread.
class task_core : public endpoint {
public:
    enum class outcome : unsigned char { runnable, waiting, finished };

    alignas(system::cache_line) quantum calls;
    inbox input;
    outbox output;
    stage_set stages;
    bool may_go_on = true; ///< What `ready` answers.
    bool active = true;    ///< False in a spout that is deactivated.
    bool delays_flush = false;
    bool interrupted = false;     ///< Whether the wait for an `event` has ended without an input.
    instant looked_at;            ///< The clock at the start of the quantum.
    std::uint64_t free_turns = 0; ///< Grows whenever nothing but its own waits holds the coroutine up.
    duty* bookkeeping = nullptr;
    summons summoned;

    [[gnu::cold, gnu::noinline]] task_core(control& job, bool is_spout)
        : stages(job), job_(&job), is_spout_(is_spout) {}
    task_core(const task_core&) = delete;
    task_core& operator=(const task_core&) = delete;
    [[gnu::cold, gnu::noinline]] ~task_core() = default;

    /// Makes the task look up from whatever it is doing or waiting for. Any thread may call it.
    [[gnu::noinline]] void alert() {
        calls.interrupt();
        wake();
        hurry();
    }

    /// Runs the coroutine for about one time slice, or until it waits for something that is not there.
    outcome turn(shift& shift) {
        const instant slice_end = shift.now + time_slice;
        input.collect(*this);
        report(activity::running, shift.now);
        watermarks_read_ = false;
        for (;;) {
            const bool punctual = !shift.alone || bookkeeping != nullptr || stages.next_tick() != never || !life_ ||
                                  wait_.has_time_limit() || (is_spout_ && stages.times != nullptr);
            calls.begin(quantum_size(punctual));
            if (summoned.is_pending()) {
                report(activity::queued, shift.now);
                return outcome::runnable;
            }
            const outcome result = run_quantum(shift);
            const instant began = std::exchange(shift.now, job_->now());
            calls.end(shift.now - began, punctual ? short_quantum : long_quantum);
            if (!is_spout_) shift.received += calls.used();
            if (result == outcome::runnable && shift.now < slice_end && job_->simulation() == nullptr) continue;
            if (opened_ && !finished_) stages.pass_watermarks();
            if (stages.watcher != nullptr) report(activity_after(result), job_->now());
            return result;
        }
    }

    /// When the task needs `ring_alarm`, unless its executor has an alarm for no later than that. It knows of `seen`.
    instant take_alarm(instant seen) {
        instant due = ticks_held_ ? never : stages.next_tick();
        if (wait_.deadline > seen) due = std::min(due, wait_.deadline);
        if (bookkeeping != nullptr) due = std::min(due, bookkeeping->due);
        return due < alarm_ && !restarting_ ? alarm_ = std::max(due, seen + duration{1}) : never;
    }

    /// The executor no longer has its alarm for `due`. False if that was not the one that counted.
    bool drop_alarm(instant due) {
        if (due != alarm_ || finished_) return false;
        alarm_ = never;
        return true;
    }

    /// Ticks and times out without waiting for a turn, however many siblings are queued.
    void ring_alarm(shift& shift) {
        report(activity::running, shift.now);
        calls.begin(short_quantum);
        keep_time(shift);
        if (stages.watcher != nullptr) report(activity::queued, shift.now = job_->now());
        wake();
    }

    void move_to(run_queue& queue) {
        alarm_ = never;
        set_home(queue);
    }

    [[nodiscard]] control& job() const { return *job_; }
    [[nodiscard]] bool is_spout() const { return is_spout_; }
    [[nodiscard]] bool is_restarting() const { return restarting_; }
    [[nodiscard]] bool has_finished() const { return finished_; }
    [[nodiscard]] awaited awaits() const { return wait_.what; }

    // The rest is for the task's own stages.

    void suspend(suspension until) { wait_ = until; }

    /// Blocks the executor until the deadline, or until the task is hurried.
    [[gnu::noinline]] void wait_in_place(instant deadline) {
        if (stages.watcher != nullptr) report(deadline == never ? activity::held : activity::awaiting, job_->now());
        home().pay();
        if (simulator* const simulation = job_->simulation()) simulation->wait_in_place(*this, deadline);
        else home().bell.wait(doorbell::urgent, deadline);
        home().bell.ring(doorbell::work); // The wait may have forgotten a ring that was for the executor.
        if (stages.watcher != nullptr) report(activity::running, job_->now());
    }

    /// The second look that `stages.wary` asks for, before `sender` calls the chained `bolt`.
    [[nodiscard, gnu::cold, gnu::noinline]] bool admits(const stage& sender, const stage& bolt,
                                                        std::string_view stream) const noexcept {
        if (job_->aborting()) return false;
        if (sender.traced) trace(event::emit, sender.component, index, stream, bolt.component, index);
        if (bolt.traced) trace(event::execute, bolt.component, index, stream, sender.component, index);
        return true;
    }

    /// The bolt's coroutine is being told that its input has ended.
    void note_end_of_input() { saw_end_ = true; }
    [[nodiscard]] bool saw_end_of_input() const { return saw_end_; }

    /// Whether the current `run` has taken a tuple, and not yet seen the end.
    bool is_midstream() {
        input.settle();
        return !saw_end_ && input.progress() != progress_at_run_;
    }

    /// Ends the coroutine at its next suspension and starts it again: after `backoff`, with a rebuilt component.
    void restart(std::optional<duration> backoff) {
        restarting_ = true;
        rebuild_at_ = backoff ? job_->now() + *backoff : never;
        calls.interrupt();
    }

    /// An object that lives as long as the coroutine. A task may ask for only one type.
    template <class T>
    [[gnu::always_inline]] T& scratch() {
        if (scratch_ == nullptr) [[unlikely]]
            scratch_ = &scratch_keeper_.make<T>();
        return *static_cast<T*>(scratch_);
    }

    const std::shared_ptr<wake_slot>& slot() {
        if (!slot_) slot_ = std::make_shared<wake_slot>(*this);
        return slot_;
    }

private:
    static constexpr duration time_slice = std::chrono::microseconds{500};
    /// A fast task that turns slow keeps its quantum once, so that is short where a sibling or a timer would wait.
    static constexpr std::size_t short_quantum = 128;
    static constexpr std::size_t long_quantum = 4096;

    struct pause : std::suspend_always, context_awaitable {
        task_core* task;
        suspension wait;
        void await_suspend(std::coroutine_handle<> /*self*/) const { task->suspend(wait); }
    };

    pause until(awaited what, instant deadline = never) { return {{}, {}, this, {what, deadline}}; }

    void report(activity next, instant now) const {
        if (stages.watcher != nullptr) stages.watcher->begins(next, now);
    }

    /// Whether it is a spout that is deactivated, or waiting for acks.
    [[nodiscard]] bool is_paused() const {
        return is_spout_ && (!active || (bookkeeping != nullptr && bookkeeping->holds_back));
    }

    [[nodiscard]] activity activity_after(outcome result) const {
        if (result == outcome::runnable) return activity::queued;
        if (finished_ || wait_.what == awaited::drain) return activity::starved;
        if (output.blocker() != nullptr || is_paused()) return activity::held;
        return is_spout_ || wait_.is_for_input() ? activity::starved : activity::awaiting;
    }

    task<> live() {
        stage& head = stages.head();
        if (rebuild_at_ != never) {
            co_await until(awaited::backoff, rebuild_at_);
            stages.call(head, hook::rebuild);
        }
        if (!std::exchange(opened_, true)) stages.open();
        co_await until(awaited::room);
        if (job_->aborting()) co_return;
        try {
            saw_end_ = false;
            progress_at_run_ = input.progress();
            std::optional<task<>> body = is_spout_ && head.flushed ? std::nullopt : head.run();
            if (body) co_await *body;
            if (body && !is_spout_ && !saw_end_ && !job_->aborting())
                throw std::logic_error("the bolt's run returned before its input ended");
            while (!body && !is_spout_ && !input.ended()) {
                co_await until(awaited::input);
                if (!input.ended()) head.call(hook::work);
            }
        } catch (...) {
            stages.blame(head, hook::work);
        }
        while (restarting_ || owes_a_ready()) co_await until(awaited::room);
        stages.flush();
        if (is_spout_ && bookkeeping != nullptr) {
            bookkeeping->drain();
            co_await until(awaited::drain);
        }
        stages.close();
    }

    /// A compiler that awaits eagerly calls `ready` once more as a spout's loop ends. A simulation must give the same
    /// trace with every compiler, so there each spout ends with the suspension that this would cause.
    [[nodiscard]] bool owes_a_ready() const {
        return job_->simulation() != nullptr && is_spout_ && may_go_on && calls.interrupted();
    }

    [[nodiscard]] std::size_t quantum_size(bool punctual) const {
        if (stages.head().traced && !is_spout_) return 1;
        if (simulator* const simulation = job_->simulation())
            return is_spout_ ? long_quantum : simulation->batch_size();
        return is_spout_ && !punctual ? quantum::unlimited : calls.fitting();
    }

    /// Returns true if the bookkeeping has more to do at once.
    [[gnu::noinline]] bool keep_time(shift& shift) {
        looked_at = shift.now;
        if (ticks_held_ && output.clear(shift.now)) {
            ticks_held_ = false;
            stages.skip_ticks(shift.now);
        }
        if (shift.now >= stages.next_tick() && !restarting_ && !ticks_held_) {
            const std::size_t before = output.congestions();
            stages.tick(shift.now);
            // Input waits for the output to clear, so ticks that kept filling it would starve the input.
            ticks_held_ = output.congestions() != before && !output.clear(job_->now());
        }
        return bookkeeping != nullptr && opened_ && bookkeeping->tend(shift);
    }

    outcome run_quantum(shift& shift) {
        if (!life_ || restarting_) begin_life();
        const bool busy = keep_time(shift);
        do {
            may_go_on = !(is_spout_ ? job_->stopping() : job_->aborting());
            if (!may_go_on) calls.interrupt(); // So that every `ready` asks.
            const bool resumable = !restarting_ && can_resume(shift);
            if (job_->aborting()) return abandon();
            if (restarting_) break;
            if (!resumable) return busy ? outcome::runnable : outcome::waiting;
            const bool returned = stack_.resume();
            input.settle();
            if (returned) return finish();
        } while (wait_.is_for_input() && !calls.exhausted());
        return outcome::runnable;
    }

    [[gnu::cold, gnu::noinline]] void end_life() {
        life_.reset();
        delays_flush = false;
        scratch_keeper_.clear();
        scratch_ = nullptr;
    }

    [[gnu::cold, gnu::noinline]] void begin_life() {
        end_life();
        if (std::exchange(restarting_, false) && rebuild_at_ != never) stages.head().call(hook::discard);
        life_.emplace(live());
        stack_ = {};
        stack_.start(*life_);
        wait_ = {};
    }

    bool can_resume(shift& shift) {
        if (wait_.what == awaited::start) return true;
        if (wait_.what == awaited::drain) return !bookkeeping->holds_back;
        if (wait_.what == awaited::answer) {
            ++free_turns;
            return is_woken(shift.now);
        }
        if (!may_go_on) return true;
        if (wait_.what == awaited::backoff) return shift.now >= wait_.deadline;
        if (wait_.what == awaited::time && shift.now < wait_.deadline) {
            ++free_turns;
            return false;
        }
        if (wait_.what == awaited::time) wait_ = {awaited::room};
        if (output.blocker() != nullptr && !output.clear(job_->now())) return false;
        if (is_paused()) return false;
        ++free_turns;
        if (wait_.what == awaited::wake) return is_woken(shift.now);
        if (wait_.what == awaited::event) return find_event(shift);
        return wait_.what != awaited::input || find_input(shift);
    }

    bool is_woken(instant now) { return (slot_ && slot_->consume()) || now >= wait_.deadline; }

    /// Input is passed over at most once in a row, so that a deadline in the past cannot starve it.
    bool find_event(shift& shift) {
        const bool found = find_input(shift);
        if (found && (!wait_.is_firm || input.ended() || interrupted_at_ == input.progress())) return true;
        interrupted = is_woken(shift.now);
        if (interrupted && found) interrupted_at_ = input.progress();
        return found || interrupted;
    }

    bool find_input(shift& shift) {
        const bool found = input.advance(shift.to_audit);
        const bool flushes = input.flushed() && !stages.head().flushed && !delays_flush;
        if (stages.times != nullptr && (!std::exchange(watermarks_read_, true) || !found || flushes))
            stages.times->receive();
        if (const mark why = input.take_unblock(); why != mark::none) stages.unblock(why);
        if (flushes && !restarting_) stages.flush();
        if (found && stages.head().traced) trace(event::execute, input.current());
        return found || input.ended();
    }

    /// A coroutine that asked whether to go on is told no, once. One that asked for input is never resumed, so it
    /// cannot mistake an abort for the end of its input.
    [[gnu::cold]] outcome abandon() {
        may_go_on = false;
        calls.interrupt();
        if (wait_.wants_verdict() && !restarting_) stack_.resume();
        return finish();
    }

    [[gnu::cold, gnu::noinline]] outcome finish() {
        finished_ = true;
        end_life();
        input.settle();
        if (job_->aborting()) stages.abort();
        if (slot_) slot_->detach();
        return outcome::finished;
    }

    control* job_;
    bool is_spout_;
    bool opened_ = false;
    bool finished_ = false;
    bool saw_end_ = false;
    bool restarting_ = false;
    bool ticks_held_ = false;
    bool watermarks_read_ = false; ///< In this turn.
    suspension wait_;
    std::uint64_t progress_at_run_ = 0;
    std::uint64_t interrupted_at_ = static_cast<std::uint64_t>(-1);
    instant rebuild_at_ = never; ///< Set if the latest restart was with a new component.
    instant alarm_ = never;
    void* scratch_ = nullptr;
    owner scratch_keeper_;
    call_stack stack_;
    std::optional<task<>> life_;
    std::shared_ptr<wake_slot> slot_;
};

} // namespace sleet::detail
