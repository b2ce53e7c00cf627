#pragma once

#include <sleet/coroutine/task.hpp>

#include <iterator>
#include <ranges>
#include <type_traits>

namespace sleet {

/// A spout of a range's elements, which are dealt round its tasks. The first task takes all of a range that can be
/// read only once.
///
/// Each task has its own copy of the range, and moves the elements out of a container. To share one, make `Range` a
/// view such as `std::span`, or a reference. Shared elements are copied, unless they can only be moved.
template <std::ranges::input_range Range>
struct from_range {
    using output = std::ranges::range_value_t<Range>;
    Range range;

    task<> run(auto& ctx) {
        constexpr bool shares = std::ranges::forward_range<Range>;
        if (!shares && ctx.task_index() > 0) co_return;
        using distance = std::ranges::range_difference_t<Range>;
        const auto step = static_cast<distance>(shares ? ctx.task_count() : 1);
        const auto end = std::ranges::end(range);
        auto next = std::ranges::begin(range);
        std::ranges::advance(next, static_cast<distance>(ctx.task_index()), end);
        for (; next != end; std::ranges::advance(next, step, end)) {
            const bool go_on = co_await ctx.ready();
            if (!go_on) break;
            if constexpr (moves) ctx.emit(std::ranges::iter_move(next));
            else ctx.emit(*next);
        }
    }

private:
    static constexpr bool moves =
        !(std::is_reference_v<Range> || std::ranges::view<Range>) || !std::is_copy_constructible_v<output>;
};

} // namespace sleet
