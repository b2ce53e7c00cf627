#pragma once

#include <sleet/state/aggregates.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace sleet::detail {

/// A queue of the aggregates of numbered panes, which gives their merge in constant time on average.
///
/// New panes go on the back, which keeps its running merge. When the front runs out, the back becomes the front, and
/// each of its panes takes in all that follow it. So no aggregate needs an inverse, and merges keep their order.
/// That would take quadratic memory for an aggregate that grows, whose panes are merged only when asked.
template <class Aggregate>
class sliding_queue {
public:
    [[nodiscard]] bool empty() const { return first_ == end_; }
    [[nodiscard]] std::int64_t oldest() const { return ring_[first_ & mask_].number; }

    void push(std::int64_t number, Aggregate&& value) {
        if (end_ - first_ == ring_.size()) [[unlikely]]
            grow();
        if constexpr (!grows) {
            if (back_ == end_) back_total_ = value;
            else merge_whole(back_total_, std::as_const(value));
        }
        ring_[end_++ & mask_] = {number, std::move(value)};
    }

    void pop() {
        if (first_ == back_) [[unlikely]] {
            back_ = end_;
            for (std::size_t i = back_ - 1; !grows && i > first_ + 1; --i)
                merge_whole(ring_[(i - 1) & mask_].value, at(i));
        }
        if constexpr (!std::is_trivially_destructible_v<Aggregate>) ring_[first_ & mask_] = {};
        ++first_;
    }

    [[nodiscard]] Aggregate total() const {
        if (!grows && first_ == back_) return back_total_;
        Aggregate all = at(first_);
        for (std::size_t i = first_ + 1; grows && i < end_; ++i) all.merge(at(i));
        if (!grows && back_ != end_) all.merge(back_total_);
        return all;
    }

private:
    static constexpr bool grows = requires { requires Aggregate::grows; };

    struct pane {
        std::int64_t number = 0;
        Aggregate value{};
    };

    [[nodiscard]] const Aggregate& at(std::size_t place) const { return ring_[place & mask_].value; }

    [[gnu::noinline]] void grow() {
        std::vector<pane> larger(std::max<std::size_t>(2 * ring_.size(), 2));
        for (std::size_t i = first_; i < end_; ++i) larger[i & (larger.size() - 1)] = std::move(ring_[i & mask_]);
        ring_ = std::move(larger);
        mask_ = ring_.size() - 1;
    }

    std::vector<pane> ring_;
    std::size_t mask_ = 0;
    // These only grow. The front is from the first to the second.
    std::size_t first_ = 0;
    std::size_t back_ = 0;
    std::size_t end_ = 0;
    Aggregate back_total_{};
};

} // namespace sleet::detail
