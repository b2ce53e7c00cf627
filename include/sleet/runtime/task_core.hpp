#pragma once

#include <sleet/support/list.hpp>
#include <sleet/channel/inbox.hpp>
#include <sleet/channel/outbox.hpp>
#include <sleet/coroutine/task.hpp>
#include <sleet/runtime/control.hpp>
#include <sleet/runtime/quantum.hpp>
#include <sleet/runtime/stage.hpp>
#include <sleet/runtime/waker.hpp>
#include <sleet/support/clock.hpp>

#include <coroutine>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>

namespace sleet::detail {

/// What an executor lends a task for a turn.
struct shift {
    instant now;                    ///< The last reading of the clock.
    bool alone = false;             ///< Whether the task has no siblings on this executor.
    std::size_t received = 0;       ///< Tuples since the executor last rested.
    list<channel*> to_audit; ///< Channels whose tripwires were set lately.
};

/// Storm's task: one coroutine, which takes its stages from `open` to `close`, and all that it can wait for.
/// Nothing here depends on a tuple's type or on a thread.
class task_core : public endpoint {
public:
    enum class outcome : unsigned char { runnable, waiting, finished };
    enum class reason : unsigned char { start, room, input, time, wake };

    alignas(system::cache_line) quantum calls;
    inbox input;
    bool may_go_on = true;      ///< What `ready` answers.
    bool failed = false;        ///< A stage has thrown, so no chained one is called again.
    list<stage*> stages; ///< Upstream first.

    [[gnu::cold, gnu::noinline]] task_core(control& job, bool is_spout) : job_(&job), is_spout_(is_spout), life_(live()) { stack_.start(*life_); }
    task_core(const task_core&) = delete;
    task_core& operator=(const task_core&) = delete;
    [[gnu::cold, gnu::noinline]] ~task_core() = default;

    /// Makes the task look up from whatever it is doing or waiting for. Any thread may call it.
    void alert() {
        calls.interrupt();
        wake();
        hurry();
    }

    /// Runs the coroutine for about one time slice, or until it waits for something that is not there.
    outcome turn(shift& shift) {
        input.collect(*this);
        const instant slice_end = shift.now + time_slice;
        for (;;) {
            calls.begin(is_spout_ && shift.alone);
            const outcome result = run_quantum(shift);
            const instant began = std::exchange(shift.now, clock::now());
            calls.end(shift.now - began, shift.alone ? long_quantum : short_quantum);
            if (!is_spout_) shift.received += calls.used();
            if (result != outcome::runnable || shift.now >= slice_end) return result;
        }
    }

    /// When a waiting task wants to be woken, if the executor has not been told yet.
    instant take_alarm() { return std::exchange(alarm_, never); }

    // The rest is for the task's own stages.

    [[nodiscard]] control& job() const { return *job_; }

    void suspend(reason awaits) { awaits_ = awaits; }

    void suspend_for(duration span) {
        awaits_ = reason::time;
        alarm_ = deadline_ = clock::now() + span;
    }

    /// Lets the sender write to a channel that has reached its limit. False means that the job is aborting, and the
    /// tuple is to be dropped.
    [[gnu::noinline]] static bool make_room(channel& to) { return static_cast<task_core&>(to.sender()).extend(to); }

    bool extend(channel& to) {
        if (job_->aborting()) return false;
        const outbox::pressure pressure = output_.gauge(to);
        if (pressure != outbox::pressure::low) calls.interrupt();
        if (pressure == outbox::pressure::severe) {
            // This cannot deadlock: the graph has no cycle, and the receivers have other threads.
            while (!job_->aborting() && !output_.clear()) home().bell.wait(doorbell::urgent, never);
            home().bell.ring(doorbell::work | doorbell::urgent); // The waits forgot rings that were for the executor.
        }
        to.extend(to.flow.size() / 2);
        return true;
    }

    /// The bolt's coroutine is being told that its input has ended.
    void note_end_of_input() { saw_end_ = true; }

    /// An object that lives until the task finishes. A task may ask for only one type.
    template <class T>
    [[gnu::always_inline]] T& scratch() {
        if (scratch_ == nullptr) [[unlikely]] scratch_ = &scratch_keeper_.make<T>();
        return *static_cast<T*>(scratch_);
    }

    const std::shared_ptr<wake_slot>& slot() {
        if (!slot_) slot_ = std::make_shared<wake_slot>(*this);
        return slot_;
    }

    /// Ends the job with the exception that is being handled.
    [[gnu::cold, gnu::noinline]] void fail(const stage& culprit) {
        failed = true;
        job_->fail({culprit.component, culprit.task_index});
    }

private:
    static constexpr duration time_slice = std::chrono::microseconds{500};
    /// A fast task that turns slow keeps its quantum once, so that is short where a sibling would wait for it.
    static constexpr std::size_t short_quantum = 128;
    static constexpr std::size_t long_quantum = 4096;

    struct more_input : std::suspend_always, context_awaitable {
        task_core* task;
        void await_suspend(std::coroutine_handle<> /*self*/) const { task->suspend(reason::input); }
    };

    task<> live() {
        for (std::size_t i = stages.size(); i > 0; --i) call(*stages[i - 1], &stage::open);
        stage& first = *stages[0];
        try {
            std::optional<task<>> body = job_->aborting() ? std::nullopt : first.run();
            if (body) {
                co_await *body;
                if (!is_spout_ && !saw_end_) throw std::logic_error("the bolt's run returned before its input ended");
            } else {
                while (!input.ended()) {
                    co_await more_input{{}, {}, this};
                    if (!input.ended()) first.execute();
                }
            }
        } catch (...) {
            fail(first);
        }
        for (stage* const part : stages) {
            if (part != &first || is_spout_) call(*part, &stage::flush);
            call(*part, &stage::close);
            end_streams(*part);
        }
    }

    /// Calls a hook, unless the job is aborting.
    [[gnu::noinline]] void call(stage& part, void (stage::*hook)()) {
        try {
            if (!job_->aborting()) (part.*hook)();
        } catch (...) {
            fail(part);
        }
    }

    void end_streams(stage& part) {
        if (job_->aborting()) return;
        for (const auto channels : part.outputs) {
            for (channel& to : channels) to.send(mark::end_of_stream);
        }
    }

    outcome run_quantum(shift& shift) {
        do {
            may_go_on = !(is_spout_ ? job_->stopping() : job_->aborting());
            if (!may_go_on) calls.interrupt(); // So that every `ready` asks.
            const bool resumable = can_resume(shift);
            if (job_->aborting()) return abandon();
            if (!resumable) return outcome::waiting;
            const bool returned = stack_.resume();
            input.settle();
            if (returned) return finish();
        } while (awaits_ == reason::input && !calls.exhausted());
        return outcome::runnable;
    }

    bool can_resume(shift& shift) {
        if (!may_go_on) return true;
        if (awaits_ == reason::time) {
            if (clock::now() < deadline_) return false;
            awaits_ = reason::room;
        }
        if (!output_.clear()) return false;
        if (awaits_ == reason::wake) return slot()->consume();
        if (awaits_ != reason::input || input.advance(shift.to_audit)) return true;
        if (input.ended() && !std::exchange(flushed_, true)) call(*stages[0], &stage::flush);
        return input.ended();
    }

    /// A coroutine that asked whether to go on is told no, once. One that asked for input is never resumed, so it
    /// cannot mistake an abort for the end of its input.
    outcome abandon() {
        may_go_on = false;
        calls.interrupt();
        if (awaits_ != reason::start && awaits_ != reason::input) stack_.resume();
        return finish();
    }

    outcome finish() {
        life_.reset();
        scratch_keeper_.clear();
        input.settle();
        if (slot_) slot_->detach();
        return outcome::finished;
    }

    control* job_;
    bool is_spout_;
    bool flushed_ = false;
    bool saw_end_ = false;
    reason awaits_ = reason::start;
    instant deadline_;
    instant alarm_ = never;
    void* scratch_ = nullptr;
    owner scratch_keeper_;
    outbox output_;
    call_stack stack_;
    std::optional<task<>> life_;
    std::shared_ptr<wake_slot> slot_;
};

} // namespace sleet::detail
