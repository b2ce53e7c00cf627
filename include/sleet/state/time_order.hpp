#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace sleet::detail {

/// Gives tuples back by time, then by sender, then by arrival. Only those that came out of order pay for a heap.
template <class Tuple>
class time_order {
public:
    struct item {
        std::int64_t time;
        std::size_t sender;
        std::uint64_t serial;
        Tuple tuple;

        item(std::int64_t at, std::size_t from, std::uint64_t number, Tuple&& content)
            : time(at), sender(from), serial(number), tuple(std::move(content)) {}
        item(item&&) = default;
        ~item() = default;
        /// A tuple need not be assignable.
        item& operator=(item&& other) noexcept {
            if (this != &other) std::destroy_at(this), std::construct_at(this, std::move(other));
            return *this;
        }

        bool operator<(const item& other) const {
            return std::tie(time, sender, serial) > std::tie(other.time, other.sender, other.serial);
        }
    };

    [[nodiscard]] bool empty() const { return ordered_.empty(); }
    [[nodiscard]] std::int64_t earliest() const {
        return strays_first() ? strays_.front().time : ordered_.front().time;
    }

    /// Returns the tuple's serial number.
    std::uint64_t push(std::int64_t time, std::size_t sender, Tuple&& tuple) {
        if (ordered_.empty() || std::tie(time, sender) >= std::tie(ordered_.back().time, ordered_.back().sender)) {
            ordered_.emplace_back(time, sender, serial_, std::move(tuple));
        } else {
            strays_.emplace_back(time, sender, serial_, std::move(tuple));
            std::push_heap(strays_.begin(), strays_.end());
        }
        return serial_++;
    }

    item pop() {
        const bool stray = strays_first();
        if (stray) std::pop_heap(strays_.begin(), strays_.end());
        item first = std::move(stray ? strays_.back() : ordered_.front());
        if (stray) strays_.pop_back();
        else ordered_.pop_front();
        return first;
    }

private:
    [[nodiscard]] bool strays_first() const { return !strays_.empty() && ordered_.front() < strays_.front(); }

    std::deque<item> ordered_;
    std::vector<item> strays_; ///< Each is earlier than the last of `ordered_`.
    std::uint64_t serial_ = 0;
};

} // namespace sleet::detail
