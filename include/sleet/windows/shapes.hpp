// The shapes of windows. Each interval is [start, end).
#pragma once

#include <sleet/state/clocks.hpp>

#include <chrono>
#include <concepts>
#include <cstdint>

namespace sleet {

/// A length of time, such as `90s`, or a number of tuples.
struct extent {
    std::int64_t amount = 0;
    bool is_count = false;

    constexpr extent(std::integral auto tuples) : amount(static_cast<std::int64_t>(tuples)), is_count(true) {}
    template <class Rep, class Period>
    constexpr extent(std::chrono::duration<Rep, Period> span) : amount(period{span}.nanoseconds) {}
};

/// Windows of `Size`, one for each `Slide`. In time they start at multiples of `Slide` from the epoch, plus `Offset`.
/// By count, each `Slide`-th tuple of a key ends a window of the last `Size`.
template <extent Size, extent Slide, period Offset = period{}>
struct sliding {
    static_assert(Size.is_count == Slide.is_count && (!Size.is_count || Offset.nanoseconds == 0),
                  "sleet: a window mixes a count with a duration; use one kind for its size, slide and offset");
    static_assert(Slide.amount > 0 && Slide.amount <= Size.amount,
                  "sleet: a window's slide must be positive and at most its size, or some tuples would be in none");

    static constexpr bool is_count = Size.is_count;
    static constexpr bool merges = Size.amount != Slide.amount;
    static constexpr std::int64_t size = Size.amount;
    static constexpr std::int64_t slide = Slide.amount;
    static constexpr std::int64_t offset = Offset.nanoseconds;
};

/// Windows that neither overlap nor leave gaps.
template <extent Size, period Offset = period{}>
using tumbling = sliding<Size, Size, Offset>;

/// A window for each run of a key's tuples that are less than `Gap` apart. It ends `Gap` after the last.
template <period Gap>
struct session {
    static_assert(Gap.nanoseconds > 0, "sleet: a session's gap must be positive");

    static constexpr bool is_count = false;
    static constexpr bool merges = true;
};

} // namespace sleet
