#pragma once

#include <chrono>
#include <cstdint>

namespace sleet {

/// A watermark's time, counted from the epoch of the tuples' own clock.
using timestamp = std::chrono::nanoseconds;

/// A time point or a duration as a watermark. Beyond 292 years either way it is the nearest that there is.
template <class Rep, class Period>
constexpr timestamp to_timestamp(std::chrono::duration<Rep, Period> time) {
    using whole = std::chrono::duration<timestamp::rep, Period>;
    if constexpr (std::ratio_greater_v<Period, std::nano>) {
        if (time > std::chrono::duration_cast<whole>(timestamp::max())) return timestamp::max();
        if (time < std::chrono::duration_cast<whole>(timestamp::min())) return timestamp::min();
    }
    return std::chrono::floor<timestamp>(time);
}

template <class Clock, class Duration>
constexpr timestamp to_timestamp(std::chrono::time_point<Clock, Duration> time) {
    return to_timestamp(time.time_since_epoch());
}

namespace detail {

/// Later than any tick of any clock.
inline constexpr std::int64_t no_time = INT64_MAX;

/// How far a sender has got in event time.
struct progress {
    timestamp time = timestamp::min();
    bool idle = false; ///< Whether its receivers should go on without it.

    bool operator==(const progress&) const = default;
};

} // namespace detail

} // namespace sleet
