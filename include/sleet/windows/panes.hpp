#pragma once

#include <sleet/state/clocks.hpp>
#include <sleet/state/flat_table.hpp>
#include <sleet/state/holdings.hpp>
#include <sleet/state/sliding_queue.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

namespace sleet::detail {

/// The open tumbling or sliding windows of all keys. Lengths are in ticks.
///
/// Time is cut into the longest panes of which every window is made, and a tuple is added to its pane alone. A pane
/// that time has passed is a tumbling window, or else joins each of its keys' `sliding_queue`.
template <class Key, class Aggregate, std::int64_t Size, std::int64_t Slide, std::int64_t Offset>
class panes {
public:
    holdings<std::pair<Key, std::int64_t>> inputs; ///< By the last window that has them.

    /// False if the tuple is late.
    [[gnu::always_inline]] bool add(const auto& key, std::int64_t time, auto change, auto& ctx) {
        const std::int64_t number = pane_of(time);
        if (number < closed_) [[unlikely]]
            return false;
        shortcut& known = shortcuts_[static_cast<std::size_t>(number) % shortcuts_.size()];
        if (known.number != number || known.pane == nullptr) [[unlikely]]
            known = {number, &find(number)};
        const Key& kept = known.pane->update(key, change).key;
        inputs.hold([&] { return std::pair{kept, window_number(number)}; }, ctx);
        return true;
    }

    /// Calls `emit(key, start, end, aggregate)` for each window that has ended by `time`.
    void advance(std::int64_t time, auto& ctx, auto emit) { fire(closed_ = pane_of(time), ctx, emit); }
    void finish(auto& ctx, auto emit) { fire(beyond, ctx, emit); }

    /// When the next window ends.
    [[nodiscard]] wide next_end() const { return edge(next_window_end()); }
    /// No window that is still to fire starts before this.
    [[nodiscard]] wide earliest_start() const { return edge(end_after(closed_) - size); }

private:
    using table = flat_table<Key, Aggregate>;
    using open_panes = std::map<std::int64_t, table>;

    static constexpr std::int64_t width = std::gcd(Size, Slide);
    static constexpr std::int64_t shift = (Offset % Slide + Slide) % Slide;
    static constexpr std::int64_t phase = shift % width;
    // These four count panes.
    static constexpr std::int64_t size = Size / width;
    static constexpr std::int64_t slide = Slide / width;
    static constexpr std::int64_t offset = shift / width;
    static constexpr wide beyond = wide{no_time} / width + 2 * wide{size} + 1; ///< After the end of any window.

    struct numbered {
        static constexpr bool grows = requires { requires Aggregate::grows; };
        std::int64_t number = 0;
        Aggregate value{};

        void merge(const numbered& later) { value.merge(later.value); }
    };

    struct shortcut {
        std::int64_t number = 0;
        table* pane = nullptr;
    };

    static constexpr std::int64_t pane_of(std::int64_t time) {
        const std::int64_t rest = time % width;
        return time / width - (rest < phase ? 1 : 0) - (rest < phase - width ? 1 : 0);
    }
    static constexpr wide edge(wide pane) { return pane * width + phase; }
    static constexpr wide end_after(wide pane) {
        return (floor_divide(pane - offset - size, slide) + 1) * slide + offset + size;
    }
    static constexpr std::int64_t window_number(wide pane) {
        return static_cast<std::int64_t>(floor_divide(pane - offset, slide));
    }

    [[nodiscard]] wide next_window_end() const {
        if (!recent_.empty()) return recent_end_;
        return open_.empty() ? beyond + 1 : end_after(open_.begin()->first);
    }

    [[gnu::noinline]] table& find(std::int64_t number) {
        if (spare_.empty() || open_.contains(number)) return open_[number];
        spare_.back().key() = number;
        table& reused = open_.insert(std::move(spare_.back())).position->second;
        spare_.pop_back();
        return reused;
    }

    /// Calls `use(number, entry)` for all that the first open pane has, and removes that.
    void take_pane(auto use) {
        typename open_panes::node_type first = open_.extract(open_.begin());
        shortcuts_[static_cast<std::size_t>(first.key()) % shortcuts_.size()] = {};
        for (auto& each : first.mapped()) use(first.key(), each);
        if (!spare_.empty() && (first.mapped().size() > 1024 || spare_.size() > 256)) return;
        first.mapped().clear();
        spare_.push_back(std::move(first));
    }

    void fire(wide until, auto& ctx, auto& emit) {
        for (wide end = next_window_end(); end <= until; end = next_window_end()) {
            const std::int64_t number = window_number(end - size);
            const auto release = [&](const Key& key, auto total) {
                inputs.release([&] { return std::pair{key, number}; }, ctx,
                               [&] { emit(key, edge(end - size), edge(end), total()); });
            };
            if constexpr (size == 1) {
                take_pane([&](std::int64_t /*pane*/, auto& each) {
                    release(each.key, [&]() -> Aggregate&& { return std::move(each.value); });
                });
            } else {
                slide_to(end, release);
            }
        }
    }

    void slide_to(wide end, auto& release) {
        while (!open_.empty() && open_.begin()->first < end) {
            take_pane([&](std::int64_t pane, auto& each) {
                recent_.update(each.key, [&](auto& queue) { queue.push({pane, std::move(each.value)}); });
            });
        }
        for (std::size_t i = 0; i < recent_.size();) {
            auto& each = recent_.begin()[i];
            release(each.key, [&] { return each.value.total().value; });
            while (!each.value.empty() && each.value.front().number < end - size + slide) each.value.pop();
            if (each.value.empty()) recent_.extract(each);
            else ++i;
        }
        recent_end_ = end + slide;
    }

    std::int64_t closed_ = pane_of(INT64_MIN); ///< The panes before this one have ended.
    std::array<shortcut, 64> shortcuts_{};
    open_panes open_;
    std::vector<typename open_panes::node_type> spare_;
    flat_table<Key, std::conditional_t<size == 1, char, sliding_queue<numbered>>>
        recent_; ///< What ended panes hold of the next window.
    wide recent_end_ = 0;
};

} // namespace sleet::detail
