// Groupings that do not look at the tuple.
#pragma once

#include <sleet/grouping/grouping.hpp>
#include <sleet/support/list.hpp>

#include <cstddef>
#include <span>

namespace sleet {

/// Each sender deals its tuples round the tasks, so their shares differ by at most one.
class shuffle {
public:
    static constexpr bool skip_if_single = true;

    /// Senders start at different tasks, so that short streams spread too.
    void prepare(const route& edge) {
        if (next_ >= edge.tasks) next_ = edge.sender_index % edge.tasks;
    }

    std::size_t choose(const auto& /*tuple*/, std::size_t tasks) {
        const std::size_t chosen = next_;
        next_ = chosen + 1 == tasks ? 0 : chosen + 1;
        return chosen;
    }

private:
    std::size_t next_ = static_cast<std::size_t>(-1);
};

/// Any task.
class none : public shuffle {};

/// A shuffle over the tasks in the sender's worker, or over all if it has none.
class local_or_shuffle {
public:
    static constexpr bool skip_if_single = true;

    void prepare(const route& edge) {
        local_.clear();
        for (const std::size_t task : edge.local_tasks) local_.push_back(task);
        dealer_.prepare({edge.sender_index, edge.sender_count, local_.empty() ? edge.tasks : local_.size(), {}});
    }

    std::size_t choose(const auto& tuple, std::size_t tasks) {
        return local_.empty() ? dealer_.choose(tuple, tasks) : local_[dealer_.choose(tuple, local_.size())];
    }

private:
    detail::list<std::size_t> local_;
    shuffle dealer_;
};

/// The first task.
struct global {
    static constexpr bool skip_if_single = true;

    static std::size_t choose(const auto& /*tuple*/, std::size_t /*tasks*/) { return 0; }
};

/// Every task.
class all {
public:
    void prepare(const route& edge) {
        while (tasks_.size() < edge.tasks) tasks_.push_back(tasks_.size());
    }

    [[nodiscard]] std::span<const std::size_t> choose(const auto& /*tuple*/, std::size_t /*tasks*/) const {
        return {tasks_.begin(), tasks_.size()};
    }

private:
    detail::list<std::size_t> tasks_;
};

} // namespace sleet
