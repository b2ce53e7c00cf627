#pragma once

#include <sleet/state/clocks.hpp>
#include <sleet/state/late_tuples.hpp>

#include <chrono>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <utility>

namespace sleet {

/// Starts watermarks. It is chained to a spout, or to a bolt that is, and so sees one spout task's tuples in order.
///
/// A tuple that is more than `Lag` behind the newest so far goes to the stream "late". The rest pass. After
/// `IdleLimit` without a tuple, if that is given, downstream tasks stop waiting for this one until it has another.
template <auto Time, period Lag = period{}, period IdleLimit = period{}>
class event_time : public detail::late_tuples {
    using clock = by_time<Time>;
    using tuple = typename clock::tuple;

public:
    using output = streams<tuple, stream<"late", tuple>>;
    static constexpr bool emits_watermarks = true;

    explicit event_time(std::chrono::nanoseconds lag = Lag.span(),
                        std::chrono::nanoseconds idle_limit = IdleLimit.span())
        : lag_(std::chrono::floor<typename clock::unit>(lag).count()), idle_limit_(detail::bounded(idle_limit)) {
        if (lag.count() < 0 || idle_limit.count() < 0)
            throw std::invalid_argument("the lag or the idle limit is negative");
    }

    template <class Graph, std::size_t Bolt>
    void open(context<Graph, Bolt>& ctx) {
        if constexpr (!Graph::components[Graph::shape.host(Bolt)].is_spout) {
            SLEET_REFUSE("[bolt] judges lateness by the order of one spout task; subscribe it, and each bolt between "
                         "it and the spout, with sleet::chained",
                         context<Graph, Bolt>::who);
        }
        watch(ctx);
    }

    template <class Tuple, class Context>
    void execute(Tuple&& input, Context& ctx) {
        static_assert(detail::passes_whole<Context::who, tuple, Tuple>());
        const std::int64_t time = clock::of(input, ctx);
        silent_ = false;
        if (time < earliest_ || flushed_) [[unlikely]]
            return divert(std::forward<Tuple>(input), ctx);
        if (idle_) [[unlikely]]
            resume(ctx);
        ctx.emit(std::forward<Tuple>(input));
        if (time <= newest_) return;
        newest_ = time;
        if (__builtin_sub_overflow(time, lag_, &earliest_)) earliest_ = lowest;
        ctx.emit_watermark(clock::watermark(earliest_));
    }

    /// Silence is counted in looks at which the spout had been free to emit, so no stall passes for it.
    void on_timer(auto& ctx) {
        const bool was_free = std::exchange(free_turns_, ctx.free_turns()) != ctx.free_turns();
        if (!std::exchange(silent_, true)) silent_looks_ = 0;
        else if (was_free) ++silent_looks_;
        if (silent_looks_ < looks) return watch(ctx);
        idle_ = true;
        ctx.emit_watermark(clock::watermark(earliest_), true);
    }

    /// Only replays can follow, and windows will have fired.
    void flush(auto& ctx) {
        flushed_ = true;
        ctx.emit_watermark(clock::watermark(newest_));
    }

    void close(auto& ctx) const { report_late(ctx); }

private:
    static constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
    static constexpr int looks = 8;

    void watch(const basic_context& ctx) const {
        if (idle_limit_ > detail::duration{}) ctx.set_timer(ctx.now() + idle_limit_ / looks + detail::duration{1});
    }

    [[gnu::noinline]] void resume(auto& ctx) {
        idle_ = false;
        ctx.emit_watermark(clock::watermark(earliest_));
        watch(ctx);
    }

    std::int64_t lag_;
    detail::duration idle_limit_;
    std::int64_t newest_ = lowest;
    std::int64_t earliest_ = lowest; ///< That is not late.
    std::uint64_t free_turns_ = 0;
    int silent_looks_ = 0;
    bool silent_ = true; ///< Since the last look.
    bool idle_ = false;
    bool flushed_ = false;
};

} // namespace sleet
