// Users' text in other languages' strings.
#pragma once

#include <sleet/support/utf8.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace sleet::detail {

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
