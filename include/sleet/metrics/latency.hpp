#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdint>
#include <map>

namespace sleet {

/// A distribution of durations, from samples that each stand for some tuples. Percentiles are within about 3%.
class latency {
public:
    void add(std::chrono::nanoseconds sample, std::uint64_t weight) {
        const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(sample.count(), 0));
        const int dropped = std::max(static_cast<int>(std::bit_width(size)) - 5, 0);
        weights_[(size >> dropped << dropped) + (std::uint64_t{1} << dropped >> 1U)] += weight;
        count_ += weight;
        sum_ += static_cast<double>(size) * static_cast<double>(weight);
    }

    /// How many tuples the samples stand for.
    [[nodiscard]] std::uint64_t count() const { return count_; }
    [[nodiscard]] std::chrono::duration<double> total() const { return std::chrono::duration<double, std::nano>{sum_}; }

    /// These are zero without samples.
    [[nodiscard]] std::chrono::nanoseconds mean() const {
        return std::chrono::nanoseconds{count_ == 0 ? 0
                                                    : static_cast<std::int64_t>(sum_ / static_cast<double>(count_))};
    }

    /// `share` is from 0 to 1.
    [[nodiscard]] std::chrono::nanoseconds percentile(double share) const {
        std::uint64_t below = 0;
        for (const auto& [middle, weight] : weights_) {
            below += weight;
            if (static_cast<double>(below) >= std::min(share, 1.0) * static_cast<double>(count_))
                return std::chrono::nanoseconds{middle};
        }
        return {};
    }

    latency& operator+=(const latency& more) {
        for (const auto& [middle, weight] : more.weights_) weights_[middle] += weight;
        count_ += more.count_;
        sum_ += more.sum_;
        return *this;
    }

    /// Leaves what was added since this was `earlier`.
    latency& operator-=(const latency& earlier) {
        for (const auto& [middle, weight] : earlier.weights_) {
            weights_[middle] -= weight;
            if (weights_[middle] == 0) weights_.erase(middle);
        }
        count_ -= earlier.count_;
        sum_ -= earlier.sum_;
        return *this;
    }

private:
    std::map<std::uint64_t, std::uint64_t> weights_; ///< By the middle of each bucket, of 16 to a power of two.
    std::uint64_t count_ = 0;
    double sum_ = 0;
};

} // namespace sleet
