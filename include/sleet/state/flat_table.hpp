#pragma once

#include <sleet/grouping/hash.hpp>
#include <sleet/support/clock.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

namespace sleet {

/// A key and what is known of it.
template <class Key, class Value>
struct entry {
    Key key;
    Value value;

    bool operator==(const entry&) const = default;
};

/// A hash table whose entries lie in one array, in the order added until one is erased. Any change may move them.
///
/// It takes any key that `fields` does, and looks up by any type that compares equal to it.
template <class Key, class Value>
class flat_table {
public:
    using value_type = entry<Key, Value>;

    [[nodiscard]] std::size_t size() const { return entries_.size(); }
    [[nodiscard]] bool empty() const { return entries_.empty(); }
    [[nodiscard]] value_type* begin() { return entries_.data(); }
    [[nodiscard]] value_type* end() { return entries_.data() + size(); }
    [[nodiscard]] const value_type* begin() const { return entries_.data(); }
    [[nodiscard]] const value_type* end() const { return entries_.data() + size(); }

    /// Null if there is no such key.
    [[nodiscard]] value_type* find(const auto& key) {
        const std::size_t number = number_of(key, tag_of(key));
        return number == 0 ? nullptr : &entries_[number - 1];
    }
    [[nodiscard]] const value_type* find(const auto& key) const { return const_cast<flat_table&>(*this).find(key); }

    /// Calls `change(value)`, on the result of `make()` if the key is new. If that throws, a new key is not added.
    template <class Change, class Make>
    [[gnu::always_inline]] value_type& update(const auto& key, Change change, Make make) {
        const std::uint32_t tag = tag_of(key);
        if (const std::size_t number = number_of(key, tag); number != 0) [[likely]] {
            value_type& known = entries_[number - 1];
            change(known.value);
            return known;
        }
        value_type fresh{Key(key), make()};
        change(fresh.value);
        return add(tag, std::move(fresh));
    }

    template <class Change>
    [[gnu::always_inline]] value_type& update(const auto& key, Change change) {
        return update(key, change, [] { return Value{}; });
    }

    template <class Lookup>
    Value& operator[](const Lookup& key) {
        return update(key, [](Value& /*value*/) {}).value;
    }

    /// Guesses where the keys of `batch` are, for `update_near`. With no branch on what it finds, its cache misses
    /// overlap, as those of one look-up after another do not.
    void locate(std::span<const value_type> batch, std::uint32_t* guesses) const {
        if (slots_.empty()) return;
        for (const value_type& each : batch) {
            const std::uint32_t tag = tag_of(each.key);
            const slot first = slots_[home(tag)];
            const std::uint32_t is_first = first.tag == tag ? UINT32_MAX : 0;
            *guesses++ = (first.number & is_first) | (slots_[after(home(tag))].number & ~is_first);
        }
    }

    /// As `update`. `guess` is zero, or from a `locate` since which nothing was removed.
    template <class Change>
    [[gnu::always_inline]] void update_near(std::uint32_t guess, const Key& key, Change change) {
        if (guess != 0 && entries_[guess - 1].key == key) [[likely]]
            change(entries_[guess - 1].value);
        else update(key, change);
    }

    /// Removes an entry and returns it. The last one takes its place.
    value_type extract(value_type& old) {
        const auto number = static_cast<std::uint32_t>(&old - begin() + 1);
        vacate(slot_of(number));
        value_type taken = std::move(old);
        if (number != size()) {
            slots_[slot_of(static_cast<std::uint32_t>(size()))].number = number;
            std::destroy_at(&old); // A value need not be assignable.
            std::construct_at(&old, std::move(entries_.back()));
        }
        entries_.pop_back();
        if (slots_.size() > 8192 && size() < capacity() / 16) shrink();
        return taken;
    }

    /// Keeps the memory, unless little of it was in use.
    void clear() {
        const bool sparse = size() < capacity() / 16;
        entries_.clear();
        if (sparse) *this = flat_table{};
        else slots_.assign(slots_.size(), {});
    }

private:
    /// Open addressing, with each tag at or soon after the place that its top bits name.
    struct slot {
        std::uint32_t tag = 0;
        std::uint32_t number = 0; ///< Of the entry, from 1.
    };

    /// The seed is this process's own, so input cannot be made to collide. No order depends on it.
    [[nodiscard, gnu::always_inline]] std::uint32_t tag_of(const auto& key) const {
        return static_cast<std::uint32_t>(detail::absorb(seed_, key) * 0xd6e8feb86659fd93U >> 32U);
    }

    static std::uint64_t make_seed() {
        static const auto seed =
            detail::hash(static_cast<std::uint64_t>(detail::clock::now().time_since_epoch().count()));
        return seed;
    }

    /// A key that differs from itself holds a NaN. Those with one hash are one key, or each tuple would add another.
    [[gnu::always_inline]] static bool same(const Key& known, const auto& key) {
        if constexpr (std::is_convertible_v<Key, std::string_view>) return known == key;
        else return known == key || (!(known == known) && !(key == key)); // NOLINT(misc-redundant-expression)
    }

    /// While the slots fit the cache, a second probe costs more than the space that avoids it.
    [[nodiscard]] std::size_t capacity() const { return slots_.size() / (slots_.size() <= 8192 ? 8 : 2); }
    [[nodiscard]] std::size_t home(std::uint32_t tag) const { return tag >> shift_; }
    [[nodiscard]] std::size_t after(std::size_t at) const { return (at + 1) & (UINT32_MAX >> shift_); }

    [[nodiscard, gnu::always_inline]] std::size_t number_of(const auto& key, std::uint32_t tag) const {
        if (slots_.empty()) [[unlikely]]
            return 0;
        for (std::size_t at = home(tag);; at = after(at)) {
            const slot seen = slots_[at];
            if (seen.number == 0) return 0;
            if (seen.tag == tag && same(entries_[seen.number - 1].key, key)) [[likely]]
                return seen.number;
        }
    }

    [[nodiscard]] std::size_t slot_of(std::uint32_t number) const {
        std::size_t at = home(tag_of(entries_[number - 1].key));
        while (slots_[at].number != number) at = after(at);
        return at;
    }

    [[gnu::noinline]] value_type& add(std::uint32_t tag, value_type&& fresh) {
        if (size() >= capacity()) rehash(slots_.empty() ? 27 : shift_ - 1);
        value_type& added = entries_.emplace_back(std::move(fresh));
        place({tag, static_cast<std::uint32_t>(size())});
        return added;
    }

    void place(slot filled) {
        std::size_t at = home(filled.tag);
        while (slots_[at].number != 0) at = after(at);
        slots_[at] = filled;
    }

    /// Closes the gap with each later slot that may be as early.
    void vacate(std::size_t gap) {
        const std::size_t mask = slots_.size() - 1;
        for (std::size_t at = after(gap); slots_[at].number != 0; at = after(at)) {
            if (((at - home(slots_[at].tag)) & mask) >= ((at - gap) & mask))
                slots_[std::exchange(gap, at)] = slots_[at];
        }
        slots_[gap] = {};
    }

    void rehash(unsigned shift) {
        if (shift > 29) throw std::length_error("a task has more than 2,147,483,648 keys");
        const std::vector<slot> old = std::exchange(slots_, std::vector<slot>(std::size_t{1} << (32 - shift)));
        shift_ = shift;
        for (const slot filled : old) {
            if (filled.number != 0) place(filled);
        }
    }

    [[gnu::noinline]] void shrink() {
        entries_.shrink_to_fit();
        rehash(shift_ + 2);
    }

    std::vector<slot> slots_;
    std::vector<value_type> entries_;
    std::uint64_t seed_ = make_seed();
    unsigned shift_ = 0;
};

} // namespace sleet
