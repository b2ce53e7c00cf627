#pragma once

#include <sleet/channel/block.hpp>
#include <sleet/runtime/task_core.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

namespace sleet::detail {

/// A string or a vector, whose elements another core has just written.
template <class Slot>
concept has_remote_elements = requires(const Slot& slot) {
    typename Slot::allocator_type;
    static_cast<const void*>(slot.data());
};

inline constexpr std::ptrdiff_t lookahead = 4;

template <class Slot>
[[gnu::always_inline]] inline std::span<Slot> unread_slots(const task_core& task) {
    return {slot_at<Slot>(task.input.unread.first), slot_at<Slot>(task.input.unread.last)};
}

/// Calls `use(slot)` on the task's unread slots and destroys them, until they or its quantum run out. It takes at
/// least one and at most `most`, and returns how many. `use` deals with the exceptions of user code.
template <class Slot, class Use>
[[gnu::always_inline]] inline std::size_t for_each_unread(task_core& task, Use use,
                                                          std::size_t most = quantum::unlimited) {
    const std::span<Slot> unread = unread_slots<Slot>(task);
    Slot* const first = unread.data();
    Slot* const last = first + std::clamp<std::size_t>(task.calls.left(), 1, std::min(unread.size(), most));
    Slot* next = first;
    do {
        if constexpr (has_remote_elements<Slot>) {
            if (last - next > lookahead) __builtin_prefetch(next[lookahead].data());
        }
        use(*next);
        std::destroy_at(next++);
    } while (next != last && !task.calls.interrupted());
    task.calls.spend(static_cast<std::size_t>(next - first));
    task.input.unread.first = reinterpret_cast<std::byte*>(next);
    return static_cast<std::size_t>(next - first);
}

/// The same with one call of `use(span)`, which may hand the tuples on. That may take a whole quantum's time.
template <class Tuple, class Use>
void lend_unread(task_core& task, Use use) {
    inbox& input = task.input;
    const std::span<Tuple> unread = unread_slots<Tuple>(task);
    const bool is_stepped = task.stages.head().traced || task.job().simulation() != nullptr;
    const std::span<Tuple> block =
        unread.first(std::min(unread.size(), is_stepped ? task.calls.size() : task.calls.affordable()));
    input.lent = {input.unread.first, input.unread.first + block.size_bytes()};
    use(block);
    if (const batch kept = std::exchange(input.lent, {}); kept != batch{}) {
        std::destroy(block.begin(), block.end());
        input.unread.first = kept.last;
    }
    task.calls.spend(block.size());
}

} // namespace sleet::detail
