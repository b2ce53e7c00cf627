#pragma once

#include <sleet/state/aggregates.hpp>
#include <sleet/state/flat_table.hpp>
#include <sleet/state/holdings.hpp>
#include <sleet/state/keys.hpp>
#include <sleet/state/sliding_queue.hpp>

#include <cstdint>
#include <numeric>
#include <type_traits>
#include <utility>
#include <variant>

namespace sleet::detail {

/// The bolt of windows by count. An input is acked with the first result that has it, as there may be no last.
template <class Shape, class Aggregate, class Key>
class count_window {
    using key = typename Key::type;

public:
    using result = entry<key, result_type<Aggregate>>;
    using output = result;
    static constexpr bool ignores_watermarks = true;

    void open(auto& ctx) { require_grouped_by<Key>(ctx); }

    template <class Tuple, class Context>
    [[gnu::always_inline]] void execute(Tuple&& input, Context& ctx) {
        auto& each = keys_.update(Key::of(input), [&](filling& open) { add_to<Context>(open.pane, input); });
        inputs_.hold([&] { return each.key; }, ctx);
        if (++each.value.seen % width == 0) end_pane(each, ctx);
        if (tracked_context<Context> && ctx.flushed()) flush(ctx);
    }

    void on_timer(auto& ctx) { inputs_.on_timer(ctx); }
    void unblock(auto& ctx) { inputs_.unblock(ctx); }

    /// Fires the window that each key's latest tuples were waiting to fill.
    void flush(auto& ctx) {
        for (auto& each : std::exchange(keys_, {})) {
            const std::int64_t seen = each.value.seen;
            if (seen % Shape::slide == 0) continue;
            if constexpr (Shape::merges) {
                if (seen % width != 0) each.value.ended.push(std::move(each.value.pane));
            }
            fire(each, (Shape::slide - seen % Shape::slide) / width, ctx);
        }
    }

private:
    static constexpr std::int64_t width = std::gcd(Shape::size, Shape::slide); ///< Of a pane.

    struct filling {
        std::int64_t seen = 0;
        Aggregate pane{};
        [[no_unique_address]] std::conditional_t<Shape::merges, sliding_queue<Aggregate>, std::monostate> ended;
    };

    void end_pane(entry<key, filling>& each, auto& ctx) {
        if constexpr (Shape::merges) {
            each.value.ended.push(std::exchange(each.value.pane, {}));
            if (each.value.seen % Shape::slide == 0) fire(each, 0, ctx);
        } else {
            auto full = keys_.extract(each);
            fire(full, 0, ctx);
        }
    }

    /// A window that is not full lacks its last panes.
    void fire(entry<key, filling>& each, [[maybe_unused]] std::int64_t lacking, auto& ctx) {
        inputs_.release([&] { return each.key; }, ctx,
                        [&] {
                            if constexpr (Shape::merges) {
                                auto& ended = each.value.ended;
                                const auto kept = static_cast<std::size_t>(Shape::size / width - lacking);
                                while (ended.size() > kept) ended.pop();
                                ctx.emit(result{each.key, result_of(ended.total())});
                            } else {
                                ctx.emit(result{std::move(each.key), result_of(std::move(each.value.pane))});
                            }
                        });
    }

    flat_table<key, filling> keys_;
    holdings<key> inputs_;
};

} // namespace sleet::detail
