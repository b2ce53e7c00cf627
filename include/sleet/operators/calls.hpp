// Slow calls from a coroutine. A function is blocking, and then runs on another thread, unless its last parameter is
// a `reply`: then it runs at once, and hands that to whatever will answer.
//
// A blocking function may use the coroutine's variables, because an abort waits for it. But one that has timed out may
// go on until its component is destroyed, so with a timeout it should capture only values and `this`.
#pragma once

#include <sleet/calls/call_pool.hpp>
#include <sleet/calls/outcome.hpp>
#include <sleet/component/basic_context.hpp>
#include <sleet/coroutine/task.hpp>
#include <sleet/support/signature.hpp>
#include <sleet/tracking/held.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace sleet {

struct call_limits {
    std::size_t in_flight = 16; ///< For each task.
    std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max();
    bool in_order = false; ///< Whether results wait for those of earlier inputs.
};

namespace detail {

template <class Result>
std::type_identity<Result> replied(type_list<reply<Result>>);
template <class Input, class Result>
std::type_identity<Result> replied(type_list<Input, reply<Result>>);

template <class Function, class... Input>
struct call_kind {
    static constexpr bool blocks = true;
    using result = std::remove_cvref_t<std::invoke_result_t<const Function&, const Input&...>>;
};

template <class Function, class... Input>
    requires requires(Function function) { replied(parameters(function)); }
struct call_kind<Function, Input...> {
    static constexpr bool blocks = false;
    using result = typename decltype(replied(parameters(std::declval<Function>())))::type;
};

/// The calls that one coroutine has in flight, oldest first.
template <class Function, class... Input>
class flight {
public:
    using result = typename call_kind<Function, Input...>::result;

    struct call : call_state<result> {
        std::tuple<Input...> input;

        call(std::shared_ptr<call_desk> desk, std::uint64_t number, instant deadline, Input&&... given)
            : call_state<result>(std::move(desk), number, deadline), input(std::move(given)...) {}
    };

    struct record {
        std::shared_ptr<call> state;
        held handle;
        timestamp watermark;
    };

    std::map<std::uint64_t, record> calls;

    flight(const basic_context& ctx, Function function, call_limits limits)
        : ctx_(&ctx), function_(std::make_shared<Function>(std::move(function))), limits_(limits) {
        if (limits.in_flight == 0) throw std::invalid_argument("call_limits::in_flight must be at least 1");
        desk_->task = ctx.waker();
    }
    flight(const flight&) = delete;
    flight& operator=(const flight&) = delete;

    ~flight() {
        for (auto& [number, each] : calls) each.state->cancel();
        for (auto& [number, each] : calls) {
            if (each.state->cancel()) each.state->wait();
        }
    }

    [[nodiscard]] instant deadline() const { return calls.empty() ? never : calls.begin()->second.state->deadline(); }

    /// In a simulation, a blocking function runs here and now.
    void start(held handle, Input&&... input) {
        const instant due = limits_.timeout == call_limits{}.timeout ? never : ctx_->now() + bounded(limits_.timeout);
        const auto state = std::make_shared<call>(desk_, ++started_, due, std::move(input)...);
        calls.emplace_hint(calls.end(), started_, record{state, std::move(handle), ctx_->watermark()});
        if constexpr (call_kind<Function, Input...>::blocks) {
            const auto work = [state, function = function_] {
                state->run([&] { return std::apply(std::as_const(*function), std::as_const(state->input)); });
            };
            if (ctx_->simulated()) work();
            else
                ctx_->local<call_pool>().submit(
                    work, [raw = state.get()] { return raw->result() == nullptr; }, limits_.in_flight,
                    ctx_->component());
        } else {
            const reply<result> done{state};
            try {
                std::apply([&](const Input&... given) { (*function_)(given..., reply<result>{done}); }, state->input);
            } catch (...) {
                state->fail(std::current_exception());
            }
        }
    }

    /// Calls `use(record)` for each call that has ended and may be used now, and forgets that.
    void collect(auto use) {
        const instant now = deadline() == never ? instant{} : ctx_->now();
        for (auto at = calls.begin(); at != calls.end() && at->second.state->deadline() <= now; ++at)
            at->second.state->time_out();
        ended_.clear();
        {
            const std::lock_guard lock{desk_->mutex};
            ended_.swap(desk_->ended);
        }
        if (limits_.in_order) {
            while (!calls.empty() && calls.begin()->second.state->result() != nullptr)
                use(calls.extract(calls.begin()).mapped());
        } else {
            for (const std::uint64_t number : ended_) use(calls.extract(number).mapped());
        }
    }

private:
    const basic_context* ctx_;
    std::shared_ptr<Function> function_;
    call_limits limits_;
    std::shared_ptr<call_desk> desk_ = std::make_shared<call_desk>();
    std::vector<std::uint64_t> ended_;
    std::uint64_t started_ = 0;
};

template <class Context>
using next_of = typename std::remove_cvref_t<decltype(std::declval<Context&>().next().await_resume())>::value_type;

struct emit_result {
    template <class Result>
    void operator()(const auto& /*input*/, outcome<Result>& result, auto& ctx) const {
        if constexpr (std::is_void_v<Result>) result.get();
        else ctx.emit(result.get());
    }
};

} // namespace detail

/// One call: gives its result, or throws its exception or a `timeout_error`.
template <class Function>
task<typename detail::call_kind<Function>::result> call(const basic_context& ctx, Function function,
                                                        std::chrono::nanoseconds timeout = call_limits{}.timeout) {
    detail::flight<Function> one{ctx, std::move(function), {.timeout = timeout}};
    one.start({});
    const auto state = one.calls.begin()->second.state;
    while (!one.calls.empty()) {
        co_await ctx.answered(one.deadline());
        one.collect([](const auto& /*ended*/) {});
    }
    auto taken = std::move(*state->result()); // So that no other thread is left to destroy the exception.
    co_return taken.get();
}

/// A bolt's whole `run`: calls `function(input)` for each input, several at a time, and emits each result. An error is
/// the bolt's own, and under `skip_errors` fails only its input. A blocking function is called from many threads.
///
/// `finish(input, outcome&, ctx)` replaces the emit. It runs on the task, with that input as the current one.
template <class Context, class Function, class Finish = detail::emit_result>
task<> call_each(Context& ctx, call_limits limits, Function function, Finish finish = {}) {
    detail::flight<Function, detail::next_of<Context>> open{ctx, std::move(function), limits};
    const auto conclude = [&](auto& ended) {
        ctx.attempt([&] {
            ctx.anchor(ended.handle,
                       [&] { finish(std::as_const(std::get<0>(ended.state->input)), *ended.state->result(), ctx); });
            ended.handle.ack();
        });
    };
    while (!ctx.input_ended() || !open.calls.empty()) {
        if (ctx.input_ended() || open.calls.size() == limits.in_flight) {
            const bool go_on = co_await ctx.woken(open.deadline());
            if (!go_on) co_return;
        } else {
            auto input = co_await ctx.next(open.deadline());
            if (input) open.start(ctx.hold(), std::move(*input));
        }
        open.collect(conclude);
        ctx.delay_flush(!open.calls.empty());
        ctx.hold_watermark(open.calls.empty() ? timestamp::max() : open.calls.begin()->second.watermark);
    }
}

} // namespace sleet
