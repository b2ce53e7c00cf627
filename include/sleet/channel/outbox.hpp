#pragma once

#include <sleet/channel/channel.hpp>
#include <sleet/channel/window.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/support/list.hpp>

#include <cstddef>
#include <cstdint>

namespace sleet::detail {

/// Back pressure on one task: which of its outgoing channels are full, and for how long they have held it.
class outbox {
public:
    enum class pressure : unsigned char {
        low,   ///< Go on.
        high,  ///< Go on, but suspend after this call into the component.
        severe ///< This one call has emitted too much: wait here until `clear`.
    };

    /// Judges a channel whose sender has reached its limit. That happens at most twice a window, or once a block.
    pressure gauge(channel& to, instant now) {
        const window_limits& limits = to.kind().limits;
        const std::uint64_t taken = to.taken();
        const std::uint64_t backlog = to.sent() - taken;
        to.flow.observe(taken, held_, now, limits);

        const std::size_t size = to.flow.size();
        const channel_kind::overshoot allows = to.kind().allows;
        if (2 * backlog >= size) to.hurry_receiver();
        if (backlog < size || allows == channel_kind::overshoot::unbounded) return pressure::low;
        ++congestions_;
        if (congested_.empty()) overshooting_since_ = now;
        if (!to.congested) congested_.push_back(&to);
        to.congested = true;
        // The time limit is for tuples that own much memory, which are slow to make.
        const bool overdue = backlog >= size + free_overshoot && (allows == channel_kind::overshoot::little ||
                                                                  now - overshooting_since_ > limits.fill_time);
        return overdue || backlog >= 2 * limits.most ? pressure::severe : pressure::high;
    }

    /// How often the pressure has not been low.
    [[nodiscard]] std::size_t congestions() const { return congestions_; }

    /// One of the channels that hold the task back, or null.
    [[nodiscard]] const channel* blocker() const { return congested_.empty() ? nullptr : congested_.back(); }

    /// Whether every full channel has drained. If not, the task is woken when it should ask again.
    [[gnu::noinline]] bool clear(instant now) {
        while (!congested_.empty() && congested_.back()->has_drained()) {
            congested_.back()->congested = false;
            congested_.pop_back();
        }
        if (held_since_ != never) held_ += now - held_since_;
        held_since_ = congested_.empty() ? never : now;
        return congested_.empty();
    }

private:
    static constexpr std::size_t free_overshoot = 32;

    list<channel*> congested_;
    std::size_t congestions_ = 0;
    instant overshooting_since_;
    instant held_since_ = never;
    duration held_{};
};

} // namespace sleet::detail
