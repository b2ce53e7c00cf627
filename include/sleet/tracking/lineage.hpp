// What a tracked tuple carries, and what the ackers are told.
#pragma once

#include <sleet/support/list.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace sleet::detail {

/// Names one emit of a tracked spout, or none if it is zero: a slot in the ackers' tables, which its spout task
/// reuses, and the generation of that use. A later generation is a greater number. The lowest bit is always clear.
enum class root_id : std::uint64_t {};

inline constexpr unsigned slot_bits = 28;
inline constexpr std::uint64_t max_slots = std::uint64_t{1} << slot_bits;
inline constexpr std::uint64_t one_generation = max_slots << 1U;

constexpr std::uint32_t slot_of(root_id root) {
    return static_cast<std::uint32_t>(static_cast<std::uint64_t>(root) >> 1U & (max_slots - 1));
}

constexpr std::size_t acker_of(root_id root, std::size_t ackers) {
    return ackers == 1 ? 0 : slot_of(root) % static_cast<std::uint32_t>(ackers);
}

/// The roots that a tuple descends from, in one word. Several are kept in a list that its descendants share.
class root_set {
public:
    root_set() = default;
    explicit root_set(root_id root) : bits_(root) {}

    /// `roots` must be distinct, since two equal ones would cancel each other.
    explicit root_set(list<root_id> roots)
        : bits_(root_id{reinterpret_cast<std::uintptr_t>(new shared_list{{1}, std::move(roots)}) | 1U}) {}

    /// The count is kept as a shared_ptr's is: relaxed to add, acquire-release to drop.
    root_set(const root_set& other) noexcept : bits_(other.bits_) {
        if (is_shared()) [[unlikely]]
            shared()->users.fetch_add(1, std::memory_order_relaxed);
    }
    root_set(root_set&& other) noexcept : bits_(std::exchange(other.bits_, root_id{})) {}
    root_set& operator=(root_set other) noexcept {
        std::swap(bits_, other.bits_);
        return *this;
    }
    [[gnu::always_inline]] ~root_set() {
        if (is_shared()) [[unlikely]]
            drop(shared());
    }

    /// Equal sets that were joined apart count as different.
    bool operator==(const root_set&) const = default;

    [[nodiscard]] bool empty() const { return bits_ == root_id{}; }

    [[nodiscard]] std::span<const root_id> all() const {
        if (is_shared()) [[unlikely]]
            return {shared()->roots.begin(), shared()->roots.size()};
        return {&bits_, empty() ? 0U : 1U};
    }

private:
    struct shared_list {
        std::atomic<std::size_t> users;
        list<root_id> roots;
    };

    [[nodiscard]] bool is_shared() const { return (static_cast<std::uint64_t>(bits_) & 1U) != 0; }

    [[nodiscard]] shared_list* shared() const {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return reinterpret_cast<shared_list*>(static_cast<std::uint64_t>(bits_) - 1);
    }

    [[gnu::noinline]] static void drop(shared_list* list) {
        if (list->users.fetch_sub(1, std::memory_order_acq_rel) == 1) delete list;
    }

    root_id bits_{};
};

/// A tuple's place in its trees. Each delivery has a random edge id, which reaches the acker twice: in the ack of its
/// parent, and in its own. A tree is done when all that has reached the acker XORs to zero.
struct lineage {
    root_set roots;
    std::uint64_t edges = 0; ///< Its own edge id, XOR those of its children so far.
};

/// A slot of a tracked edge.
template <class Tuple>
struct envelope {
    Tuple tuple; ///< First, so that no edge is drawn if its constructor throws.
    lineage parents;
};

/// How many of the first `most` slots in a row have the roots of the first.
template <class Tuple>
std::size_t count_kin(std::span<envelope<Tuple>> slots, std::size_t most) {
    std::size_t count = 1;
    while (count < most && count < slots.size() && slots[count].parents.roots == slots[0].parents.roots) ++count;
    return count;
}

enum class signal : std::uint8_t { open, ack, fail, extend };

/// To an acker, or from it to a spout.
struct ack_message {
    root_id root{};
    std::uint64_t edges = 0;
    std::uint32_t entry = 0;      ///< The spout's own index of the root: in `open`, and in the acker's answer.
    std::uint32_t spout : 24 = 0; ///< In `open`: which of the acker's channels leads back.
    signal says : 8 = signal::ack;
};

} // namespace sleet::detail
