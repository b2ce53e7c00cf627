#pragma once

#include <sleet/support/list.hpp>
#include <sleet/channel/runnable.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/support/clock.hpp>

#include <algorithm>
#include <cstddef>

namespace sleet::detail {

/// Gives some of one component's tasks their turns, one at a time. A thread drives it with `step` and `rest`.
class executor {
public:
    void adopt(task_core& task) {
        task.set_home(shared_);
        ++residents_;
    }

    [[nodiscard]] bool has_tasks() const { return residents_ > 0; }

    /// Gives one turn to each task that wants one. Returns true if some task still has work in hand.
    bool step() {
        shift_.now = clock::now();
        shift_.alone = residents_ == 1;
        wake_sleepers();
        audit();
        queue<runnable> round;
        shared_.woken.collect(round);
        while (runnable* const unfinished = unfinished_.pop()) round.push(*unfinished);
        while (runnable* const next = round.pop()) give_turn(static_cast<task_core&>(*next));
        return !unfinished_.empty();
    }

    /// Sleeps until there may be work.
    ///
    /// While tuples come faster than a thread can be woken for each, it naps instead and lets them gather. The nap
    /// is cut short as soon as a sender has half filled a channel or has nothing more to send.
    void rest() {
        shared_.pay();
        const bool streaming = shift_.received > 1 && shift_.now - rested_ < wake_cost * shift_.received;
        const instant due = sleepers_.empty() ? never : sleepers_[0].due;
        const instant nap_end = std::min(due, woke_ + nap_period);
        const bool auditing = !aging_.empty() || !shift_.to_audit.empty();
        rested_ = shift_.now;
        shift_.received = 0;
        if (!streaming) shared_.bell.wait(doorbell::work, auditing ? std::min(due, shift_.now + audit_latest) : due);
        else if (shift_.now < nap_end) shared_.bell.wait(doorbell::urgent, nap_end);
        else shared_.bell.forget();
        woke_ = clock::now();
    }

private:
    static constexpr duration wake_cost = std::chrono::microseconds{10};
    static constexpr duration nap_period = std::chrono::microseconds{250};
    static constexpr duration audit_earliest = std::chrono::microseconds{100};
    static constexpr duration audit_latest = std::chrono::milliseconds{1};

    struct sleeper {
        instant due;
        task_core* task;
        bool operator<(const sleeper& other) const { return due > other.due; }
    };

    void give_turn(task_core& task) {
        task.begin_turn();
        switch (task.turn(shift_)) {
        case task_core::outcome::runnable: unfinished_.push(task); break;
        case task_core::outcome::finished: --residents_; break;
        case task_core::outcome::waiting:
            if (const instant due = task.take_alarm(); due != never) {
                sleepers_.push_back({due, &task});
                std::push_heap(sleepers_.begin(), sleepers_.end());
            }
            task.park();
        }
    }

    void wake_sleepers() {
        while (!sleepers_.empty() && sleepers_[0].due <= shift_.now) {
            std::pop_heap(sleepers_.begin(), sleepers_.end());
            sleepers_.back().task->wake();
            sleepers_.pop_back();
        }
    }

    /// Looks again at each tripwire, at least `audit_earliest` after it was set. See channel.hpp for why.
    void audit() {
        if (shift_.now - aging_since_ < audit_earliest) return;
        for (channel* const suspect : aging_) suspect->audit();
        aging_.clear();
        aging_.swap(shift_.to_audit);
        aging_since_ = shift_.now;
    }

    run_queue shared_;
    shift shift_;
    std::size_t residents_ = 0;
    queue<runnable> unfinished_;
    list<sleeper> sleepers_; ///< A heap, the earliest on top.
    list<channel*> aging_;
    instant aging_since_;
    instant rested_;
    instant woke_;
};

} // namespace sleet::detail
