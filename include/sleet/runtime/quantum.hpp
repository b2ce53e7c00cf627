#pragma once

#include <sleet/support/clock.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace sleet::detail {

/// How many calls into a component may pass before its task looks up: at the clock, at back pressure, at a request
/// to stop. It is the only thing that the path of a tuple tests, and is sized to last about `target`.
class quantum {
public:
    static constexpr duration target = std::chrono::microseconds{100};
    /// A quantum of this size ends only by an interrupt, and saves the counting.
    static constexpr std::size_t unlimited = static_cast<std::size_t>(-1);

    /// Counts one call, and says whether there may be another.
    [[gnu::always_inline]] bool spend() {
        const std::size_t most = allowed();
        if (most == unlimited) [[likely]]
            return true;
        return ++used_ < most;
    }

    void spend(std::size_t calls) { used_ += calls; }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t used() const { return used_; }
    [[nodiscard]] std::size_t left() const { return size_ - std::min(used_, size_); }
    [[nodiscard]] bool interrupted() const { return allowed() == 0; }
    [[nodiscard]] bool exhausted() const { return used_ >= allowed(); }

    /// Ends the quantum early, from any thread. This and `begin` are acquire-release exchanges, so if `begin` undoes
    /// an interrupt, the task sees the reason for it.
    void interrupt() { allowed_.exchange(0, std::memory_order_acq_rel); }

    /// The size that fits the calls so far.
    [[nodiscard]] std::size_t fitting() const { return fitting_; }

    /// The same with no cap, for tuples that are all one call.
    [[nodiscard]] std::size_t affordable() const { return affordable_; }

    void begin(std::size_t size) {
        used_ = 0;
        size_ = size;
        allowed_.exchange(size, std::memory_order_acq_rel);
    }

    /// Sizes the next quantum from this one. It grows slowly, since a few fast calls prove little.
    void end(duration elapsed, std::size_t most) {
        if (used_ == 0) return;
        const auto fit = static_cast<std::size_t>(target * used_ / std::max(elapsed, duration{1}));
        affordable_ = std::clamp<std::size_t>(fit, 1, std::max(affordable_, 4 * used_));
        fitting_ = std::min(affordable_, most);
    }

private:
    /// Relaxed: an interrupt need only be seen soon.
    [[nodiscard, gnu::always_inline]] std::size_t allowed() const { return allowed_.load(std::memory_order_relaxed); }

    std::size_t used_ = 0;
    std::atomic<std::size_t> allowed_{0};
    std::size_t size_ = 1;
    std::size_t fitting_ = 1;
    std::size_t affordable_ = 1;
};

} // namespace sleet::detail
