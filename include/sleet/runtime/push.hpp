// The path of every tuple into a channel.
#pragma once

#include <sleet/channel/channel.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/system/thread.hpp>

#include <cstddef>
#include <new>

namespace sleet::detail {

/// Where to construct the next tuple. Null means that the job is aborting, and the tuple is to be dropped.
[[gnu::always_inline]] inline std::byte* claim_slot(channel& to) {
    std::byte* slot = to.cursor();
    if (slot == to.limit()) [[unlikely]] {
        if (!task_core::make_room(to)) return nullptr;
        slot = to.cursor();
    }
    if (slot == nullptr) __builtin_unreachable(); // Spares the caller's test.
    return slot;
}

template <class Slot>
[[gnu::always_inline]] inline void publish_slot(channel& to, std::byte* slot) {
    system::prefetch_for_write<1024>(slot);
    to.publish(slot + sizeof(Slot));
}

template <class Slot>
[[gnu::always_inline]] inline void push(channel& to, const Slot& value) {
    if (std::byte* const slot = claim_slot(to)) {
        ::new (slot) Slot(value);
        publish_slot<Slot>(to, slot);
    }
}

} // namespace sleet::detail
