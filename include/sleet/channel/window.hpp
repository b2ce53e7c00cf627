#pragma once

#include <sleet/support/clock.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace sleet::detail {

/// How many tuples a channel may hold before its sender is held back, sized in time from the measured flow.
///
/// A channel holds what its receiver takes in `drain_time`, which bounds latency and the time that `stop` needs. It
/// also holds no more than its sender makes in `fill_time`, which bounds memory whatever the tuples own on the heap.
/// The first is the longer because it includes waiting for a core.
class window {
public:
    static constexpr std::size_t min_size = 4;
    static constexpr duration fill_time = std::chrono::milliseconds{4};
    static constexpr duration drain_time = std::chrono::milliseconds{24};

    /// The hard cap for one of the `channels` that make up an edge.
    static constexpr std::size_t cap(std::size_t slot_size, std::size_t channels) {
        constexpr std::size_t channel_bytes = std::size_t{2} << 20U;
        constexpr std::size_t edge_bytes = std::size_t{32} << 20U;
        return std::max(min_size, std::bit_floor(std::min(channel_bytes, edge_bytes / channels) / slot_size));
    }

    [[nodiscard]] std::size_t size() const { return size_; }

    /// `taken` and `held` are running totals: tuples that the receiver took, and time that the sender was held back.
    void observe(std::uint64_t taken, duration held, instant now, std::size_t cap) {
        const duration elapsed = now - since_;
        if (taken - taken_ < size_ && elapsed < 2 * drain_time) return;
        const auto passed = static_cast<double>(taken - taken_);
        const auto in = [&](duration horizon, duration spent) {
            return passed * static_cast<double>(horizon.count()) / std::max(1.0, static_cast<double>(spent.count()));
        };
        const auto most = static_cast<double>(std::min(cap, 4 * size_));
        const double wanted = std::min({most, in(drain_time, elapsed), in(fill_time, elapsed - (held - held_))});
        size_ = std::max(min_size, std::bit_floor(static_cast<std::size_t>(wanted)));
        taken_ = taken;
        held_ = held;
        since_ = now;
    }

private:
    std::size_t size_ = min_size;
    std::uint64_t taken_ = 0;
    duration held_{};
    instant since_;
};

} // namespace sleet::detail
