// The command line.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

struct options {
    bool quick = false; ///< Only checks the answers: one short round each, and no scripts.
    std::uint64_t seed = 0;
    std::string json;
    std::string chart;
    std::vector<std::string> names;

    /// A later option replaces an earlier one.
    explicit options(std::span<char* const> words) {
        for (std::size_t i = 0; i < words.size(); ++i) {
            const std::string word = words[i];
            const auto value = [&] {
                if (++i == words.size()) throw std::invalid_argument(word + " needs a value");
                return words[i];
            };
            if (word == "--quick") quick = true;
            else if (word == "--seed") seed = number(value());
            else if (word == "--json") json = value();
            else if (word == "--chart") chart = value();
            else if (word.starts_with('-')) throw std::invalid_argument("unknown option " + word);
            else names.push_back(word);
        }
    }

    [[nodiscard]] bool wants(std::string_view name) const {
        return names.empty() || std::ranges::any_of(names, [&](const auto& start) { return name.starts_with(start); });
    }

    [[nodiscard]] std::size_t size(std::size_t full) const { return quick ? full / 100 : full; }
    [[nodiscard]] std::size_t rounds(std::size_t full) const { return quick ? 1 : full; }

    static std::uint64_t number(std::string_view text) {
        std::uint64_t value = 0;
        const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
        if (error != std::errc{} || end != text.end())
            throw std::invalid_argument("not a number: " + std::string{text});
        return value;
    }
};

} // namespace bench
