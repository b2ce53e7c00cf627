// From ranges to blocks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace sleet::detail {

/// Whether a `Range&&` is a temporary container. Any other range may only refer to elements that someone still needs.
template <class Range>
concept owns_elements = std::is_array_v<Range> || requires { typename Range::allocator_type; } || requires {
    typename Range::value_type;
    std::tuple_size<Range>::value;
};

/// An element as an argument.
template <class Range, bool Moves>
using range_element =
    std::conditional_t<Moves, std::ranges::range_rvalue_reference_t<Range>, std::ranges::range_reference_t<Range>>;

template <bool Moves, class Range, class Use>
[[gnu::always_inline]] inline void for_each_element(Range& range, Use use) {
    for (auto next = std::ranges::begin(range); next != std::ranges::end(range); ++next)
        use(static_cast<range_element<Range, Moves>>(*next));
}

/// Makes a block of tuples that do not lie side by side. It lives on the stack, and fits the first-level cache.
template <class Tuple>
class gathering {
public:
    static constexpr std::size_t capacity = std::max<std::size_t>(8192 / sizeof(Tuple), 1);

    gathering() {} // NOLINT(modernize-use-equals-default): the tuples are not made yet.
    gathering(const gathering&) = delete;
    gathering& operator=(const gathering&) = delete;
    ~gathering() { std::destroy_n(tuples_, size_); }

    void add(Tuple&& tuple) {
        std::construct_at(tuples_ + size_, std::move(tuple));
        ++size_;
    }

    /// Adds the next `count` elements, or those before one that throws.
    template <class Element, class Iterator>
    [[gnu::always_inline]] void add(Iterator& next, std::size_t count) {
        std::size_t size = size_; // The member would be stored for each tuple, which could alias it.
        try {
            for (const std::size_t last = size + count; size < last; ++next) {
                ::new (static_cast<void*>(tuples_ + size)) Tuple(static_cast<Element>(*next));
                ++size;
            }
        } catch (...) {
            size_ = size;
            throw;
        }
        size_ = size;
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
            block.template add<Element>(next, size);
        } catch (...) {
            block.give(use);
            throw;
        }
        block.give(use);
        count -= size;
    }
}

} // namespace sleet::detail
