// Users' text in other languages' strings.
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

/// Valid UTF-8, with U+FFFD for any other byte, and `escape(into, letter)` for each ASCII letter.
inline std::string escaped(std::string_view text, void (*escape)(std::string&, char)) {
    std::string result;
    while (!text.empty()) {
        const std::size_t length = utf8_length(text);
        if (length == 1) escape(result, text[0]);
        else result += length == 0 ? "\uFFFD" : text.substr(0, length);
        text.remove_prefix(length == 0 ? 1 : length);
    }
    return result;
}

inline void escape_json(std::string& into, char letter) {
    constexpr std::string_view digits = "0123456789abcdef";
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') into += {'\\', letter};
    else if (code < ' ' || code == 0x7F) into += {'\\', 'u', '0', '0', digits[code / 16], digits[code % 16]};
    else into += letter;
}

inline std::string json_string(std::string_view text) { return '"' + escaped(text, escape_json) + '"'; }

/// For a Prometheus label.
inline std::string label_string(std::string_view text) {
    return '"' +
           escaped(text,
                   [](std::string& into, char letter) {
                       if (letter == '"' || letter == '\\' || letter == '\n') into += '\\';
                       into += letter == '\n' ? 'n' : letter;
                   }) +
           '"';
}

/// Graphviz also reads entities in a label.
inline std::string dot_string(std::string_view text) {
    return label_string(escaped(text, [](std::string& into, char letter) {
        if (letter == '&') into += "&amp;";
        else into += letter >= ' ' || letter == '\n' ? letter : '?';
    }));
}

/// For one line of a terminal.
inline std::string printable(std::string_view text) {
    return escaped(text,
                   [](std::string& into, char letter) { into += letter >= ' ' && letter != 0x7F ? letter : '?'; });
}

} // namespace sleet::detail
