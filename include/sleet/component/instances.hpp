#pragma once

#include <sleet/graph/shape.hpp>
#include <sleet/runtime/crew.hpp>
#include <sleet/runtime/stage.hpp>
#include <sleet/support/refuse.hpp>

#include <compare>
#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>

namespace sleet {

/// A random-access view of a component's objects, in task order. It is valid while its job lives.
template <class Component>
class
#if __has_cpp_attribute(gnu::no_dangling)
    [[gnu::no_dangling]] // The objects belong to the job, not to a temporary view.
#endif
    instances_view {
public:
    class iterator {
    public:
        using iterator_category = std::random_access_iterator_tag;
        using value_type = std::remove_const_t<Component>;
        using difference_type = std::ptrdiff_t;
        using reference = Component&;
        using pointer = Component*;

        iterator() = default;
        explicit iterator(detail::stage* const* at) : at_(at) {}

        pointer operator->() const { return static_cast<pointer>((*at_)->object); }
        reference operator*() const { return *operator->(); }
        reference operator[](difference_type offset) const { return *(*this + offset); }

        iterator& operator+=(difference_type offset) {
            at_ += offset;
            return *this;
        }
        iterator& operator-=(difference_type offset) { return *this += -offset; }
        iterator& operator++() { return *this += 1; }
        iterator& operator--() { return *this -= 1; }
        iterator operator++(int) { return iterator{at_++}; }
        iterator operator--(int) { return iterator{at_--}; }

        friend iterator operator+(iterator from, difference_type offset) { return from += offset; }
        friend iterator operator+(difference_type offset, iterator from) { return from += offset; }
        friend iterator operator-(iterator from, difference_type offset) { return from -= offset; }
        friend difference_type operator-(iterator left, iterator right) { return left.at_ - right.at_; }
        auto operator<=>(const iterator&) const = default;

    private:
        detail::stage* const* at_ = nullptr;
    };

    explicit instances_view(std::span<detail::stage* const> stages) : stages_(stages) {}

    [[nodiscard]] iterator begin() const { return iterator{stages_.data()}; }
    [[nodiscard]] iterator end() const { return iterator{stages_.data() + size()}; }
    [[nodiscard]] std::size_t size() const { return stages_.size(); }
    [[nodiscard]] bool empty() const { return stages_.empty(); }
    [[nodiscard]] Component& front() const { return *begin(); }
    [[nodiscard]] Component& back() const { return end()[-1]; }
    Component& operator[](std::size_t task_index) const { return begin()[static_cast<std::ptrdiff_t>(task_index)]; }

private:
    std::span<detail::stage* const> stages_;
};

namespace detail {

template <class Topology, name Component, bool IsConst>
auto instances_of(crew& ended) {
    constexpr std::size_t index = Topology::graph::shape.find(Component);
    if constexpr (index == missing) {
        SLEET_REFUSE("instances<...> names the unknown component [component]; correct the name", Component);
    } else {
        using type = typename Topology::graph::template component<index>;
        return instances_view<std::conditional_t<IsConst, const type, type>>{ended.instances(index)};
    }
}

} // namespace detail
} // namespace sleet

template <class Component>
inline constexpr bool std::ranges::enable_borrowed_range<sleet::instances_view<Component>> = true;
