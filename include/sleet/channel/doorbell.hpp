#pragma once

#include <sleet/channel/wake_budget.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/system/thread.hpp>

#include <atomic>

namespace sleet::detail {

/// Where one thread sleeps until others ring. A ring is remembered until the next `wait` returns, and costs a system
/// call only if it is the one that ends a sleep.
///
/// No ring is lost: both sides change `state_` by read-modify-write, so whichever comes second sees the other. If
/// that is the ringer, it wakes the sleeper, who cannot fall asleep once `state_` has changed.
class doorbell {
public:
    static constexpr unsigned work = 1;   ///< There is something to do.
    static constexpr unsigned urgent = 2; ///< It should not wait for more to gather.

    static inline constinit thread_local wake_cost cost; ///< Of the sleeps that this thread ends.

    /// Returns the signals that were already rung. Release: pairs with the acquire in `wait`.
    [[gnu::noinline]] unsigned ring(unsigned signals) {
        const unsigned before = state_.fetch_or(signals, std::memory_order_release);
        const unsigned wanted = before >> wanted_shift;
        if ((signals & wanted) != 0 && (before & wanted) == 0) {
            const instant began = clock::now();
            system::wake_sleeper(state_);
            // A sleeper that takes this core holds the call up with its work, which is no part of the cost.
            const instant woke = woke_at_.load(std::memory_order_relaxed);
            cost.observe((woke > began ? woke : clock::now()) - began);
        }
        return before & (work | urgent);
    }

    /// A hint only, so relaxed.
    [[nodiscard]] bool is_rung(unsigned signal) const { return (state_.load(std::memory_order_relaxed) & signal) != 0; }

    /// Sleeps until `signal` or the deadline, then forgets every signal.
    [[gnu::noinline]] void wait(unsigned signal, instant deadline) {
        const unsigned wanted = signal << wanted_shift;
        for (;;) {
            const unsigned seen = state_.fetch_or(wanted, std::memory_order_relaxed) | wanted;
            if ((seen & signal) != 0 || !system::sleep_while(state_, seen, deadline)) break;
            woke_at_.store(clock::now(), std::memory_order_relaxed);
        }
        forget();
    }

    /// The caller must look for work afterwards. Acquire: it then sees what each forgotten ringer did.
    void forget() { state_.exchange(0, std::memory_order_acquire); }

private:
    static constexpr unsigned wanted_shift = 2;

    std::atomic<unsigned> state_{0};
    std::atomic<instant> woke_at_; ///< A hint only, so relaxed.
};

} // namespace sleet::detail
