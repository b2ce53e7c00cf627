#pragma once

#include <sleet/support/owner.hpp>

#include <cstddef>
#include <cstdio>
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

namespace detail {

struct logger {
    std::recursive_mutex mutex;
    owner keeper;
    void* sink = nullptr;
    void (*write)(void* sink, log_level, std::string_view) = nullptr;

    /// Never destroyed: a job with static storage may still have something to say.
    static logger& get() {
        static auto* const only = new logger;
        return *only;
    }
};

[[gnu::cold, gnu::noinline]] inline void log(log_level level, std::string_view text) {
    logger& log = logger::get();
    const std::lock_guard lock{log.mutex};
    if (log.sink != nullptr) return log.write(log.sink, level, text);
    const std::string_view label = to_string(level);
    (void)std::fprintf(stderr, "sleet: %.*s: %.*s\n", static_cast<int>(label.size()), label.data(),
                       static_cast<int>(text.size()), text.data());
}

} // namespace detail

/// Adds a message of your own to the library's.
using detail::log;

/// Sends the library's messages to standard error, as at first.
inline void set_log_sink(std::nullptr_t) {
    detail::logger& log = detail::logger::get();
    const std::lock_guard lock{log.mutex};
    log.sink = nullptr;
    log.keeper.clear();
}

/// Sends the process's messages to `sink(log_level, std::string_view)`, from any thread but one at a time. It must not
/// throw.
template <class Sink>
void set_log_sink(Sink sink) {
    detail::logger& log = detail::logger::get();
    const std::lock_guard lock{log.mutex};
    set_log_sink(nullptr);
    log.write = [](void* kept, log_level level, std::string_view text) { (*static_cast<Sink*>(kept))(level, text); };
    log.sink = &log.keeper.make<Sink>(std::move(sink));
}

} // namespace sleet
