// Strings and numbers in constant expressions, where C++20 has no <charconv> and Clang cannot use libstdc++ 12's
// std::string.
#pragma once

#include <sleet/support/list.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace sleet::detail {

class text {
public:
    [[gnu::noinline]] constexpr text& operator+=(std::string_view more) {
        for (const char letter : more) letters_.push_back(letter);
        return *this;
    }

    [[nodiscard]] constexpr std::string_view view() const { return {letters_.begin(), letters_.size()}; }

private:
    list<char> letters_;
};

/// The digits of `number` / 10^`places`.
class decimal {
public:
    template <class Integer>
    constexpr explicit decimal(Integer number, int places = 0) {
        const auto bits = static_cast<std::uint64_t>(number);
        const bool negative = number < Integer{1} && number != Integer{0};
        write(negative ? 0 - bits : bits, negative, places);
    }

    constexpr operator std::string_view() const { return {&letters_[first_], letters_.size() - first_}; }

private:
    [[gnu::noinline]] constexpr void write(std::uint64_t rest, bool negative, int places) {
        for (; places > 0 && rest % 10 == 0; --places) rest /= 10;
        for (; rest > 0 || places >= 0; rest /= 10) {
            letters_[--first_] = static_cast<char>('0' + rest % 10);
            if (--places == 0) letters_[--first_] = '.';
        }
        if (negative) letters_[--first_] = '-';
    }

    std::array<char, 24> letters_{};
    std::size_t first_ = letters_.size();
};

/// Reads a signed decimal number with at most `places` digits after its point, and returns it times 10^`places`.
[[gnu::noinline]] constexpr std::optional<std::int64_t> parse_decimal(std::string_view digits, int places) {
    const bool negative = digits.starts_with('-');
    if (negative || digits.starts_with('+')) digits.remove_prefix(1);
    std::int64_t number = 0;
    const auto append = [&](int digit) {
        return digit >= 0 && digit <= 9 && !__builtin_mul_overflow(number, 10, &number) &&
               !__builtin_add_overflow(number, negative ? -digit : digit, &number);
    };
    bool fraction = false;
    for (const char letter : digits) {
        if (letter == '.' && !fraction && digits.size() > 1) fraction = true;
        else if ((fraction && places-- == 0) || !append(letter - '0')) return std::nullopt;
    }
    while (places-- > 0) {
        if (!append(0)) return std::nullopt;
    }
    return digits.empty() ? std::nullopt : std::optional{number};
}

/// `words` are in lower case, and `word` may be in any.
[[gnu::noinline]] constexpr bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    for (const std::string_view candidate : words) {
        bool same = candidate.size() == word.size();
        for (std::size_t i = 0; same && i < word.size(); ++i) {
            same = (word[i] >= 'A' && word[i] <= 'Z' ? word[i] - 'A' + 'a' : word[i]) == candidate[i];
        }
        if (same) return true;
    }
    return false;
}

} // namespace sleet::detail
