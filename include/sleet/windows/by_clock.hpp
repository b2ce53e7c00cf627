#pragma once

#include <sleet/state/late_tuples.hpp>
#include <sleet/windows/panes.hpp>
#include <sleet/windows/sessions.hpp>
#include <sleet/windows/shapes.hpp>

#include <cstdint>
#include <utility>

namespace sleet::detail {

template <class Shape, class Clock, class Key, class Aggregate>
struct store_for {
    using type = panes<Key, Aggregate, Clock::template whole_ticks<Shape::size>(),
                       Clock::template whole_ticks<Shape::slide>(), Clock::template whole_ticks<Shape::offset>()>;
};

template <period Gap, class Clock, class Key, class Aggregate>
struct store_for<session<Gap>, Clock, Key, Aggregate> {
    using type = sessions<Key, Aggregate, Clock::template whole_ticks<Gap.nanoseconds>()>;
};

/// The hooks of a bolt whose windows end with time. `Results::emit(key, start, end, aggregate, ctx)` sends one on.
template <class Shape, class Clock, class Key, class Aggregate, class Results>
class clock_windows : public late_tuples {
public:
    static constexpr bool ignores_watermarks = !Clock::is_event_time;

    /// Downstream, a result may go by its start or by any later time.
    void on_watermark(timestamp /*time*/, auto& ctx) {
        if constexpr (Clock::is_event_time) {
            store_.advance(Clock::now(ctx), ctx, emitter(ctx));
            ctx.hold_watermark(Clock::watermark(store_.earliest_start()), true);
        }
    }

    void on_timer(auto& ctx) {
        store_.inputs.on_timer(ctx);
        if constexpr (!Clock::is_event_time) {
            store_.advance(clock_.now(ctx), ctx, emitter(ctx));
            arm(ctx);
        }
    }

    void unblock(auto& ctx) { store_.inputs.unblock(ctx); }

    void flush(auto& ctx) {
        flushed_ = true;
        store_.finish(ctx, emitter(ctx));
    }

    void close(auto& ctx) const { report_late(ctx); }

protected:
    /// False if the tuple is late, and `change` was not called.
    [[gnu::always_inline]] bool add(const auto& key, std::int64_t time, auto change, auto& ctx) {
        if constexpr (Clock::is_event_time) {
            return !flushed_ && store_.add(key, time, change, ctx);
        } else {
            store_.add(key, time, change, ctx);
            if (flushed_) [[unlikely]]
                flush(ctx);
            else if (!armed_) [[unlikely]] arm(ctx);
            return true;
        }
    }

    [[no_unique_address]] Clock clock_;

private:
    static auto emitter(auto& ctx) {
        return [&ctx](const Key& key, wide start, wide end, Aggregate&& whole) {
            Results::emit(key, Clock::at(start), Clock::at(end), std::move(whole), ctx);
        };
    }

    /// No window that opens later can end sooner.
    void arm(const basic_context& ctx) {
        armed_ = store_.next_end() < no_time;
        clock_.wake_at(store_.next_end(), ctx);
    }

    typename store_for<Shape, Clock, Key, Aggregate>::type store_;
    bool armed_ = false;
    bool flushed_ = false;
};

} // namespace sleet::detail
