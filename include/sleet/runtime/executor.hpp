#pragma once

#include <sleet/channel/runnable.hpp>
#include <sleet/runtime/control.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/support/list.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace sleet::detail {

/// Gives some of one component's tasks their turns, one at a time. A thread drives it with `step` and `rest`, and a
/// simulation with `step` alone.
class executor {
public:
    explicit executor(const control& job) : job_(&job) {}

    /// Counts a task as this executor's, so that it keeps going until the task has come and gone. Any thread.
    void expect_task() { ++residents_; }

    /// Takes back an `expect_task`. Any thread.
    void forget_task() {
        --residents_;
        shared_.bell.ring(doorbell::work | doorbell::urgent);
    }

    /// Takes over an expected task, from the thread that holds it.
    void adopt(task_core& task) {
        task.move_to(shared_);
        task.begin_turn();
        shared_.woken.post(task);
        shared_.bell.ring(doorbell::work | doorbell::urgent);
    }

    [[nodiscard]] bool has_tasks() const { return residents_ > 0; }

    /// When `step` will next have something to do, if nothing wakes a task before then.
    [[nodiscard]] instant due() const {
        if (!unfinished_.empty() || !shared_.woken.empty()) return {};
        return next_alarm();
    }

    /// Gives one turn to each task that wants one. Returns true if some task still has work in hand.
    bool step() {
        shift_.now = job_->now();
        prune_alarms();
        ring_alarms();
        audit();
        queue<runnable> round;
        shared_.woken.collect(round);
        while (runnable* const unfinished = unfinished_.pop()) round.push(*unfinished);
        while (runnable* const next = round.pop()) {
            give_turn(static_cast<task_core&>(*next));
            ring_alarms();
        }
        return !unfinished_.empty();
    }

    /// Sleeps until there may be work.
    ///
    /// While tuples come faster than a thread can be woken for each, it naps instead and lets them gather. The nap
    /// is cut short as soon as a sender has half filled a channel or has nothing more to send.
    void rest() {
        shared_.pay();
        const duration asked = shared_.asked_nap.exchange({}, std::memory_order_relaxed);
        const bool streaming =
            asked > duration{} || (shift_.received > 1 && shift_.now - rested_ < wake_cost::least * shift_.received);
        const instant alarm = next_alarm();
        const instant nap_end = std::min(alarm, woke_ + nap_period(asked));
        const bool auditing = !aging_.empty() || !shift_.to_audit.empty();
        rested_ = shift_.now;
        shift_.received = 0;
        if (!streaming)
            shared_.bell.wait(doorbell::work, auditing ? std::min(alarm, shift_.now + audit_latest) : alarm);
        else if (shift_.now < nap_end) shared_.bell.wait(doorbell::urgent, nap_end);
        else shared_.bell.forget();
        woke_ = job_->now();
    }

    /// Watches for work without sleeping. False if `patience` has passed with none.
    bool spin(duration patience) {
        shared_.pay();
        const instant alarm = next_alarm();
        const instant began = shift_.now;
        for (; !shared_.bell.is_rung(doorbell::work) && shift_.now < alarm; shift_.now = job_->now()) {
            if (shift_.now - began >= patience) return false;
            audit();
        }
        shared_.bell.forget();
        return true;
    }

    /// Call this once it has no tasks. It cannot audit for those that have moved, so it has them look for themselves.
    void leave() {
        for (list<channel*>* const unaudited : {&aging_, &shift_.to_audit}) {
            for (channel* const suspect : *unaudited) suspect->announce();
            unaudited->clear();
        }
        alarms_.clear();
        shared_.pay();
    }

private:
    static constexpr duration audit_earliest = std::chrono::microseconds{100};
    static constexpr duration audit_latest = std::chrono::milliseconds{1};

    struct alarm_entry {
        instant due;
        task_core* task = nullptr;

        /// Ties are broken, so that a simulation does not depend on the standard library's heap.
        bool operator<(const alarm_entry& other) const {
            return due != other.due ? due > other.due : task->index > other.task->index;
        }
    };

    [[nodiscard]] instant next_alarm() const { return alarms_.empty() ? never : alarms_[0].due; }

    /// Longer for many tasks, or each would get a turn for a single tuple.
    [[nodiscard]] duration nap_period(duration asked) const {
        using std::chrono::microseconds;
        return std::clamp<duration>(std::max<duration>(microseconds{2 * residents_}, asked), microseconds{250},
                                    microseconds{10'000});
    }

    void give_turn(task_core& task) {
        task.begin_turn();
        if (steward* const asker = task.summoned.take(); asker != nullptr && asker->attend(task)) return;
        shift_.alone = residents_ == 1;
        const instant began = shift_.now;
        const task_core::outcome outcome = task.turn(shift_);
        if (outcome == task_core::outcome::finished) {
            if (steward* const asker = task.summoned.take_last()) asker->release(task);
            --residents_;
            return;
        }
        set_alarm(task, began);
        if (outcome == task_core::outcome::runnable) unfinished_.push(task);
        else task.park();
    }

    [[gnu::noinline]] void set_alarm(task_core& task, instant seen) {
        if (const instant due = task.take_alarm(seen); due != never) {
            alarms_.push_back({due, &task});
            std::push_heap(alarms_.begin(), alarms_.end());
        }
    }

    /// Removes the earliest alarm. Returns its task, unless that has moved or set an earlier alarm since.
    [[gnu::noinline]] task_core* pop_alarm() {
        const auto [due, task] = alarms_[0];
        std::pop_heap(alarms_.begin(), alarms_.end());
        alarms_.pop_back();
        return &task->home() == &shared_ && task->drop_alarm(due) ? task : nullptr;
    }

    [[gnu::noinline]] void ring_alarms() {
        while (next_alarm() <= shift_.now) {
            if (task_core* const task = pop_alarm()) {
                task->ring_alarm(shift_);
                set_alarm(*task, shift_.now);
            }
        }
    }

    /// Superseded alarms would otherwise pile up until they are due.
    void prune_alarms() {
        if (alarms_.size() < 4 * residents_ + 64) return;
        list<task_core*> live;
        while (!alarms_.empty()) {
            if (task_core* const task = pop_alarm()) live.push_back(task);
        }
        for (task_core* const task : live) set_alarm(*task, {});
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
    const control* job_;
    shift shift_;
    std::atomic<std::size_t> residents_{0}; ///< Sequentially consistent: it changes only as tasks move or end.
    queue<runnable> unfinished_;
    list<alarm_entry> alarms_; ///< A heap, the earliest on top.
    list<channel*> aging_;
    instant aging_since_;
    instant rested_;
    instant woke_;
};

} // namespace sleet::detail
