#pragma once

#include <chrono>

namespace sleet::detail {

using clock = std::chrono::steady_clock;
using instant = clock::time_point;
using duration = clock::duration;

inline constexpr instant never = instant::max();

/// `span` rounded up to the clock's unit, and kept between zero and a century so that sums cannot overflow.
template <class Rep, class Period>
constexpr duration bounded(std::chrono::duration<Rep, Period> span) {
    constexpr std::chrono::hours century{24 * 365 * 100};
    if (std::chrono::duration<double>{span} >= century) return century;
    return span > span.zero() ? std::chrono::ceil<duration>(span) : duration::zero();
}

} // namespace sleet::detail
