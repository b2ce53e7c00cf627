// Writes JSON.
#pragma once

#include <sleet/report/escape.hpp>

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sleet::detail {

/// The shortest text that reads back as the same number.
inline std::string number_text(double number) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

/// The text of a JSON value. Durations are in seconds.
struct json {
    std::string text;

    json(std::string_view string) : text(json_string(string)) {}
    json(const std::string& string) : text(json_string(string)) {}
    json(const char* string) : text(json_string(string)) {}
    json(bool flag) : text(flag ? "true" : "false") {}
    json(std::integral auto number) : text(std::to_string(number)) {}
    json(double number) : text(std::isfinite(number) ? number_text(number) : "null") {}
    json(std::chrono::nanoseconds span) : json(std::chrono::duration<double>{span}.count()) {}
    json(const std::vector<json>& items) : text("[") {
        for (const json& item : items) (text += text.size() == 1 ? "" : ",") += item.text;
        text += ']';
    }

    static json object(std::initializer_list<std::pair<std::string_view, json>> members = {}) {
        json made{false};
        made.text = "{}";
        for (const auto& [key, value] : members) made.add(key, value);
        return made;
    }

    /// For an object.
    json& add(std::string_view key, const json& value) {
        text.pop_back();
        (((text += text.size() == 1 ? "" : ",") += json_string(key)) += ':') += value.text;
        text += '}';
        return *this;
    }
};

} // namespace sleet::detail
