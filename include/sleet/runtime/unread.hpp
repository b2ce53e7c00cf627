#pragma once

#include <sleet/channel/block.hpp>
#include <sleet/runtime/task_core.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>

namespace sleet::detail {

/// Calls `use(slot)` on the task's unread slots and destroys them, until they or its quantum run out. It takes at
/// least one and at most `most`, and returns how many. `use` deals with the exceptions of user code.
template <class Slot, class Use>
[[gnu::always_inline]] inline std::size_t for_each_unread(task_core& task, Use use,
                                                          std::size_t most = quantum::unlimited) {
    Slot* const first = slot_at<Slot>(task.input.unread.first);
    const auto unread = static_cast<std::size_t>(slot_at<Slot>(task.input.unread.last) - first);
    Slot* const last = first + std::clamp<std::size_t>(task.calls.left(), 1, std::min(unread, most));
    Slot* next = first;
    do {
        use(*next);
        std::destroy_at(next++);
    } while (next != last && !task.calls.interrupted());
    task.calls.spend(static_cast<std::size_t>(next - first));
    task.input.unread.first = reinterpret_cast<std::byte*>(next);
    return static_cast<std::size_t>(next - first);
}

} // namespace sleet::detail
