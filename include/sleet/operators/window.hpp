#pragma once

#include <sleet/operators/wrapping.hpp>
#include <sleet/state/aggregates.hpp>
#include <sleet/windows/by_clock.hpp>
#include <sleet/windows/by_count.hpp>
#include <sleet/windows/shapes.hpp>

#include <type_traits>
#include <utility>

namespace sleet {

/// What one key's window came to. A bound beyond the limits of `Time` is the nearest that it can hold.
template <class Key, class Time, class Value>
struct windowed {
    Key key;
    Time start;
    Time end;
    Value value;

    bool operator==(const windowed&) const = default;
};

namespace detail {

template <class Aggregate, class Key, class Clock>
struct window_results {
    using output = windowed<typename Key::type, typename Clock::time, result_type<Aggregate>>;

    static void emit(const auto& key, auto start, auto end, Aggregate&& whole, auto& ctx) {
        ctx.emit(output{key, start, end, result_of(std::move(whole))});
    }
};

template <class Shape, class Aggregate, class Key, class Clock>
class time_window
    : public clock_windows<Shape, Clock, typename Key::type, Aggregate, window_results<Aggregate, Key, Clock>> {
public:
    using result = typename window_results<Aggregate, Key, Clock>::output;
    using output = typename output_by<Clock, window_results<Aggregate, Key, Clock>>::type;

    void open(auto& ctx) {
        require_grouped_by<Key>(ctx);
        this->clock_.open(ctx);
    }

    template <class Tuple, class Context>
    [[gnu::always_inline]] void execute(Tuple&& input, Context& ctx) {
        const auto change = [&](Aggregate& whole) { add_to<Context>(whole, input); };
        [[maybe_unused]] const bool in_time = this->add(Key::of(input), this->clock_.of(input, ctx), change, ctx);
        if constexpr (Clock::is_event_time) {
            if (!in_time) [[unlikely]]
                this->divert(std::forward<Tuple>(input), ctx);
        }
    }
};

template <class Shape, class Aggregate, class... Options>
struct window_for {
    static constexpr int keys = (0 + ... + int{is_key<Options>});
    static constexpr int clocks = (0 + ... + int{is_clock<Options>});
    static_assert(keys <= 1 && keys + clocks == sizeof...(Options),
                  "sleet: a window takes a shape, an aggregate, and then at most one by_key<...> and one clock");
    static_assert(Shape::is_count || clocks == 1, "sleet: a window in time needs one clock; add sleet::by_time<...> "
                                                  "for event time, or sleet::by_wall_clock");
    static_assert(!Shape::is_count || clocks == 0, "sleet: a window by count has no clock; remove that, or give the "
                                                   "size a unit, as in 60s");
    static_assert(!Shape::merges || mergeable<Aggregate>, "sleet: sliding and session windows merge aggregates; give "
                                                          "yours `void merge(const Aggregate& later)`");

    using type = std::conditional_t<
        Shape::is_count, count_window<Shape, Aggregate, key_among<Options...>>,
        time_window<Shape, Aggregate, key_among<Options...>, clock_among<by_wall_clock, Options...>>>;
};

} // namespace detail

/// Aggregates tuples in windows of a `Shape`, and emits a `result` for each window that had any: a `windowed`, or by
/// count an `entry`. `Options` are a `by_key`, if it has keys, and for a window in time `by_time` or `by_wall_clock`.
template <class Shape, class Aggregate, class... Options>
class window : public detail::window_for<Shape, Aggregate, Options...>::type {};

} // namespace sleet
