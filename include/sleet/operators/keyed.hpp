#pragma once

#include <sleet/operators/wrapping.hpp>
#include <sleet/state/clocks.hpp>
#include <sleet/state/holdings.hpp>
#include <sleet/state/late_tuples.hpp>
#include <sleet/state/time_order.hpp>
#include <sleet/state/timed_table.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>

namespace sleet {

/// Forgets a key that has had no tuple for this long.
template <period Lifetime>
struct expire_after {};

namespace detail {

template <class Option>
inline constexpr std::int64_t lifetime_in = 0;
template <period Lifetime>
inline constexpr std::int64_t lifetime_in<expire_after<Lifetime>> = Lifetime.nanoseconds;

template <class Clock>
struct waiting_for {};
template <auto Time>
struct waiting_for<by_time<Time>> : time_order<typename by_time<Time>::tuple> {};

} // namespace detail

/// One `State` for each key, written as a bolt is: it has `execute`, and may have `output`, `on_timer` and `close`.
/// Each starts as a copy of one that is built from the operator's arguments.
///
/// `Options` are a `by_key`, and optionally `expire_after` and `by_time`. With that, tuples wait for the watermark, and
/// are executed in order of time, each after the timers that are due by then. Otherwise time is the wall clock's.
template <class State, class... Options>
class keyed : public detail::late_tuples {
    using key_by = detail::key_among<Options...>;
    using key_type = typename key_by::type;
    using clock = detail::clock_among<by_wall_clock, Options...>;
    static constexpr std::int64_t lifetime = clock::template whole_ticks<(0 + ... + detail::lifetime_in<Options>)>();
    static constexpr name who = detail::type_name<State>();

    static_assert(
        (0 + ... + int{detail::is_key<Options>}) == 1 &&
            ((detail::is_key<Options> || detail::is_clock<Options> || detail::lifetime_in<Options> > 0) && ...),
        "sleet: keyed takes a state, one by_key<...>, and optionally by_time<...> and a positive expire_after<...>");
    static_assert(!detail::open_hook::is_named_in<State>() && !detail::tick_hook::is_named_in<State>() &&
                      !detail::flush_hook::is_named_in<State>() && !detail::run_hook::is_named_in<State>(),
                  "sleet: a key's state has no open, tick, flush or run; use its constructor, on_timer and close");

    struct life {
        State state;
        std::int64_t timer = detail::no_time;
        std::int64_t expiry = detail::no_time;

        [[nodiscard]] std::int64_t due() const { return std::min(timer, expiry); }
    };
    using table = detail::timed_table<key_type, life>;
    using row = typename table::value_type;

public:
    using output = typename detail::output_by<clock, State>::type;

    keyed()
        requires std::default_initializable<State>
    = default;
    template <class... Arguments>
        requires(sizeof...(Arguments) > 0) && std::is_constructible_v<State, Arguments...> &&
                std::copy_constructible<State>
    explicit keyed(Arguments&&... arguments) : first_(std::in_place, std::forward<Arguments>(arguments)...) {}

    /// A range of each key and its state.
    [[nodiscard]] auto states() const {
        return keys_.table | std::views::transform([](const row& each) {
                   return entry<const key_type&, const State&>{each.key, each.value.state};
               });
    }

    void open(auto& ctx) {
        require_grouped_by<key_by>(ctx);
        clock_.open(ctx);
    }

    template <class Tuple>
    [[gnu::always_inline]] void execute(Tuple&& input, auto& ctx) {
        if constexpr (!clock::is_event_time) {
            run_one(input, lifetime > 0 || has_timers ? clock_.of(input, ctx) : 0, ctx);
        } else if (const std::int64_t time = clock::of(input, ctx); time < reached_ || ctx.flushed()) {
            divert(std::forward<Tuple>(input), ctx);
        } else {
            const std::uint64_t serial = waiting_.push(time, ctx.source_task_id(), std::forward<Tuple>(input));
            inputs_.hold([=] { return serial; }, ctx);
        }
    }

    void on_watermark(timestamp /*time*/, auto& ctx) {
        if constexpr (clock::is_event_time) {
            reached_ = clock::now(ctx);
            while (!waiting_.empty() && waiting_.earliest() < reached_) run_waiting(ctx);
            fire(reached_, ctx);
        }
    }

    void on_timer(auto& ctx) {
        inputs_.on_timer(ctx);
        if constexpr (!clock::is_event_time) {
            fire(clock_.now(ctx), ctx);
            clock_.wake_at(keys_.earliest(), ctx);
        }
    }

    void unblock(auto& ctx) { inputs_.unblock(ctx); }

    /// Timers beyond the last tuple never fire.
    void flush(auto& ctx) {
        if constexpr (clock::is_event_time) {
            while (!waiting_.empty()) run_waiting(ctx);
            close_all(ctx); // Any replay is late, and windows downstream are about to fire.
        }
    }

    void close(auto& ctx) {
        if constexpr (!clock::is_event_time) close_all(ctx);
        report_late(ctx);
    }

private:
    static constexpr bool has_timers = detail::on_timer_hook::is_named_in<State>();

    /// The context that a state sees.
    template <class Context>
    class view : public basic_context {
    public:
        view(Context& ctx, keyed& owner, row& subject, std::int64_t time)
            : basic_context(ctx), ctx_(&ctx), owner_(&owner), row_(&subject), time_(time) {}

        [[nodiscard]] const key_type& key() const { return row_->key; }

        /// The tuple's time, or the timer's.
        [[nodiscard]] typename clock::time time() const {
            if constexpr (clock::is_event_time || lifetime > 0 || has_timers) return clock::at(time_);
            else return clock::at(owner_->clock_.of(*row_, *ctx_));
        }

        /// A key has one timer, which these replace. It is due one tick after `time()` at the earliest.
        void set_timer_at(typename clock::time due) const { arm(clock::ticks(due)); }
        template <class Rep, class Period>
        void set_timer_in(std::chrono::duration<Rep, Period> span) const {
            arm(detail::wide{time_} + std::chrono::ceil<typename clock::unit>(detail::bounded(span)).count());
        }
        void cancel_timer() const { row_->value.timer = detail::no_time; }
        void set_timer(detail::instant) const = delete; // That is the task's: use set_timer_at or set_timer_in.

        /// Destroys the state after this call, without `close`.
        void forget() { forgets_ = true; }

        template <class Value = typename Context::template tuple_of<default_stream>>
        void emit(Value&& value) const {
            ctx_->emit(std::forward<Value>(value));
        }
        template <name Stream, class Value = typename Context::template tuple_of<Stream>>
        void emit(to_t<Stream> stream, Value&& value) const {
            ctx_->emit(stream, std::forward<Value>(value));
        }

        template <class... Arguments>
        void emit_range(Arguments&&... arguments) const {
            ctx_->emit_range(std::forward<Arguments>(arguments)...);
        }

        /// The task's own context, for the rest.
        [[nodiscard]] Context& task() const { return *ctx_; }

    private:
        friend keyed;

        void arm(detail::wide due) const {
            static_assert(has_timers || sizeof(Context) == 0, "sleet: a key's state sets a timer, but has no on_timer; "
                                                              "add `void on_timer(auto& ctx)`");
            row_->value.timer = detail::saturate(std::max(due, detail::wide{time_} + 1));
            owner_->schedule(*row_, *ctx_);
        }

        Context* ctx_;
        keyed* owner_;
        row* row_;
        std::int64_t time_;
        bool forgets_ = false;
    };

    [[nodiscard]] State fresh() const {
        if constexpr (!std::default_initializable<State>) return *first_;
        else if constexpr (std::copy_constructible<State>) return first_ ? *first_ : State();
        else return State();
    }

    [[gnu::always_inline]] void schedule(row& changed, const basic_context& ctx) {
        if (keys_.schedule(changed)) clock_.wake_at(keys_.earliest(), ctx);
    }

    template <class Tuple, class Context>
    [[gnu::always_inline]] void run_one(Tuple& input, std::int64_t time, Context& ctx) {
        row& subject = keys_.table.update(
            key_by::of(input), [](life& /*known*/) {}, [this] { return typename table::scheduled{{fresh()}}; });
        if constexpr (lifetime > 0) {
            subject.value.expiry = detail::saturate(detail::wide{time} + lifetime);
            schedule(subject, ctx);
        }
        view<Context> inner{ctx, *this, subject, time};
        if constexpr (detail::check_execute<Context::who, "its source", State, Tuple, view<Context>>())
            subject.value.state.execute(std::move(input), inner);
        if (inner.forgets_) keys_.table.extract(subject);
    }

    void close_all(auto& ctx) {
        const std::int64_t time = clock_.now(ctx);
        for (row& each : keys_.table) call<detail::close_hook>(each, time, ctx);
    }

    void run_waiting(auto& ctx) {
        auto next = waiting_.pop();
        fire(next.time, ctx);
        inputs_.release([&] { return next.serial; }, ctx, [&] { run_one(next.tuple, next.time, ctx); });
    }

    /// Returns false if the state has asked to be forgotten.
    template <class Hook, class Context>
    bool call(row& subject, std::int64_t time, Context& ctx) {
        view<Context> inner{ctx, *this, subject, time};
        ctx.attempt([&] { detail::call_optional<Hook, who>(subject.value.state, inner); });
        return !inner.forgets_;
    }

    void fire(std::int64_t until, auto& ctx) {
        while (row* const subject = keys_.pop(until)) {
            const std::int64_t time = clock::is_event_time ? subject->value.due() : until;
            const bool expires = subject->value.expiry < subject->value.timer;
            subject->value.timer = detail::no_time;
            if (expires) call<detail::close_hook>(*subject, time, ctx);
            if (!expires && call<detail::on_timer_hook>(*subject, time, ctx)) keys_.schedule(*subject);
            else keys_.table.extract(*subject);
        }
    }

    table keys_;
    std::optional<State> first_;
    [[no_unique_address]] clock clock_;
    [[no_unique_address]] detail::waiting_for<clock> waiting_;
    std::int64_t reached_ = INT64_MIN;
    detail::holdings<std::uint64_t> inputs_;
};

} // namespace sleet
