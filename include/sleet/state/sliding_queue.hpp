#pragma once

#include <sleet/state/aggregates.hpp>

#include <cstddef>
#include <cstdint>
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
    [[nodiscard]] bool empty() const { return first_ == panes_.size(); }
    [[nodiscard]] std::int64_t oldest() const { return panes_[first_].number; }

    void push(std::int64_t number, Aggregate&& value) {
        if constexpr (!grows) {
            if (back_ == panes_.size()) back_total_ = value;
            else merge_whole(back_total_, std::as_const(value));
        }
        panes_.push_back({number, std::move(value)});
    }

    void pop() {
        if (first_ == back_) {
            panes_.erase(panes_.begin(), panes_.begin() + static_cast<std::ptrdiff_t>(first_));
            first_ = 0;
            back_ = panes_.size();
            for (std::size_t i = back_ - 1; !grows && i > 1; --i)
                merge_whole(panes_[i - 1].value, std::as_const(panes_[i].value));
        }
        ++first_;
    }

    [[nodiscard]] Aggregate total() const {
        if (!grows && first_ == back_) return back_total_;
        Aggregate all = panes_[first_].value;
        for (std::size_t i = first_ + 1; grows && i < panes_.size(); ++i) all.merge(panes_[i].value);
        if (!grows && back_ != panes_.size()) all.merge(back_total_);
        return all;
    }

private:
    static constexpr bool grows = requires { requires Aggregate::grows; };

    struct pane {
        std::int64_t number;
        Aggregate value;
    };

    std::vector<pane> panes_;
    std::size_t first_ = 0;
    std::size_t back_ = 0;
    Aggregate back_total_{};
};

} // namespace sleet::detail
