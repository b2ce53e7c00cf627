// What the examples need to read and print times, which libstdc++ 12 cannot do.
#pragma once

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

/// Reads a time by a `strptime` format from the front of `text`. It is in UTC unless the format has `%z`.
inline std::optional<std::chrono::sys_seconds> take_time(std::string_view& text, const char* format) {
    using namespace std::chrono;
    std::array<char, 64> copy{};
    text.copy(copy.data(), copy.size() - 1);
    std::tm read{};
    const char* const end = strptime(copy.data(), format, &read);
    const year_month_day date = year{read.tm_year + 1900} / (read.tm_mon + 1) / read.tm_mday;
    if (end == nullptr || !date.ok()) return std::nullopt;
    text.remove_prefix(static_cast<std::size_t>(end - copy.data()));
    return sys_days{date} + hours{read.tm_hour} + minutes{read.tm_min} + seconds{read.tm_sec - read.tm_gmtoff};
}

/// Prints a time in UTC by a `strftime` format.
template <class Duration>
std::string utc(std::chrono::sys_time<Duration> time, const char* format) {
    const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
    std::tm parts{};
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, gmtime_r(&seconds, &parts))};
}

inline std::string_view trimmed(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\x1a");
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\x1a") + 1 - first);
}

/// Writes to standard output at once, so that a reader of a live job sees it.
inline void print(const std::string& text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw std::system_error(errno, std::generic_category(), "standard output");
}
