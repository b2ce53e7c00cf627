// What threads need of Linux and of the processor beyond the standard library.
#pragma once

#include <sleet/support/clock.hpp>
#include <sleet/support/join.hpp>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string_view>

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace sleet::detail::system {

/// Two variables this far apart do not slow each other's writers.
inline constexpr std::size_t cache_line = 64;

/// Starts fetching, for writing, the line `Distance` bytes past `address`. That need not be valid memory.
template <std::size_t Distance>
void prefetch_for_write(const void* address) {
#ifdef __x86_64__
    // The builtin would fetch for reading unless the user compiles with -mprfchw.
    asm("prefetchw %c1(%0)" : : "r"(address), "i"(Distance));
#else
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + Distance), 1);
#endif
}

/// Names the calling thread `label` + `suffix`, shortening the label to fit Linux's 15 bytes.
inline void name_thread(std::string_view label, std::string_view suffix) {
    pthread_setname_np(pthread_self(), join({label.substr(0, 15 - suffix.size()), suffix}).c_str());
}

/// `std::atomic::wait` with a deadline. Returns false once that has passed, and may return true for no reason.
inline bool sleep_while(const std::atomic<unsigned>& word, unsigned value, instant deadline) {
    const std::chrono::nanoseconds::rep due = std::chrono::nanoseconds{deadline.time_since_epoch()}.count();
    const std::timespec until{due / std::nano::den, due % std::nano::den}; // Both use CLOCK_MONOTONIC.
    return ::syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, value, deadline == never ? nullptr : &until, nullptr,
                     FUTEX_BITSET_MATCH_ANY) == 0 ||
           errno != ETIMEDOUT;
}

inline void wake_sleeper(const std::atomic<unsigned>& word) { ::syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

} // namespace sleet::detail::system
