// The queue from one task to another: a list of recycled blocks, with a single sender and a single receiver.
//
// The sender publishes each tuple with a plain store of its cursor, so the receiver can always take a partly filled
// block. A receiver that has caught up stops looking and sets a tripwire, and the sender tests that after each store.
//
// Without a fence between that store and that test, each side may miss the other. A fence for each tuple would cost
// more than the tuple, so the receiver's executor pays instead: it calls `audit` a little later, when the store has
// had time to land.
#pragma once

#include <sleet/channel/block.hpp>
#include <sleet/channel/mailbox.hpp>
#include <sleet/channel/runnable.hpp>
#include <sleet/channel/window.hpp>
#include <sleet/system/thread.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace sleet::detail {

/// What the channels of one subscription share.
struct channel_kind {
    slot_type slot{};
    window_limits limits;
    std::size_t edge = 0;
    /// How full a channel may get during one call into its sender.
    enum class overshoot : unsigned char {
        timed,    ///< A little, or up to the hard cap if that takes little time.
        little,   ///< Tracked tuples must not time out in a queue.
        unbounded ///< There is no back pressure at all.
    } allows = overshoot::timed;
    bool traced = false;
    std::string_view source;
    std::string_view stream;
    std::string_view target;
};

class channel;

/// The side of a task that its channels touch.
struct alignas(system::cache_line) endpoint : runnable {
    mailbox<channel> arrived;
    std::size_t index = 0; ///< Among its component's tasks.
};

/// Tuples that the receiver may use and must destroy.
struct batch {
    std::byte* first = nullptr;
    std::byte* last = nullptr;

    bool operator==(const batch&) const = default;
};

class channel {
public:
    channel() = default;
    channel(const channel&) = delete;
    channel& operator=(const channel&) = delete;

    ~channel() { close(); }

    /// Destroys the tuples that were not taken, and leaves only the counts. Both sides must have finished.
    [[gnu::noinline]] void close() {
        if (tail_ == nullptr) return;
        std::exchange(tail_, nullptr)->end = cursor();
        block* const head = head_.load(std::memory_order_relaxed);
        for (block* at = head; at != nullptr; at = at->next.load(std::memory_order_relaxed)) {
            kind_->slot.destroy(at == head ? read_ : at->begin, at->end);
        }
        while (oldest_ != nullptr) delete pop_oldest();
    }

    /// Relaxed throughout: no thread of the job has started.
    void connect(const channel_kind& kind, endpoint& sender, endpoint& receiver) {
        kind_ = &kind;
        sender_ = &sender;
        receiver_ = &receiver;
        oldest_ = tail_ = new block{0, 1};
        limit_ = read_ = tail_->begin;
        head_.store(tail_, std::memory_order_relaxed);
        cursor_.store(read_, std::memory_order_relaxed);
        tripwire_.store(read_, std::memory_order_relaxed);
        origin_.store(address(read_), std::memory_order_relaxed);
    }

    [[nodiscard]] const channel_kind& kind() const { return *kind_; }
    [[nodiscard]] endpoint& sender() const { return *sender_; }
    [[nodiscard]] endpoint& receiver() const { return *receiver_; }

    // The sender's side.

    /// Relaxed: the sender is its only writer.
    [[nodiscard]] std::byte* cursor() const { return cursor_.load(std::memory_order_relaxed); }

    /// Where the cursor must stop until `extend`.
    [[nodiscard]] std::byte* limit() const { return limit_; }

    /// Publishes the tuples before `next`. Release: pairs with the acquire in `peek`.
    [[gnu::always_inline]] void publish(std::byte* next) {
        cursor_.store(next, std::memory_order_release);
        std::atomic_signal_fence(std::memory_order_seq_cst); // Only the processor may swap the store and the test.
        if (tripwire_.load(std::memory_order_relaxed) != nullptr) [[unlikely]]
            trip();
    }

    /// Moves the limit on by at least one slot and at most `slots`.
    void extend(std::size_t slots) {
        const std::size_t size = kind_->slot.size;
        if (cursor() == tail_->room.last()) {
            const std::size_t wanted = std::clamp(slots * size, min_block_bytes, max_block_bytes);
            append(obtain(std::max(wanted / size, std::size_t{1}) * size), mark::none);
        }
        limit_ = cursor() + std::min(slots * size, static_cast<std::size_t>(tail_->room.last() - cursor()));
    }

    /// Sends the tuples that are left in `from`, as its `can_part_with` allows, by trading the memory that they are in.
    /// Returns how many bytes that takes from it.
    std::size_t adopt(channel& from) {
        // Relaxed: the caller is `from`'s receiver. Its sender is done with that block until `head_` has moved on.
        block& old = *from.head_.load(std::memory_order_relaxed);
        block* const fresh = obtain(old.room.capacity);
        const batch tuples{from.read_, old.end};
        const std::size_t bytes = from.take(tuples.last);
        std::swap(old.room, fresh->room);
        from.read_ = old.begin = old.end = old.room.first;
        fresh->begin = tuples.first;
        append(fresh, mark::none);
        publish(limit_ = tuples.last);
        return bytes;
    }

    /// Sends a control record after the tuples so far. It never waits.
    [[gnu::noinline]] void send(mark record) {
        append(obtain(0), record);
        trip();
    }

    [[nodiscard]] std::uint64_t sent() const {
        return (address(cursor()) - origin_.load(std::memory_order_relaxed)) / kind_->slot.size;
    }

    /// As `sent`, from any thread. `append` stores both words with release while `version_` is odd. So if either
    /// acquire here sees a store of one that is under way, the second look at the version differs from the first.
    [[nodiscard]] std::uint64_t observe_sent() const {
        for (;; std::this_thread::yield()) {
            const unsigned version = version_.load(std::memory_order_acquire);
            const std::uintptr_t bytes =
                address(cursor_.load(std::memory_order_acquire)) - origin_.load(std::memory_order_acquire);
            if (version % 2 == 0 && version == version_.load(std::memory_order_relaxed))
                return bytes / kind_->slot.size;
        }
    }

    /// Sequentially consistent: see `take`.
    [[nodiscard]] std::uint64_t taken() const { return taken_bytes_.load() / kind_->slot.size; }

    /// Whether at most half a window is left. If not, the sender is woken when that is so.
    bool has_drained() {
        const std::uint64_t total = sent();
        const std::uint64_t enough = total - std::min<std::uint64_t>(total, flow.size() / 2);
        if (taken() >= enough) return true;
        wake_sender_at_.store(enough * kind_->slot.size);
        return taken() >= enough;
    }

    /// A swamped sender leaves that until it is held back, so that windows grow with its speed and not its wake-ups'.
    void hurry_receiver() const {
        if (!sender_->home().is_swamped()) receiver_->hurry();
    }

    /// Gets the receiver a turn, as a tuple would.
    void nudge() const {
        if (receiver_->wake(doorbell::work)) sender_->home().owe(receiver_->home());
    }

    // The receiver's side.

    /// Returns the next tuples, if any. It stops at a control record instead, and then sets `record`.
    batch peek(mark& record) {
        for (block* head = head_.load(std::memory_order_relaxed);;) {
            block* const next = head->next.load(std::memory_order_acquire);
            if (next == nullptr) {
                // While the sender changes blocks, the cursor may be in the one before or the one after.
                std::byte* const cursor = cursor_.load(std::memory_order_acquire);
                return {read_, head->room.spans(cursor) ? cursor : read_};
            }
            if (read_ != head->end) return {read_, head->end};
            head = next;
            read_ = head->begin;
            head_.store(head, std::memory_order_release); // Pairs with `obtain`: the old block may be reused.
            record = head->front;
            if (record != mark::none) return nothing();
        }
    }

    /// An empty batch at the receiver's place.
    [[nodiscard]] batch nothing() const { return {read_, read_}; }

    /// Reports that the tuples before `next` are destroyed, and returns how many bytes that adds.
    ///
    /// This stores the count and then reads the sender's request; `has_drained` does the reverse. All four are
    /// sequentially consistent, so at least one side sees the other.
    std::size_t take(std::byte* next) {
        const auto bytes = static_cast<std::size_t>(next - std::exchange(read_, next));
        const std::uint64_t total = taken_bytes_.load(std::memory_order_relaxed) + bytes;
        taken_bytes_.store(total);
        std::uint64_t request = wake_sender_at_.load();
        if (total >= request && wake_sender_at_.compare_exchange_strong(request, no_request)) {
            sender_->wake();
            sender_->hurry();
        }
        return bytes;
    }

    /// Whether `tuples` are all that is left of a finished block, and enough of it to be worth its memory.
    /// Acquire: see `block::next`.
    [[nodiscard]] bool can_part_with(batch tuples) const {
        const block& head = *head_.load(std::memory_order_relaxed);
        return head.next.load(std::memory_order_acquire) != nullptr && tuples.first == read_ &&
               tuples.last == head.end &&
               static_cast<std::size_t>(tuples.last - tuples.first) >= head.room.capacity / 4;
    }

    /// Whether the sender has gone on to another block. A hint only, so relaxed.
    [[nodiscard]] bool has_more_blocks() const {
        return head_.load(std::memory_order_relaxed)->next.load(std::memory_order_relaxed) != nullptr;
    }

    /// Lets go of the channel until there is more in it. It then turns up in the receiver's `arrived`.
    void set_tripwire() {
        tripwire_.exchange(read_, std::memory_order_acq_rel); // See `announce`.
        audit();
    }

    /// Announces the channel if the sender has passed the tripwire. Any thread may call it.
    void audit() {
        const std::byte* const wire = tripwire_.load(std::memory_order_relaxed);
        if (wire != nullptr && wire != cursor_.load(std::memory_order_relaxed)) announce();
    }

    /// Whoever clears the tripwire posts the channel, so it is posted once. Acquire-release: the poster may write
    /// `link`, and a receiver that sets the wire after this sees everything sent before it, with no audit.
    [[gnu::noinline]] bool announce() {
        if (tripwire_.exchange(nullptr, std::memory_order_acq_rel) == nullptr) return false;
        receiver_->arrived.post(*this);
        return receiver_->wake(doorbell::work);
    }

private:
    static constexpr std::size_t min_block_bytes = 128;
    static constexpr std::size_t max_block_bytes = std::size_t{32} << 10U;
    static constexpr std::uint64_t no_request = static_cast<std::uint64_t>(-1);

    static std::uintptr_t address(const std::byte* at) { return reinterpret_cast<std::uintptr_t>(at); }

    [[gnu::noinline]] void trip() {
        if (announce()) sender_->home().owe(receiver_->home());
    }

    block* pop_oldest() { return std::exchange(oldest_, oldest_->next.load(std::memory_order_relaxed)); }

    /// Reuses a block that the receiver has left, if one is large enough.
    block* obtain(std::size_t capacity) {
        while (oldest_ != head_.load(std::memory_order_acquire)) {
            block* const spare = pop_oldest();
            spare->begin = spare->room.first;
            if (spare->room.capacity >= capacity) return spare;
            delete spare;
        }
        return new block{capacity, kind_->slot.alignment};
    }

    void append(block* fresh, mark record) {
        fresh->next.store(nullptr, std::memory_order_relaxed);
        fresh->front = record;
        tail_->end = cursor();
        const std::uintptr_t bytes = address(tail_->end) - origin_.load(std::memory_order_relaxed);
        std::exchange(tail_, fresh)->next.store(fresh, std::memory_order_release);
        limit_ = fresh->begin;
        const unsigned version = version_.load(std::memory_order_relaxed);
        version_.store(version + 1, std::memory_order_relaxed);
        origin_.store(address(limit_) - bytes, std::memory_order_release);
        cursor_.store(limit_, std::memory_order_release);
        version_.store(version + 2, std::memory_order_release);
    }

    // Written by the sender for each tuple.
    alignas(system::cache_line) std::atomic<std::byte*> cursor_{nullptr};
    std::byte* limit_ = nullptr;
    std::atomic<std::byte*> tripwire_{nullptr}; ///< Where the receiver stopped, or null while it has the channel.
    block* tail_ = nullptr;
    block* oldest_ = nullptr;
    std::atomic<std::uintptr_t> origin_{0}; ///< Where the first tuple would be, if all lay before the cursor.
    std::atomic<unsigned> version_{0};

public:
    bool congested = false; ///< For the sender.
    window flow;            ///< For the sender.

private:
    const channel_kind* kind_ = nullptr;
    endpoint* sender_ = nullptr;
    endpoint* receiver_ = nullptr;

    // Written by the receiver for each batch.
    alignas(system::cache_line) std::atomic<block*> head_{nullptr};
    std::byte* read_ = nullptr;
    std::atomic<std::uint64_t> taken_bytes_{0};
    std::atomic<std::uint64_t> wake_sender_at_{no_request};

public:
    channel* link = nullptr; ///< For the receiver's lists.
    bool flushed = false;    ///< For the receiver.
};

} // namespace sleet::detail
