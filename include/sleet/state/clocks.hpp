// The clocks that an operator can go by. Each tells a time as a whole number of its own ticks since its epoch.
#pragma once

#include <sleet/state/keys.hpp>
#include <sleet/support/timestamp.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <limits>
#include <ratio>
#include <type_traits>

namespace sleet {

/// A duration that can be a template argument, such as `90s`.
struct period {
    std::int64_t nanoseconds = 0;

    constexpr period() = default;
    template <class Rep, class Period>
    constexpr period(std::chrono::duration<Rep, Period> span)
        : nanoseconds(std::chrono::round<timestamp>(span).count()) {}

    [[nodiscard]] constexpr std::chrono::nanoseconds span() const { return std::chrono::nanoseconds{nanoseconds}; }
};

namespace detail {

__extension__ using wide = __int128; ///< For sums of times, which may be near the limits of 64 bits.

constexpr std::int64_t saturate(wide time) {
    using limits = std::numeric_limits<std::int64_t>;
    return static_cast<std::int64_t>(std::clamp<wide>(time, limits::min(), limits::max()));
}

template <class Ticks>
constexpr Ticks floor_divide(Ticks time, std::int64_t step) {
    return time / step - (time % step < 0 ? 1 : 0);
}

/// `Time` is a time point or a duration.
template <class Time>
struct time_scale {
    static_assert(
        requires { requires std::signed_integral<typename Time::rep>; },
        "sleet: an event time is a std::chrono time point or duration that counts in signed integers; "
        "convert it in a lambda, as in `[](const Row& row) { return std::chrono::seconds{row.time}; }`");
    using time = Time;
    using unit = std::chrono::duration<std::int64_t, typename Time::period>;

    static constexpr std::int64_t ticks(Time given) {
        if constexpr (is_a<Time, std::chrono::duration>) return given.count();
        else return given.time_since_epoch().count();
    }

    /// The nearest that `Time` can hold.
    static constexpr Time at(wide ticks) {
        using limits = std::numeric_limits<typename Time::rep>;
        const auto count = static_cast<typename Time::rep>(std::clamp<wide>(ticks, limits::min(), limits::max()));
        return Time{std::chrono::duration<typename Time::rep, typename Time::period>{count}};
    }

    /// The last tick that a watermark has reached.
    static constexpr std::int64_t reached(timestamp watermark) {
        if (watermark == timestamp::min()) return std::numeric_limits<std::int64_t>::min();
        using scale = std::ratio_divide<std::nano, typename Time::period>;
        return saturate(floor_divide(wide{watermark.count()} * scale::num, scale::den));
    }

    static constexpr timestamp watermark(wide ticks) { return to_timestamp(unit{saturate(ticks)}); }

    template <std::int64_t Nanoseconds>
    static constexpr std::int64_t whole_ticks() {
        constexpr unit span = std::chrono::duration_cast<unit>(timestamp{Nanoseconds});
        static_assert(span == timestamp{Nanoseconds},
                      "sleet: a window's size, slide, offset and gap, and expire_after, must be whole units of its "
                      "time; change them, or use a finer time");
        return span.count();
    }
};

template <class Graph, std::size_t... Edges>
constexpr bool are_timed(std::index_sequence<Edges...> /*inputs*/) {
    return (Graph::components[Graph::edges[Edges].source].punctual && ...);
}

template <class Graph, std::size_t Bolt>
void require_watermarks(const context<Graph, Bolt>& /*ctx*/) {
    if constexpr (!are_timed<Graph>(edges_into<Graph, Bolt>{})) {
        SLEET_REFUSE("[bolt] goes by event time, but some of its input has no watermarks; chain a sleet::event_time to "
                     "each spout upstream, and put no window by count or by the wall clock between",
                     context<Graph, Bolt>::who);
    }
}

} // namespace detail

/// Event time: a member pointer or a captureless lambda that gives a time point or a duration.
template <auto Time>
struct by_time : detail::time_scale<detail::owned_part<Time>> {
    using tuple = detail::input_of<decltype(Time)>;
    static constexpr bool is_event_time = true;

    static void open(auto& ctx) { detail::require_watermarks(ctx); }
    static std::int64_t of(const tuple& input, auto& /*ctx*/) { return by_time::ticks(detail::part_of<Time>(input)); }
    static std::int64_t now(const basic_context& ctx) { return by_time::reached(ctx.watermark()); }
    static void wake_at(detail::wide /*ticks*/, const basic_context& /*ctx*/) {}
};

/// The time at which a tuple is processed. It is the system clock's as of `open`, and never steps after that.
class by_wall_clock : public detail::time_scale<std::chrono::sys_time<std::chrono::nanoseconds>> {
public:
    static constexpr bool is_event_time = false;

    void open(const basic_context& ctx) {
        if (!ctx.simulated())
            offset_ = std::chrono::system_clock::now().time_since_epoch() - ctx.now().time_since_epoch();
    }

    /// Never earlier than a `now` before it.
    std::int64_t of(const auto& /*tuple*/, auto& ctx) const { return std::max(latest_, read(ctx.coarse_now())); }
    std::int64_t now(const basic_context& ctx) { return latest_ = read(ctx.now()); }

    void wake_at(detail::wide ticks, const basic_context& ctx) const {
        if (ticks < detail::no_time) ctx.set_timer(detail::instant{unit{detail::saturate(ticks - offset_.count())}});
    }

private:
    [[nodiscard]] std::int64_t read(detail::instant at) const { return unit{at.time_since_epoch() + offset_}.count(); }

    unit offset_{};
    std::int64_t latest_ = 0;
};

namespace detail {

template <class Option>
concept is_clock = requires { Option::is_event_time; };

/// The first of `Options` that is `Wanted`, or else `Fallback`.
template <class Fallback, class... Candidates>
struct first_or {
    using type = Fallback;
};
template <class Fallback, bool Wanted, class Option, class... Rest>
struct first_or<Fallback, std::pair<std::bool_constant<Wanted>, Option>, Rest...>
    : std::conditional_t<Wanted, std::type_identity<Option>, first_or<Fallback, Rest...>> {};

template <class... Options>
using key_among = typename first_or<by_key<>, std::pair<std::bool_constant<is_key<Options>>, Options>...>::type;
template <class Fallback, class... Options>
using clock_among = typename first_or<Fallback, std::pair<std::bool_constant<is_clock<Options>>, Options>...>::type;

} // namespace detail
} // namespace sleet
