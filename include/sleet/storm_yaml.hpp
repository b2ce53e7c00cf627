// Reads a storm.yaml. Storm's settings are the top-level keys, so this is a reader of those and not of all YAML: a
// list or a map is kept as text, and passed over.
#pragma once

#include <sleet/io/line_buffer.hpp>
#include <sleet/plan/config.hpp>
#include <sleet/plan/keys.hpp>
#include <sleet/support/join.hpp>
#include <sleet/support/log.hpp>
#include <sleet/support/utf8.hpp>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstddef>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace sleet {
namespace detail {

class yaml_reader {
public:
    yaml_reader(std::string text, std::string_view file) : file_(file) {
        if (text.find('\0') != std::string::npos) fail("it holds NUL bytes, as UTF-16 does; save it as UTF-8");
        if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
        text.copy(lines_.extend(text.size(), file), text.size());
        lines_.rewind(0, true);
    }

    config read() {
        for (advance(); line_;) read_entry();
        return std::move(result_);
    }

private:
    static constexpr std::size_t npos = std::string_view::npos;
    static constexpr std::string_view blanks = " \t\r";

    static std::string_view trim(std::string_view text) {
        text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
        return text.substr(0, text.find_last_not_of(blanks) + 1);
    }

    static bool is_blank_at(std::string_view text, std::size_t at) {
        return at >= text.size() || blanks.find(text[at]) != npos;
    }

    /// Where `mark` stands with a blank after it (a colon) or before it (a hash).
    static std::size_t find_mark(std::string_view text, char mark) {
        std::size_t at = text.find(mark);
        while (at != npos && !is_blank_at(text, mark == ':' ? at + 1 : at - 1)) at = text.find(mark, at + 1);
        return at;
    }

    static std::string_view uncommented(std::string_view text) { return trim(text.substr(0, find_mark(text, '#'))); }

    [[noreturn]] void fail(std::string_view cause) const { raise<config_error>({origin(), ": ", cause}); }

    [[nodiscard]] std::string origin() const { return join({file_, ":", decimal{std::max<std::size_t>(number_, 1)}}); }

    bool next_line() {
        line_.reset();
        if (lines_.empty()) return false;
        line_ = lines_.pop();
        ++number_;
        return true;
    }

    /// Moves to the next line that has content.
    void advance() {
        while (next_line()) {
            const std::string_view content = uncommented(*line_);
            if (content == "---" && indent_ != npos) fail("a second document starts; keep one");
            if (!content.empty() && content != "---" && content != "..." && !line_->starts_with('%')) return;
        }
    }

    /// Takes a quoted string from the front of `rest`, and from further lines if it goes on.
    std::string take_quoted(std::string_view& rest) {
        const std::size_t began = number_;
        const char quote = rest[0];
        rest.remove_prefix(1);
        std::string value;
        for (;;) {
            if (rest.empty()) {
                if (!next_line()) number_ = began, fail("a quote is never closed");
                rest = trim(*line_);
                value += ' ';
                continue;
            }
            const char letter = rest[0];
            rest.remove_prefix(1);
            if (letter == '\\' && quote == '"') value += take_escape(rest);
            else if (letter != quote) value += letter;
            else if (quote == '\'' && rest.starts_with('\'')) value += letter, rest.remove_prefix(1);
            else return value;
        }
    }

    std::string take_escape(std::string_view& rest) const {
        if (rest.empty()) return {};
        const char code = rest[0];
        rest.remove_prefix(1);
        if (const std::size_t at = std::string_view{"\"\\/ ntrbf"}.find(code); at != npos)
            return {"\"\\/ \n\t\r\b\f"[at]};
        const std::size_t size = code == 'x' ? 2 : code == 'u' ? 4 : 8; // NOLINT(*-nested-conditional-operator)
        const std::string_view digits = rest.substr(0, size);
        unsigned point = 0;
        const char* const end = std::from_chars(digits.data(), digits.data() + digits.size(), point, 16).ptr;
        if ((size == 8 && code != 'U') || end != digits.data() + size || point > 0x10FFFF) {
            fail("a backslash in double quotes starts no known escape; use single quotes");
        }
        rest.remove_prefix(size);
        std::string bytes;
        append_utf8(bytes, point);
        return bytes;
    }

    /// Takes a `[...]` or `{...}` from the front of `rest`, and from further lines if it goes on.
    std::string take_flow(std::string_view& rest) {
        const std::size_t began = number_;
        std::string value;
        char before = ' ';
        for (std::size_t depth = 0; depth > 0 || value.empty();) {
            if (rest.empty() || (rest[0] == '#' && is_blank_at(value, value.size() - 1))) {
                if (!next_line()) number_ = began, fail("a bracket is never closed");
                rest = trim(*line_);
                value += ' ';
            } else if ((rest[0] == '"' || rest[0] == '\'') && std::string_view{"[{,:"}.find(before) != npos) {
                value += '"' + take_quoted(rest) + '"';
                before = '"';
            } else {
                if (rest[0] == '[' || rest[0] == '{') ++depth;
                if (rest[0] == ']' || rest[0] == '}') --depth;
                if (!is_blank_at(rest, 0)) before = rest[0];
                value += rest[0];
                rest.remove_prefix(1);
            }
        }
        return value;
    }

    std::string take_key(std::string_view& rest) {
        std::string key;
        if (rest[0] == '"' || rest[0] == '\'') key = take_quoted(rest);
        rest = trim(rest);
        const std::size_t colon = find_mark(uncommented(rest), ':');
        if (colon == npos || (rest[0] == '-' && is_blank_at(rest, 1)))
            fail("expected `key: value`, with a space after the colon");
        key += trim(rest.substr(0, colon));
        rest = trim(rest.substr(colon + 1));
        return key;
    }

    /// Takes a word that starts with `sigil`, such as an anchor or a tag.
    static std::string take_property(std::string_view& rest, char sigil) {
        if (!rest.starts_with(sigil)) return {};
        const std::string_view word = rest.substr(0, rest.find_first_of(blanks));
        rest = trim(rest.substr(word.size()));
        return std::string{word.substr(1)};
    }

    /// Appends the lines that belong to the key above: those indented further, and the items of its list.
    void take_nested(std::string& value, bool is_block) {
        for (advance(); line_; advance()) {
            const std::size_t indent = line_->find_first_not_of(' ');
            const std::string_view content = uncommented(*line_);
            const bool is_item = is_block && content[0] == '-' && is_blank_at(content, 1);
            if (indent < indent_ || (indent == indent_ && !is_item)) return;
            if (!is_block && find_mark(content, ':') != npos) fail("this key is indented further than the one above");
            (value += value.empty() ? "" : " ") += content;
        }
    }

    void read_entry() {
        const std::size_t indent = line_->find_first_not_of(' ');
        if ((*line_)[indent] == '\t') fail("YAML does not allow a tab for indentation");
        if (indent_ == npos) indent_ = indent;
        if (indent != indent_) fail("this key is indented less than the ones above");
        const std::string where = origin();
        std::string_view rest = trim(*line_);
        const std::string key = take_key(rest);
        take_property(rest, '!');
        const std::string anchor = take_property(rest, '&');
        const std::string value = take_value(rest);
        if (!anchor.empty()) anchors_[anchor] = value;
        add({layer::file, {}, key, value, where});
    }

    std::string take_value(std::string_view rest) {
        const char first = uncommented(rest).empty() ? ' ' : rest[0];
        std::string value;
        if (first == '"' || first == '\'' || first == '[' || first == '{') {
            value = first == '[' || first == '{' ? take_flow(rest) : take_quoted(rest);
            if (!uncommented(rest).empty()) fail("there is more after the end of the value");
        } else if (first != '|' && first != '>') {
            value = uncommented(rest);
        }
        take_nested(value, first == ' ' || first == '|' || first == '>');
        if (const auto known = anchors_.find(value.substr(value.empty() ? 0 : 1));
            first == '*' && known != anchors_.end())
            return known->second;
        return first != '"' && first != '\'' && is_one_of(value, {"", "~", "null"}) ? "null" : value;
    }

    void add(setting entry) {
        if (entry.key() == "topology") {
            log(log_level::warning, join({entry.origin(), ": keys nested under `topology` are ignored, as in Storm; "
                                                          "write them in full, as in `topology.workers`"}));
        }
        check_value(entry);
        result_.add(std::move(entry));
    }

    std::string_view file_;
    line_buffer lines_;
    std::optional<std::string_view> line_;
    std::size_t number_ = 0;
    std::size_t indent_ = npos; ///< Of the top-level keys, which need not be zero.
    std::map<std::string, std::string> anchors_;
    config result_;
};

} // namespace detail

/// The settings of a storm.yaml, as the file layer of a `config`: whatever else is set on it is stronger. Throws
/// `config_error`, which gives the line and the cause.
inline config load_storm_yaml(const std::string& path) {
    constexpr std::size_t max_size = std::size_t{4} << 20U;
    std::string text(max_size + 1, '\0');
    std::ifstream file{path, std::ios::binary};
    file.read(text.data(), std::ssize(text));
    if (file.good()) detail::raise<config_error>({path, ": it is larger than 4 MiB"});
    if (!file.eof()) detail::raise<config_error>({path, ": ", std::generic_category().message(errno)});
    text.resize(static_cast<std::size_t>(file.gcount()));
    return detail::yaml_reader{std::move(text), path}.read();
}

} // namespace sleet
