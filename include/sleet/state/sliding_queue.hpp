#pragma once

#include <sleet/state/aggregates.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace sleet::detail {

/// A queue of the aggregates of panes, which gives their merge in constant time on average.
///
/// New panes go on the back, which keeps its running merge. When the front runs out, the back becomes the front, and
/// each of its panes takes in all that follow it. So no aggregate needs an inverse, and merges keep their order.
/// That would take quadratic memory for an aggregate that grows, whose panes are merged only when asked.
template <class Aggregate>
class sliding_queue {
public:
    [[nodiscard]] bool empty() const { return first_ == end_; }
    [[nodiscard]] std::size_t size() const { return end_ - first_; }
    /// The oldest pane, which may have taken in later ones.
    [[nodiscard]] const Aggregate& front() const { return at(first_); }

    void push(Aggregate&& value) {
        if (end_ - first_ == mask_ + 1) [[unlikely]]
            grow();
        if constexpr (!grows) {
            if (back_ == end_) back_total_ = value;
            else merge_whole(back_total_, std::as_const(value));
        }
        ring_[end_++ & mask_] = std::move(value);
    }

    void pop() {
        if (first_ == back_) [[unlikely]] {
            back_ = end_;
            for (place i = end_ - 1; !grows && i - first_ > 1; --i) merge_whole(ring_[(i - 1) & mask_], at(i));
        }
        if constexpr (!std::is_trivially_destructible_v<Aggregate>) ring_[first_ & mask_] = Aggregate{};
        ++first_;
    }

    [[nodiscard]] Aggregate total() const {
        if (!grows && first_ == back_) return back_total_;
        Aggregate all = at(first_);
        for (place i = first_ + 1; grows && i != end_; ++i) all.merge(at(i));
        if (!grows && back_ != end_) all.merge(back_total_);
        return all;
    }

private:
    using place = std::uint32_t;

    static constexpr bool grows = requires { requires Aggregate::grows; };

    [[nodiscard]] const Aggregate& at(place i) const { return ring_[i & mask_]; }

    [[gnu::noinline]] void grow() {
        std::vector<Aggregate> larger(std::max<std::size_t>(2 * ring_.size(), 2));
        for (place i = first_; i != end_; ++i) larger[i & (larger.size() - 1)] = std::move(ring_[i & mask_]);
        ring_ = std::move(larger);
        mask_ = static_cast<place>(ring_.size() - 1);
    }

    std::vector<Aggregate> ring_;
    place mask_ = UINT32_MAX;
    // These only grow, and wrap round. The front is from the first to the second.
    place first_ = 0;
    place back_ = 0;
    place end_ = 0;
    Aggregate back_total_{};
};

} // namespace sleet::detail
