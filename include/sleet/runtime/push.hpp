// The path of every tuple into a channel.
#pragma once

#include <sleet/channel/channel.hpp>
#include <sleet/runtime/back_pressure.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/system/thread.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>

namespace sleet::detail {

/// Where to construct the next tuple. Null means that the job is aborting, and the tuple is to be dropped.
[[gnu::always_inline]] inline std::byte* claim_slot(channel& to) {
    std::byte* slot = to.cursor();
    if (slot == to.limit()) [[unlikely]] {
        if (!make_room(to)) return nullptr;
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

/// Moves the tuples into the channel, or copies them if they are const.
template <class Tuple>
void push_block(task_core& task, channel& to, std::span<Tuple> tuples) {
    if constexpr (!std::is_const_v<Tuple>) {
        const std::span<std::byte> bytes = std::as_writable_bytes(tuples);
        if (try_hand_on(task, {bytes.data(), bytes.data() + bytes.size()}, to)) return;
    }
    // In pieces, so that the lines which the receiver has read last are on their way back before they are needed.
    // A piece that threw would be lost whole.
    constexpr bool may_throw = !std::is_nothrow_constructible_v<std::remove_const_t<Tuple>, Tuple&&>;
    constexpr std::size_t piece = may_throw ? 1 : std::max<std::size_t>(512 / sizeof(Tuple), 1);
    while (!tuples.empty()) {
        std::byte* const slot = claim_slot(to);
        if (slot == nullptr) return;
        const std::size_t count =
            std::min({tuples.size(), piece, static_cast<std::size_t>(to.limit() - slot) / sizeof(Tuple)});
        for (std::size_t at = 0; at < count * sizeof(Tuple); at += system::cache_line)
            system::prefetch_for_write<2048>(slot + at);
        std::uninitialized_move_n(tuples.data(), count, slot_at<std::remove_const_t<Tuple>>(slot));
        to.publish(slot + count * sizeof(Tuple));
        tuples = tuples.subspan(count);
    }
}

} // namespace sleet::detail
