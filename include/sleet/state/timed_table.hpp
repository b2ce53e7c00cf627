#pragma once

#include <sleet/state/flat_table.hpp>
#include <sleet/support/timestamp.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace sleet::detail {

/// A table in which each key is due at a time of its own, which `Value::due()` tells.
///
/// Putting that time off costs nothing: the key keeps its place in the heap, and is put back when it comes up.
template <class Key, class Value>
class timed_table {
public:
    struct scheduled : Value {
        std::int64_t queued_for = no_time;
    };
    using value_type = entry<Key, scheduled>;

    flat_table<Key, scheduled> table;

    /// Call this when an entry's time may have come forward. Returns true if it has.
    [[gnu::always_inline]] bool schedule(value_type& changed) {
        if (changed.value.due() >= changed.value.queued_for) [[likely]]
            return false;
        enqueue(changed);
        return true;
    }

    /// Nothing is due before this.
    [[nodiscard]] std::int64_t earliest() const { return heap_.empty() ? no_time : heap_.front().due; }

    /// The entry that is due first, if that is by `time`. Schedule it again, or extract it.
    value_type* pop(std::int64_t time) {
        while (!heap_.empty() && heap_.front().due <= time) {
            std::pop_heap(heap_.begin(), heap_.end());
            const std::int64_t due = heap_.back().due;
            value_type* const found = table.find(heap_.back().key);
            heap_.pop_back();
            if (found == nullptr || found->value.queued_for != due) continue;
            found->value.queued_for = no_time;
            if (found->value.due() == due) return found;
            schedule(*found);
        }
        return nullptr;
    }

private:
    struct appointment {
        std::int64_t due;
        Key key;

        bool operator<(const appointment& other) const { return due > other.due; }
    };

    [[gnu::noinline]] void enqueue(value_type& changed) {
        changed.value.queued_for = changed.value.due();
        heap_.push_back({changed.value.queued_for, changed.key});
        std::push_heap(heap_.begin(), heap_.end());
        if (heap_.size() > 2 * table.size() + 64) prune();
    }

    /// Drops the appointments of keys that have gone or come forward.
    void prune() {
        std::vector<appointment> live;
        for (const value_type& each : table) {
            if (each.value.queued_for != no_time) live.push_back({each.value.queued_for, each.key});
        }
        std::make_heap(live.begin(), live.end());
        heap_ = std::move(live);
    }

    std::vector<appointment> heap_;
};

} // namespace sleet::detail
