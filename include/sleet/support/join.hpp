#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace sleet::detail {

/// Builds a message. It compiles to much less than a chain of `std::string` additions.
[[gnu::cold, gnu::noinline]] inline std::string join(std::initializer_list<std::string_view> parts) {
    std::string text;
    for (const std::string_view part : parts) text += part;
    return text;
}

template <class Exception>
[[noreturn, gnu::cold, gnu::noinline]] void raise(std::initializer_list<std::string_view> parts) {
    throw Exception(join(parts));
}

} // namespace sleet::detail
