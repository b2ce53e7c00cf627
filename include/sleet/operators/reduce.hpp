#pragma once

#include <sleet/graph/topology.hpp>
#include <sleet/state/aggregates.hpp>
#include <sleet/state/flat_table.hpp>
#include <sleet/state/holdings.hpp>
#include <sleet/state/keys.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace sleet {

/// Keeps an aggregate for each key. It emits a key's result after each update, and once more to the stream
/// "final" at the end.
///
/// If the aggregate has `merge`, each sending task first combines its own tuples, in a bolt that is chained to it. So
/// one update may stand for many tuples.
template <class Aggregate, class Key>
class reduce {
    static_assert(detail::is_key<Key>, "sleet: reduce takes an aggregate and then a sleet::by_key<...>");
    using key = typename Key::type;

public:
    using result = entry<key, detail::result_type<Aggregate>>;
    using output = streams<result, stream<"final", result>>;

    flat_table<key, Aggregate> totals;

    template <class Context>
    void open(Context& ctx) {
        if constexpr (!is_combined(static_cast<Context*>(nullptr))) require_grouped_by<Key>(ctx);
    }

    template <class Tuple, class Context>
    void execute(Tuple&& input, Context& ctx) {
        if constexpr (is_combined(static_cast<Context*>(nullptr))) {
            publish<default_stream>(
                totals.update(input.key, [&](Aggregate& total) { total.merge(std::move(input.value)); }), ctx);
        } else {
            const auto add = [&](Aggregate& total) { detail::add_to<Context>(total, input); };
            publish<default_stream>(totals.update(Key::of(input), add), ctx);
        }
    }

    void close(auto& ctx) {
        for (const auto& total : totals) publish<"final">(total, ctx);
    }

    /// What the senders run.
    class combiner;

private:
    template <class Graph, std::size_t Bolt>
    static constexpr bool is_combined(context<Graph, Bolt>* /*ctx*/) {
        constexpr std::size_t source = Graph::edges[Graph::components[Bolt].first_input].source;
        return std::is_same_v<typename Graph::template component<source>, combiner>;
    }

    template <name Stream, class Context>
    static void publish([[maybe_unused]] const entry<key, Aggregate>& total, Context& ctx) {
        if constexpr (Context::template has_subscriber<Stream> ||
                      (Context::template may_be_read<Stream> && std::copy_constructible<Aggregate>))
            ctx.emit(to<Stream>, result{total.key, detail::result_of(total.value)});
    }
};

template <class Aggregate, class Key>
class reduce<Aggregate, Key>::combiner {
public:
    using output = entry<key, Aggregate>;

    template <class Tuple, class Context>
    [[gnu::always_inline]] void execute(Tuple&& input, Context& ctx) {
        const auto add = [&](Aggregate& part) { detail::add_to<Context>(part, input); };
        auto&& id = Key::of(input);
        const auto alone = [&] {
            output part{key(id), {}};
            add(part.value);
            return part;
        };
        ++taken_;
        if constexpr (defers && !Context::is_tracked) {
            if (is_deferring_) {
                deferred_[waiting_++] = alone();
                if (waiting_ == deferred_.size()) catch_up(ctx);
                return;
            }
        }
        if (output* const known = Context::is_tracked ? nullptr : parts_.find(id)) [[likely]]
            return add(known->value);
        // Holding a tracked tuple would cost more than combining saves.
        if (Context::is_tracked || bypass_ > 0) {
            ctx.emit(alone());
            if (bypass_ > 0) --bypass_;
            return;
        }
        if (parts_.empty()) begin(ctx);
        parts_.update(id, add);
        is_deferring_ = parts_.size() >= many_keys;
        if (parts_.size() >= max_keys) flush(ctx);
    }

    void on_timer(auto& ctx) {
        if (ctx.now() >= deadline_) flush(ctx);
        else ctx.set_timer(deadline_);
    }

    [[gnu::noinline]] void flush(auto& ctx) {
        if constexpr (defers) merge_deferred(ctx);
        if (taken_ < max_keys * 3 / 2 && parts_.size() >= max_keys) bypass_ = 64 * max_keys; // Too few keys repeat.
        patience_ = std::clamp<detail::duration>(std::chrono::microseconds{taken_}, least_patience, most_patience);
        deadline_ = detail::never;
        ctx.hold_watermark();
        for (output& part : parts_) ctx.attempt([&] { ctx.emit(std::move(part)); });
        parts_.clear();
        is_deferring_ = false;
        if (bypass_ > 0) parts_ = {};
    }

private:
    static constexpr std::size_t max_keys = std::size_t{1} << 17U;
    /// A result waits a microsecond for each tuple of the round before, so a quiet stream is not kept waiting.
    static constexpr detail::duration least_patience = std::chrono::microseconds{50};
    static constexpr detail::duration most_patience = std::chrono::milliseconds{50};

    /// Past this many keys, plain tuples are merged a few at a time, so that their cache misses overlap.
    static constexpr std::size_t many_keys = 8192;
    static constexpr std::size_t batch_size = 64;
    static constexpr bool defers =
        std::is_trivially_copyable_v<output> && std::semiregular<output> && sizeof(output) <= 64;

    [[gnu::noinline]] void catch_up(auto& ctx) {
        merge_deferred(ctx);
        if (parts_.size() >= max_keys) flush(ctx);
    }

    void merge_deferred(auto& ctx) {
        const std::span<output> batch{deferred_.data(), std::exchange(waiting_, 0)};
        std::array<std::uint32_t, batch_size> guesses{};
        parts_.locate(batch, guesses.data());
        for (std::size_t i = 0; i < batch.size(); ++i) {
            const auto merge = [&](Aggregate& part) { part.merge(std::move(batch[i].value)); };
            ctx.attempt([&] { parts_.update_near(guesses[i], batch[i].key, merge); });
        }
    }

    [[gnu::noinline]] void begin(auto& ctx) {
        taken_ = 1;
        ctx.hold_watermark(ctx.watermark());
        ctx.set_timer(deadline_ = ctx.now() + patience_);
    }

    flat_table<key, Aggregate> parts_;
    std::array<output, defers ? batch_size : 0> deferred_{};
    std::size_t waiting_ = 0;
    bool is_deferring_ = false;
    std::size_t taken_ = 0;
    std::size_t bypass_ = 0;
    detail::duration patience_ = least_patience;
    detail::instant deadline_ = detail::never;
};

/// Counts the tuples of each key.
template <auto... Keys>
using count_by = reduce<count, by_key<Keys...>>;

namespace detail {

template <name Bolt, name Source, name Stream>
constexpr auto combiner_name() {
    constexpr bool names_stream = Stream.view() != default_stream.view();
    name<sizeof Bolt.text + 5 + sizeof Source.text + (names_stream ? sizeof Stream.text : 0)> id{std::string_view{}};
    std::size_t size = 0;
    for (const std::string_view part :
         {Bolt.view(), std::string_view{"-from-"}, Source.view(), std::string_view{"-"}, Stream.view()}) {
        for (const char letter : part) {
            if (size + 1 < sizeof id.text) id.text[size++] = letter;
        }
    }
    return id;
}

/// What one option of a `reduce` becomes, and the combiners that it needs.
template <name Bolt, class Reduce, class Key, class Option, class... Policy>
struct combined_option {
    static constexpr bool fits = true;
    static constexpr bool is_global = false;
    static constexpr bool is_keyed = false;
    using option = Option;
    using combiners = type_list<>;
};

template <name Bolt, class Reduce, class Key, name Source, class Grouping, name Stream, class... Policy>
struct combined_option<Bolt, Reduce, Key, from<Source, Grouping, Stream>, Policy...> {
    static constexpr bool fits = keeps_together<Grouping, Key> && !requires { Grouping::keeps_keys_together; };
    static constexpr bool is_global = std::is_same_v<Grouping, global>;
    static constexpr bool is_keyed = !is_global;
    static constexpr name id = combiner_name<Bolt, Source, Stream>();
    using option = from<id, std::conditional_t<is_global, global, fields<&Reduce::combiner::output::key>>>;
    using combiners = type_list<bolt<id, typename Reduce::combiner, from<Source, chained, Stream>, Policy...>>;
};

template <name Bolt, class Reduce, class Key, class... Options>
struct combined {
    template <class Option>
    using read = std::conditional_t<(std::is_same_v<Options, skip_errors> || ...),
                                    combined_option<Bolt, Reduce, Key, Option, skip_errors>,
                                    combined_option<Bolt, Reduce, Key, Option>>;

    /// Partial results of one key must meet too.
    static constexpr bool fits =
        (read<Options>::fits && ...) && !((read<Options>::is_global || ...) && (read<Options>::is_keyed || ...));
    using type = decltype((type_list<bolt<Bolt, Reduce, typename read<Options>::option...>>{} + ... +
                           typename read<Options>::combiners{}));
};

template <name Bolt, mergeable Aggregate, class Key, class... Options>
    requires combined<Bolt, reduce<Aggregate, Key>, Key, Options...>::fits
struct expansion<bolt<Bolt, reduce<Aggregate, Key>, Options...>>
    : combined<Bolt, reduce<Aggregate, Key>, Key, Options...> {};

} // namespace detail
} // namespace sleet
