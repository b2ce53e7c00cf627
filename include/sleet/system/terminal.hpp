#pragma once

#include <cerrno>
#include <cstdio>
#include <string_view>
#include <system_error>

#include <unistd.h>

namespace sleet::detail::system {

inline bool output_is_terminal() { return ::isatty(STDOUT_FILENO) != 0; }

/// Not for a job in the background, whose output would land in what its user is typing.
inline bool may_draw_on_errors() { return ::tcgetpgrp(STDERR_FILENO) == ::getpgrp(); }

inline void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw std::system_error(errno, std::generic_category(), "standard output");
}

inline void print_error(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stderr); }

} // namespace sleet::detail::system
