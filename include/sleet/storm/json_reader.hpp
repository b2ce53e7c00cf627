// Reads JSON as Storm writes it, which includes a bare NaN.
#pragma once

#include <sleet/support/join.hpp>
#include <sleet/support/text.hpp>
#include <sleet/support/utf8.hpp>

#include <charconv>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sleet::detail::storm {

class protocol_error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct json_value {
    enum class kind : unsigned char { null, boolean, number, string, array, object };

    kind is = kind::null;
    std::string text; ///< A string's content, or the spelling of a number or a boolean.
    std::string key;  ///< If it is a member of an object.
    std::vector<json_value> items;

    /// A null if it has no such member.
    const json_value& operator[](std::string_view name) const {
        static const json_value none;
        for (const json_value& member : items) {
            if (member.key == name) return member;
        }
        return none;
    }
};

class json_reader {
public:
    /// Reuses the memory of `into`.
    static void read(std::string_view text, json_value& into) {
        json_reader reader{text};
        reader.read_value(into, 0);
        if (reader.peek() != '\0' || reader.at_ < text.size()) reader.refuse("more follows the value");
    }

private:
    using kind = json_value::kind;
    static constexpr std::size_t max_depth = 200;

    explicit json_reader(std::string_view text) : text_(text) {}

    [[noreturn]] void refuse(std::string_view cause) const {
        raise<protocol_error>({"a frame is not JSON: ", cause, ", at byte ", decimal{at_}});
    }

    /// Skips white space.
    char peek() {
        while (at_ < text_.size() &&
               (text_[at_] == ' ' || text_[at_] == '\n' || text_[at_] == '\r' || text_[at_] == '\t'))
            ++at_;
        return at_ < text_.size() ? text_[at_] : '\0';
    }

    bool take(char wanted) {
        const bool found = peek() == wanted;
        if (found) ++at_;
        return found;
    }

    void read_value(json_value& into, std::size_t depth) {
        into.text.clear();
        if (take('[')) return read_items(into, kind::array, depth);
        if (take('{')) return read_items(into, kind::object, depth);
        into.items.clear();
        if (peek() != '"') return read_word(into);
        into.is = kind::string;
        read_string(into.text);
    }

    void read_items(json_value& into, kind is, std::size_t depth) {
        if (depth == max_depth) refuse("it is nested more than 200 deep");
        const char close = is == kind::array ? ']' : '}';
        into.is = is;
        std::size_t count = 0;
        while (!take(close)) {
            if (count > 0 && !take(',')) refuse("a comma or a closing bracket is missing");
            if (count == into.items.size()) into.items.emplace_back();
            json_value& item = into.items[count++];
            item.key.clear();
            if (is == kind::object) read_string(item.key);
            if (is == kind::object && !take(':')) refuse("a colon is missing");
            read_value(item, depth + 1);
        }
        into.items.resize(count);
    }

    void read_word(json_value& into) {
        const std::size_t end = std::min(text_.find_first_of(",]} \t\r\n", at_), text_.size());
        const std::string_view word = text_.substr(at_, end - at_);
        double number = 0;
        if (word == "null") into.is = kind::null;
        else if (word == "true" || word == "false") into.is = kind::boolean;
        else if (!word.empty() && std::from_chars(word.begin(), word.end(), number).ptr == word.end())
            into.is = kind::number;
        else refuse("a value is missing");
        into.text = word;
        at_ = end;
    }

    void read_string(std::string& into) {
        if (!take('"')) refuse("a string is missing");
        for (;;) {
            const std::size_t start = at_;
            while (at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\\') ++at_;
            into += text_.substr(start, at_ - start);
            if (at_ + (at_ < text_.size() && text_[at_] == '\\' ? 1 : 0) >= text_.size())
                refuse("a string does not end");
            if (text_[at_++] == '"') return;
            const char letter = text_[at_++];
            if (const std::size_t known = std::string_view{"\"\\/bfnrt"}.find(letter); known != std::string_view::npos)
                into += "\"\\/\b\f\n\r\t"[known];
            else if (letter == 'u') append_utf8(into, read_code());
            else refuse("an escape is unknown");
        }
    }

    /// A surrogate without its partner is kept, as three bytes that are not UTF-8.
    unsigned read_code() {
        const unsigned first = read_hex();
        if (first >> 10U != 0x36 || text_.substr(at_, 2) != "\\u") return first;
        at_ += 2;
        if (const unsigned second = read_hex(); second >> 10U == 0x37)
            return 0x10000 + ((first & 0x3FFU) << 10U | (second & 0x3FFU));
        at_ -= 6;
        return first;
    }

    unsigned read_hex() {
        const std::string_view digits = text_.substr(at_, 4);
        unsigned code = 0;
        if (digits.size() < 4 || std::from_chars(digits.begin(), digits.end(), code, 16).ptr != digits.end())
            refuse("\\u lacks its four digits");
        at_ += 4;
        return code;
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

} // namespace sleet::detail::storm
