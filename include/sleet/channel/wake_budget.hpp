// Tells when a sender spends most of its time on waking its receivers.
#pragma once

#include <sleet/support/clock.hpp>

#include <algorithm>
#include <chrono>

namespace sleet::detail {

/// What a sleep and its end cost both threads. It is measured, since some hosts make system calls ten times as dear.
class wake_cost {
public:
    static constexpr duration least = std::chrono::microseconds{10};
    static constexpr duration most = std::chrono::microseconds{200};

    [[nodiscard]] duration value() const { return value_; }

    /// `call` is the waker's system call. The sleeper makes two, since it wakes again to audit. This steps towards the
    /// median, so an occasional stall skews nothing.
    void observe(duration call) { value_ = std::clamp(value_ + value_ / (3 * call > value_ ? 16 : -16), least, most); }

private:
    duration value_ = least;
};

/// A leaky bucket of wake-ups, which overflows once they have taken over half of the time for a hundred or so.
class wake_budget {
public:
    /// Returns whether it is overdrawn.
    bool charge(instant now, duration cost) {
        const duration credit = 100 * cost;
        paid_off_at_ = std::clamp(paid_off_at_, now, now + 2 * credit) + 2 * cost;
        return paid_off_at_ > now + credit;
    }

private:
    instant paid_off_at_;
};

} // namespace sleet::detail
