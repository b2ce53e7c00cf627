#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>

namespace sleet::detail {

/// All that a channel knows of its tuples' type.
struct slot_type {
    std::size_t size;
    std::size_t alignment;
    bool owns_nothing;
    void (*destroy)(std::byte* first, std::byte* last);
};

template <class T>
T* slot_at(std::byte* address) {
    return reinterpret_cast<T*>(address);
}

/// `Tuple` is the user's part of the slot.
template <class T, class Tuple = T>
inline constexpr slot_type slot_type_of{
    sizeof(T), alignof(T), std::is_trivially_destructible_v<Tuple>,
    [](std::byte* first, std::byte* last) { std::destroy(slot_at<T>(first), slot_at<T>(last)); }};

/// A control record. It travels in line with the tuples, at the front of a block.
enum class mark : unsigned char {
    none,
    unblock,      ///< A tracked spout cannot go on until something is acked.
    at_cap,       ///< The same, and it has more to emit.
    flush,        ///< No fresh tuple follows, though replays may.
    end_of_stream ///< Nothing follows. It implies `flush`.
};

/// The memory of a block. Blocks can trade it, which moves their tuples to another channel without a copy.
struct storage {
    void* allocation = nullptr;
    std::byte* first = nullptr;
    std::size_t capacity = 0; ///< In bytes.

    [[nodiscard]] std::byte* last() const { return first + capacity; }

    /// `last()` counts as inside. Each allocation has a byte to spare, so that is never the `first` of another.
    [[nodiscard]] bool spans(const std::byte* cursor) const {
        return reinterpret_cast<std::uintptr_t>(cursor) - reinterpret_cast<std::uintptr_t>(first) <= capacity;
    }
};

/// A run of slots.
struct block {
    /// The sender sets it, with release, after `end`; the receiver's acquire then sees all of this block.
    std::atomic<block*> next{nullptr};
    std::byte* begin = nullptr; ///< The first tuple.
    std::byte* end = nullptr;   ///< Past the last tuple. Valid once `next` is set.
    storage room;
    mark front = mark::none;

    /// With no capacity, it still has an address of its own for the cursor.
    block(std::size_t capacity, std::size_t alignment) {
        void* slots = &room;
        if (std::size_t space = capacity + alignment; capacity > 0) {
            slots = room.allocation = ::operator new(space);
            std::align(alignment, capacity, slots, space);
        }
        begin = room.first = static_cast<std::byte*>(slots);
        room.capacity = capacity;
    }
    block(const block&) = delete;
    block& operator=(const block&) = delete;
    ~block() { ::operator delete(room.allocation); }
};

} // namespace sleet::detail
