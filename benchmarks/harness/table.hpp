// Results: Markdown on standard output as they come, and JSON at the end.
#pragma once

#include <sleet/report/json.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

using sleet::detail::json;

struct cell {
    std::string text;
    std::optional<double> number = NAN; ///< Empty for words. A blank is not a number, and null in JSON.

    cell() = default;
    cell(std::string words) : text(std::move(words)), number(std::nullopt) {}
    cell(const char* words) : cell(std::string{words}) {}
    cell(std::size_t count) : cell(static_cast<double>(count), 0) {}
    cell(double value, int decimals, const char* suffix = "") : number(value) {
        std::array<char, 64> digits{};
        (void)std::snprintf(digits.data(), digits.size(), "%.*f%s", decimals, value, suffix);
        text = digits.data();
    }
};

/// A floor or a goal. It is blank if `value` is zero.
inline cell target(double value, bool met) {
    if (value == 0) return {};
    cell shown{sleet::detail::number_text(value) + (met ? "" : " missed")};
    shown.number = value;
    return shown;
}

/// It prints nothing until it has a row.
class table {
public:
    table(std::string name, std::vector<std::string> columns) : name_(std::move(name)), columns_(std::move(columns)) {}

    void add(const std::vector<cell>& row) {
        if (empty()) {
            std::puts("");
            print(columns_, [](const std::string& column) { return ' ' + column + ' '; });
            print(row, [](const cell& each) { return each.number ? "--:" : "---"; });
        }
        print(row, [](const cell& each) { return each.text.empty() ? " " : ' ' + each.text + ' '; });
        json members = json::object();
        for (std::size_t i = 0; i < row.size(); ++i)
            members.add(columns_.at(i), row[i].number ? json{*row[i].number} : json{row[i].text});
        rows_.push_back(members);
    }

    [[nodiscard]] bool empty() const { return rows_.empty(); }
    [[nodiscard]] const std::string& name() const { return name_; }

    /// An object for each row, with the columns as keys and the numbers unrounded.
    [[nodiscard]] json to_json() const { return rows_; }

private:
    static void print(const auto& items, auto text_of) {
        std::string line = "|";
        for (const auto& item : items) (line += text_of(item)) += '|';
        std::puts(line.c_str());
        (void)std::fflush(stdout);
    }

    std::string name_;
    std::vector<std::string> columns_;
    std::vector<json> rows_;
};

} // namespace bench
