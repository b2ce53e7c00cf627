#pragma once

#include <cstddef>
#include <string_view>

namespace sleet {

/// A string that can be a template argument: the name of a component or of a stream.
template <std::size_t Size>
struct name {
    char text[Size]{};

    constexpr name(const char (&literal)[Size]) : name(std::string_view{literal, Size - 1}) {}

    constexpr explicit name(std::string_view from) {
        for (std::size_t i = 0; i < Size; ++i) text[i] = i < from.size() ? from[i] : '\0';
    }

    [[nodiscard]] constexpr std::string_view view() const { return {text, Size - 1}; }
    constexpr operator std::string_view() const { return view(); }
};

} // namespace sleet
