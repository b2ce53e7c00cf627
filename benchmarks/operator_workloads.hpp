// The input of the operators' workloads, and their contestants. Each runs on one core and returns a checksum.
#pragma once

#include "seed.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>

namespace bench {

struct Event {
    std::uint64_t key;
    std::chrono::nanoseconds time;
    std::uint64_t value;
};

inline constexpr std::int64_t millisecond = 1'000'000;
inline constexpr std::int64_t second = 1000 * millisecond;
inline constexpr std::int64_t lag = 10 * millisecond;

/// Uniform keys, and times that stray back by up to `lag`. A second has 1,000 events, or one for each key if that is
/// more.
struct Events {
    std::size_t count;
    std::uint64_t keys;
    std::int64_t step = second / static_cast<std::int64_t>(keys < 1000 ? 1000 : keys);
    std::uint64_t salt = seed_for(1);

    [[gnu::always_inline]] Event operator()(std::size_t index) const {
        std::uint64_t bits = (index + salt) * 0x9e3779b97f4a7c15U;
        bits = (bits ^ bits >> 29U) * 0xbf58476d1ce4e5b9U;
        const auto stray = static_cast<std::int64_t>((bits >> 16U & 0xFFFFU) * lag >> 16U);
        return {((bits >> 32U) * keys >> 32U) * 7919,
                std::chrono::nanoseconds{lag + static_cast<std::int64_t>(index) * step - stray}, index & 1023U};
    }
};

/// Not linear, so it shows a result that was split or misplaced.
inline std::uint64_t digest(std::uint64_t key, std::int64_t time, std::uint64_t value) {
    const std::uint64_t bits = (key + static_cast<std::uint64_t>(time) * 31 + value) * 0x9e3779b97f4a7c15U;
    return bits ^ bits >> 29U;
}

struct operator_contestant {
    const char* name;
    std::uint64_t (*run)(Events);
};

/// The same operators in the same order.
std::span<const operator_contestant> operators_with_sleet();
std::span<const operator_contestant> operators_by_hand();

} // namespace bench
