#pragma once

#include <cstdio>
#include <functional>
#include <mutex>
#include <string_view>
#include <utility>

namespace sleet {

enum class log_level : unsigned char { debug, info, warning, error };

constexpr std::string_view to_string(log_level level) {
    switch (level) {
    case log_level::debug: return "debug";
    case log_level::info: return "info";
    case log_level::warning: return "warning";
    default: return "error";
    }
}

/// Takes the library's messages, from any thread but one at a time. It must not throw.
using log_sink = std::function<void(log_level, std::string_view)>;

namespace detail {

struct logger {
    std::recursive_mutex mutex;
    log_sink sink;

    /// Never destroyed: a job with static storage may still have something to say.
    static logger& get() {
        static auto* const only = new logger;
        return *only;
    }
};

inline void log(log_level level, std::string_view text) {
    logger& log = logger::get();
    const std::scoped_lock lock{log.mutex};
    if (log.sink) log.sink(level, text);
    else
        (void)std::fprintf(stderr, "sleet: %s: %.*s\n", to_string(level).data(), static_cast<int>(text.size()),
                           text.data());
}

} // namespace detail

/// Replaces the process's sink and returns the old one. With an empty sink, messages go to standard error.
inline log_sink set_log_sink(log_sink sink) {
    detail::logger& log = detail::logger::get();
    const std::scoped_lock lock{log.mutex};
    return std::exchange(log.sink, std::move(sink));
}

} // namespace sleet
