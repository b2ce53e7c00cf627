#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <new>
#include <span>
#include <utility>

namespace sleet::detail {

/// Makes a block of tuples that do not lie side by side. It lives on the stack, and fits the first-level cache.
template <class Tuple>
class gathering {
public:
    static constexpr std::size_t capacity = std::max<std::size_t>(8192 / sizeof(Tuple), 1);

    gathering() {} // NOLINT(modernize-use-equals-default): the tuples are not made yet.
    gathering(const gathering&) = delete;
    gathering& operator=(const gathering&) = delete;
    ~gathering() { std::destroy_n(tuples_, size_); }

    template <class Value>
    [[gnu::always_inline]] void add(Value&& value) {
        ::new (static_cast<void*>(tuples_ + size_)) Tuple(std::forward<Value>(value));
        ++size_;
    }

    /// Calls `use(span)`, unless it is empty.
    template <class Use>
    void give(Use&& use) {
        if (size_ > 0) use(std::span<Tuple>{tuples_, size_});
    }

private:
    union {
        Tuple tuples_[capacity]; // NOLINT(*-avoid-c-arrays)
    };
    std::size_t size_ = 0;
};

/// Calls `use(span)` on blocks made of the elements of a sized range. If one throws, those before it are used first.
template <class Tuple, class Element, class Range, class Use>
void gather(Range& range, Use use) {
    auto count = static_cast<std::size_t>(std::ranges::size(range));
    for (auto next = std::ranges::begin(range); count > 0;) {
        gathering<Tuple> block;
        const std::size_t size = std::min(count, block.capacity);
        try {
            for (std::size_t i = 0; i < size; ++i, ++next) block.add(static_cast<Element>(*next));
        } catch (...) {
            block.give(use);
            throw;
        }
        block.give(use);
        count -= size;
    }
}

} // namespace sleet::detail
