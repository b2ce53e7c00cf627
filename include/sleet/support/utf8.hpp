#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sleet::detail {

/// The length of the UTF-8 sequence that `text` starts with, or zero if that is not valid.
constexpr std::size_t utf8_length(std::string_view text) {
    const auto byte = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U; };
    const auto between = [&](std::size_t i, unsigned least, unsigned most) {
        return byte(i) >= least && byte(i) <= most;
    };
    const unsigned lead = byte(0);
    if (lead < 0x80) return 1;
    const unsigned least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80; // NOLINT(*-nested-conditional-operator)
    const unsigned most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;  // NOLINT(*-nested-conditional-operator)
    if (!between(0, 0xC2, 0xF4) || !between(1, least, most)) return 0;
    const std::size_t length = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
    return (length < 3 || between(2, 0x80, 0xBF)) && (length < 4 || between(3, 0x80, 0xBF)) ? length : 0;
}

inline void append_utf8(std::string& into, unsigned code) {
    const int more = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
    into += static_cast<char>(more == 0 ? code : (0xFF80U >> more) | code >> (6 * more));
    for (int i = more - 1; i >= 0; --i) into += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
}

} // namespace sleet::detail
