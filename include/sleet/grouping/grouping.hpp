// What a routing policy is. The built-in ones have no other door than a user's.
#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>

namespace sleet {

/// One sending task's view of a subscription.
struct route {
    std::size_t sender_index = 0;
    std::size_t sender_count = 0;
    std::size_t tasks = 0;                    ///< How many tasks the receiving bolt has.
    std::span<const std::size_t> local_tasks; ///< Those in the sender's worker. Valid only during `prepare`.
};

namespace detail {

template <class Choice>
concept one_task = std::integral<std::remove_cvref_t<Choice>>;

template <class Choice>
concept task_choice = one_task<Choice> || requires(Choice& choice) {
    { *std::begin(choice) } -> one_task;
    std::end(choice);
};

} // namespace detail

/// Decides which of a bolt's tasks get a tuple: `choose(tuple, tasks)` returns an index below `tasks`, or a range of
/// such indices, which may be empty. Each sending task has its own object, so it may keep state without a lock.
/// An optional `prepare(const route&)` runs before the first tuple, and again after a rebalance. One that returns an
/// index and declares `static constexpr bool skip_if_single = true` is not asked when there is only one task.
template <class Grouping, class Tuple>
concept grouping = std::default_initializable<Grouping> && requires(Grouping& policy, const Tuple& tuple) {
    { policy.choose(tuple, std::size_t{}) } -> detail::task_choice;
};

} // namespace sleet
