// How any thread gets a task a turn on its executor.
#pragma once

#include <sleet/channel/doorbell.hpp>
#include <sleet/channel/mailbox.hpp>
#include <sleet/channel/wake_budget.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/support/list.hpp>
#include <sleet/system/thread.hpp>

#include <atomic>

namespace sleet::detail {

class runnable;

/// The side of an executor that other threads touch. It lives as long as the job.
struct alignas(system::cache_line) run_queue {
    mailbox<runnable> woken;
    doorbell bell;
    std::atomic<duration> asked_nap{}; ///< A hint only, so relaxed.

    /// Notes that this executor gave `other` work, which may be left to gather while this one is busy.
    ///
    /// If it feeds so many that waking them takes most of its time, none sees a fast stream, and each would go on
    /// sleeping after every tuple. So it asks them to nap.
    void owe(run_queue& other) {
        if (owed_.size() > 2) {
            const duration cost = doorbell::cost.value();
            swamped_ = budget_.charge(clock::now(), cost);
            if (swamped_) other.asked_nap.store(4 * cost * static_cast<int>(owed_.size()), std::memory_order_relaxed);
        }
        for (const run_queue* const known : owed_) {
            if (known == &other) return;
        }
        owed_.push_back(&other);
    }

    /// Called before this executor sleeps: no more will gather, so the others should start now.
    void pay() {
        for (run_queue* other : owed_) {
            if (other->bell.is_rung(doorbell::work)) other->bell.ring(doorbell::urgent);
        }
        owed_.clear();
        swamped_ = false;
    }

    [[nodiscard]] bool is_swamped() const { return swamped_; }

private:
    // Used by the executor's own thread alone.
    alignas(system::cache_line) list<run_queue*> owed_;
    wake_budget budget_;
    bool swamped_ = false;
};

/// A task as its wakers see it. A wake is followed by at least one whole turn, and a needless one does no harm.
///
/// Only the waker that finds it `parked` queues it, so it is never in two places. Every change of `state_` is an
/// acquire-release read-modify-write: a turn sees what its wakers did, and a waker sees `home_` as the last turn
/// left it.
class runnable {
public:
    runnable* link = nullptr;

    /// Returns true if this was the first work for the executor since it last woke.
    [[gnu::noinline]] bool wake(unsigned signals = doorbell::work | doorbell::urgent) {
        if (state_.exchange(state::woken, std::memory_order_acq_rel) != state::parked) return false;
        run_queue& queue = home();
        queue.woken.post(*this);
        return (queue.bell.ring(signals) & doorbell::work) == 0;
    }

    /// Ends the executor's nap, or its wait inside a call of this task.
    void hurry() const { home().bell.ring(doorbell::urgent); }

    /// Acquire, and release to set: an executor that finds the task at home sees it as the one before left it.
    [[nodiscard]] run_queue& home() const { return *home_.load(std::memory_order_acquire); }

    // The rest is for the executor that holds the task.

    void set_home(run_queue& queue) { home_.store(&queue, std::memory_order_release); }

    void begin_turn() { state_.exchange(state::running, std::memory_order_acq_rel); }

    /// Gives the task up until its next wake, which may have come during the turn.
    void park() {
        if (state_.exchange(state::parked, std::memory_order_acq_rel) == state::woken) wake(doorbell::work);
    }

private:
    enum class state : unsigned char { parked, running, woken };

    std::atomic<state> state_{state::parked};
    std::atomic<run_queue*> home_{nullptr};
};

} // namespace sleet::detail
