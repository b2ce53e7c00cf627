// As much of HTTP/1.1 as the page needs: one request for each connection, with a length if it has a body.
#pragma once

#include <sleet/support/join.hpp>
#include <sleet/support/text.hpp>

#include <charconv>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sleet::detail::http {

inline constexpr std::size_t max_head = std::size_t{16} << 10U;
inline constexpr std::size_t max_body = std::size_t{64} << 10U;

struct response {
    int status = 200;
    std::string body;
    std::string_view type = "text/plain; charset=utf-8";

    [[nodiscard]] std::string bytes() const {
        constexpr std::string_view precautions =
            "Connection: close\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"
            "Content-Security-Policy: default-src 'self'; img-src data:; frame-ancestors 'none'; form-action "
            "'none'\r\n";
        return join({"HTTP/1.1 ", decimal{status}, status == 200 ? " OK" : " Refused", "\r\nContent-Type: ", type,
                     "\r\nContent-Length: ", decimal{body.size()}, "\r\n", precautions, "\r\n", body});
    }
};

struct request {
    std::string method;
    std::string path;                                        ///< Without its query.
    std::map<std::string, std::string, std::less<>> headers; ///< By lower-case name.
    std::string body;

    [[nodiscard]] std::string_view header(std::string_view name) const {
        const auto found = headers.find(name);
        return found == headers.end() ? std::string_view{} : found->second;
    }
};

/// Removes and returns what comes before `separator`, or else all.
inline std::string_view take_until(std::string_view& text, std::string_view separator) {
    const std::size_t end = std::min(text.find(separator), text.size());
    return std::exchange(text, text.substr(std::min(end + separator.size(), text.size()))).substr(0, end);
}

inline bool read_header(std::string_view line, request& into) {
    if (line.find(':') == std::string_view::npos) return false;
    std::string name{take_until(line, ":")};
    for (char& letter : name) {
        if (letter <= ' ' || letter > '~') return false;
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    const bool is_new = into.headers.emplace(name, line.substr(0, line.find_last_not_of(" \t") + 1)).second;
    return !name.empty() && (is_new || !is_one_of(name, {"host", "origin", "authorization", "content-length"}));
}

/// Returns 200 and fills `into`, or 0 if more must come, or the status that refuses it.
inline int parse(std::string_view bytes, request& into) {
    const std::size_t head_size = bytes.substr(0, max_head).find("\r\n\r\n");
    std::string_view head = bytes.substr(0, std::min(head_size, max_head));
    for (std::size_t i = 0; i < head.size(); ++i) {
        const bool ends_line = head[i] == '\r' || (head[i] == '\n' && i > 0 && head[i - 1] == '\r');
        if (static_cast<unsigned char>(head[i]) < ' ' && head[i] != '\t' && !ends_line) return 400;
    }
    if (head.find('\n') == std::string_view::npos && head_size == std::string_view::npos)
        return bytes.size() >= max_head ? 431 : 0;
    std::string_view first = take_until(head, "\r\n");
    into = {std::string{take_until(first, " ")}, {}, {}, {}};
    std::string_view target = take_until(first, " ");
    into.path = take_until(target, "?");
    if (!into.path.starts_with('/') || (first != "HTTP/1.1" && first != "HTTP/1.0")) return 400;
    if (head_size == std::string_view::npos) return bytes.size() >= max_head ? 431 : 0;
    while (!head.empty()) {
        if (!read_header(take_until(head, "\r\n"), into)) return 400;
    }
    if (into.headers.contains("transfer-encoding")) return 411;
    const auto size = parse_decimal(into.headers.contains("content-length") ? into.header("content-length") : "0", 0);
    if (!size || *size < 0) return 400;
    if (std::cmp_greater(*size, max_body)) return 413;
    into.body = bytes.substr(head_size + 4, static_cast<std::size_t>(*size));
    return std::ssize(into.body) == *size ? 200 : 0;
}

/// Fields as a browser sends them.
using form = std::vector<std::pair<std::string, std::string>>;

inline std::string encode(const form& fields) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::string text;
    for (const auto& [key, value] : fields) {
        text += (text.empty() ? "" : "&") + key + '=';
        for (const char letter : value)
            text +=
                {'%', digits[static_cast<unsigned char>(letter) / 16], digits[static_cast<unsigned char>(letter) % 16]};
    }
    return text;
}

inline form decode(std::string_view text) {
    form fields;
    while (!text.empty()) {
        std::string_view field = take_until(text, "&");
        std::string& value = fields.emplace_back(take_until(field, "="), "").second;
        for (std::size_t i = 0; i < field.size(); ++i) {
            unsigned char code = 0;
            const char* const digits = field.data() + i + 1;
            const bool is_escape = field[i] == '%' && i + 2 < field.size() &&
                                   std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
            if (is_escape) value += static_cast<char>(code), i += 2;
            else value += field[i] == '+' ? ' ' : field[i];
        }
    }
    return fields;
}

} // namespace sleet::detail::http
