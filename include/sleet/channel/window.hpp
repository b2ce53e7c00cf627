#pragma once

#include <sleet/channel/block.hpp>
#include <sleet/support/clock.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace sleet::detail {

/// What bounds the window of each channel of one subscription.
struct window_limits {
    static constexpr std::size_t least = 4;

    /// A channel holds what its receiver takes in this time, which bounds latency and the time that `stop` needs.
    /// That includes waiting for a core.
    duration drain_time = std::chrono::milliseconds{24};
    /// It holds no more than its sender makes in this time, which bounds memory whatever the tuples own on the heap.
    duration fill_time = std::chrono::milliseconds{4};
    bool owns_nothing = false; ///< Then `most` bounds memory, and `fill_time` only how long one call may overfill it.
    std::size_t most = least;
    /// The flow is measured at least this often, in tuples. Those that own memory may turn large all at once.
    std::size_t stride = 128;

    window_limits() = default;

    window_limits(const slot_type& slot, std::size_t channels) : owns_nothing(slot.owns_nothing) {
        constexpr std::size_t channel_bytes = std::size_t{2} << 20U;
        constexpr std::size_t edge_bytes = std::size_t{32} << 20U;
        most = std::max(least, std::bit_floor(std::min(channel_bytes, edge_bytes / channels) / slot.size));
        if (slot.owns_nothing) stride = most;
        // Thousands of channels share the flow, and each would be left too few tuples to make a batch.
        const auto breadth = static_cast<int>(std::clamp<std::size_t>(channels / 512, 1, 16));
        drain_time *= breadth;
        fill_time *= slot.owns_nothing ? breadth : std::min(breadth, 4);
    }
};

/// How many tuples a channel may hold before its sender is held back, sized in time from the measured flow.
class window {
public:
    [[nodiscard]] std::size_t size() const { return size_; }

    /// `taken` and `held` are running totals: tuples that the receiver took, and time that the sender was held back.
    void observe(std::uint64_t taken, duration held, instant now, const window_limits& limits) {
        const duration elapsed = now - since_;
        if (taken - taken_ < size_ && elapsed < 2 * limits.drain_time) return;
        const auto passed = static_cast<double>(taken - taken_);
        const auto in = [&](duration horizon, duration spent) {
            return passed * static_cast<double>(horizon.count()) / std::max(1.0, static_cast<double>(spent.count()));
        };
        double timed = in(limits.drain_time, elapsed);
        if (!limits.owns_nothing) timed = std::min(timed, in(limits.fill_time, elapsed - (held - held_)));
        const double wanted = std::min(timed, static_cast<double>(std::min(limits.most, 4 * size_)));
        size_ = std::max(window_limits::least, std::bit_floor(static_cast<std::size_t>(wanted)));
        taken_ = taken;
        held_ = held;
        since_ = now;
    }

private:
    std::size_t size_ = window_limits::least;
    std::uint64_t taken_ = 0;
    duration held_{};
    instant since_;
};

} // namespace sleet::detail
