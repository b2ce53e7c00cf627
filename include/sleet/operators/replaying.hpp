#pragma once

#include <sleet/component/basic_context.hpp>
#include <sleet/component/fan_out.hpp>
#include <sleet/component/gathering.hpp>
#include <sleet/component/hooks.hpp>
#include <sleet/component/pending_ids.hpp>
#include <sleet/coroutine/task.hpp>
#include <sleet/graph/declarations.hpp>
#include <sleet/graph/reading.hpp>
#include <sleet/operators/wrapping.hpp>
#include <sleet/plan/config.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

namespace sleet {
namespace detail {

/// A wrapper has a `tick` only if what it wraps has one.
template <class Wrapper, bool Ticks>
class forwards_tick {
    friend Wrapper;
    forwards_tick() = default;
};

template <class Wrapper>
class forwards_tick<Wrapper, true> {
    friend Wrapper;
    forwards_tick() = default;

public:
    void tick(auto& ctx) { static_cast<Wrapper&>(*this).template forward<tick_hook>(ctx); }
};

} // namespace detail

/// Makes any spout reliable. Each tuple of its default stream is tracked, and sent again if it fails: after a backoff
/// that doubles each time, up to `Retries` times. Then, or if the job stops first, it goes to the stream "gave_up".
///
/// It is built from the spout's own arguments. A spout that uses `emit_tracked` gets `ack`, or `fail` once for a tuple
/// that gave up.
template <class Spout, std::size_t Retries = 5, std::size_t BackoffMilliseconds = 100>
class replaying : public detail::forwards_tick<replaying<Spout, Retries, BackoffMilliseconds>,
                                               detail::tick_hook::is_named_in<Spout>()> {
    friend detail::forwards_tick<replaying, true>;

    using inner_output = detail::output_of<Spout>;
    using inner_id = typename detail::id_of<Spout>::type;
    using tuple = detail::nth<detail::position(inner_output::names, default_stream), typename inner_output::tuples>;
    static_assert(std::is_copy_constructible_v<tuple>, "sleet: replaying keeps a copy of each tuple; make it copyable");

    static constexpr name who = detail::type_name<Spout>();

public:
    using output = detail::output_with<Spout, stream<"gave_up", tuple>>;

    struct message_id {
        tuple content;
        std::optional<inner_id> id;
        std::size_t retries = 0;
    };

    Spout spout;

    template <class... Arguments>
        requires std::is_constructible_v<Spout, Arguments...>
    explicit replaying(Arguments&&... arguments) : spout(std::forward<Arguments>(arguments)...) {}

    static constexpr config configuration()
        requires requires { config{Spout::configuration()}; }
    {
        return Spout::configuration();
    }

    task<> run(auto& ctx) {
        auto inner = view_of(ctx);
        auto body = spout.run(inner);
        co_await body;
    }

    void open(auto& ctx) { forward<detail::open_hook>(ctx); }
    void flush(auto& ctx) { forward<detail::flush_hook>(ctx); }
    void close(auto& ctx) { forward<detail::close_hook>(ctx); }
    void on_timer(auto& ctx) { forward<detail::on_timer_hook>(ctx); }
    void on_abort(auto& ctx) { forward<detail::on_abort_hook>(ctx); }

    void ack(message_id sent, auto& ctx) { answer<detail::ack_hook>(sent, ctx); }

    void fail(message_id sent, auto& ctx) {
        const std::chrono::duration<double, std::milli> first{BackoffMilliseconds};
        const auto backoff = first * (1U << std::min<std::size_t>(sent.retries, 30));
        if (sent.retries++ == Retries || !ctx.retry_after(backoff, sent)) give_up(sent, ctx);
    }

    void retry(message_id sent, auto& ctx) {
        if (!ctx.emit_tracked(sent, sent.content)) give_up(sent, ctx);
    }

private:
    /// The context that the spout sees.
    template <class Context>
    class view : public basic_context {
    public:
        view(Context& ctx, bool closing) : basic_context(ctx), ctx_(&ctx), closing_(closing) {}

        [[nodiscard]] auto ready() const { return ctx_->ready(); }
        [[nodiscard]] std::size_t pending() const { return ctx_->pending(); }
        [[nodiscard]] sleet::failure failure() const { return ctx_->failure(); }

        /// What `close` emits can no longer be tracked.
        template <class Value = tuple>
        void emit(Value&& value) {
            if (closing_) ctx_->emit(std::forward<Value>(value));
            else send(std::nullopt, std::forward<Value>(value));
        }

        template <name Stream, class Value>
        void emit(to_t<Stream> stream, Value&& value) {
            if constexpr (Stream.view() == default_stream.view()) emit(std::forward<Value>(value));
            else ctx_->emit(stream, std::forward<Value>(value));
        }

        /// Each element is a root of its own.
        template <class Range>
        void emit_range(Range&& range) {
            emit_range(to<default_stream>, std::forward<Range>(range));
        }

        template <name Stream, class Range>
        void emit_range(to_t<Stream> stream, Range&& range) { // NOLINT(cppcoreguidelines-missing-std-forward)
            detail::for_each_element<detail::owns_elements<Range>>(
                range, [&](auto&& each) { this->emit(stream, std::forward<decltype(each)>(each)); });
        }

        template <class Value = tuple>
        bool emit_tracked(inner_id id, Value&& value) {
            return send(std::move(id), std::forward<Value>(value));
        }

    private:
        template <class Value>
        bool send(std::optional<inner_id> id, Value&& value) {
            static_assert(!detail::emit_narrows<Value, tuple>,
                          "sleet: a replaying spout emits by a narrowing conversion; cast it");
            tuple content = std::forward<Value>(value);
            const bool sent = ctx_->track({content, std::move(id)}, [&] { ctx_->emit(std::move(content)); });
            if (!sent) ctx_->emit(to<"gave_up">, std::move(content));
            return sent;
        }

        Context* ctx_;
        bool closing_;
    };

    template <class Context>
    static view<Context> view_of(Context& ctx, bool closing = false) {
        return {ctx, closing};
    }

    template <class Hook>
    void forward(auto& ctx) {
        auto inner = view_of(ctx, std::is_same_v<Hook, detail::close_hook>);
        detail::call_optional<Hook, who>(spout, inner);
    }

    template <class Hook>
    void answer(message_id& sent, auto& ctx) {
        if constexpr (!std::is_same_v<inner_id, detail::no_id>) {
            auto inner = view_of(ctx);
            if (sent.id) detail::call_with_id<Hook, who>(spout, std::move(*sent.id), inner);
        }
    }

    void give_up(message_id& sent, auto& ctx) {
        ctx.emit(to<"gave_up">, std::move(sent.content));
        answer<detail::fail_hook>(sent, ctx);
    }
};

} // namespace sleet
