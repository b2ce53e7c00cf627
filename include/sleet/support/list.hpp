#pragma once

#include <cstddef>
#include <utility>

namespace sleet::detail {

/// The little of std::vector that the runtime needs. Every program compiles the runtime, and a dozen instances of the
/// real one are a noticeable part of that. Spare elements exist, default-constructed.
template <class T>
class list {
public:
    constexpr list() = default;
    [[gnu::noinline]] constexpr list(const list& other) {
        for (const T& item : other) push_back(item);
    }
    constexpr list(list&& other) noexcept { swap(other); }
    constexpr list& operator=(list other) noexcept {
        swap(other);
        return *this;
    }
    constexpr ~list() { delete[] items_; }

    [[nodiscard]] constexpr std::size_t size() const { return size_; }
    [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
    [[nodiscard]] constexpr T* begin() const { return items_; }
    [[nodiscard]] constexpr T* end() const { return items_ + size_; }
    [[nodiscard]] constexpr T& back() const { return items_[size_ - 1]; }
    constexpr T& operator[](std::size_t index) const { return items_[index]; }

    constexpr void push_back(T item) {
        resize(size_ + 1);
        back() = std::move(item);
    }
    constexpr void pop_back() { --size_; }
    constexpr void clear() { size_ = 0; }

    /// Elements beyond the old size hold whatever they last did, or else are value-initialised.
    constexpr void resize(std::size_t size) {
        if (size > capacity_) grow(size > 2 * capacity_ ? size : 2 * capacity_);
        size_ = size;
    }

    constexpr void swap(list& other) noexcept {
        other.items_ = std::exchange(items_, other.items_);
        other.size_ = std::exchange(size_, other.size_);
        other.capacity_ = std::exchange(capacity_, other.capacity_);
    }

private:
    [[gnu::noinline]] constexpr void grow(std::size_t capacity) {
        T* const old = std::exchange(items_, new T[capacity]());
        for (std::size_t i = 0; i < size_; ++i) items_[i] = std::move(old[i]);
        delete[] old;
        capacity_ = capacity;
    }

    T* items_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

} // namespace sleet::detail
