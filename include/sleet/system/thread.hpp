// What threads need of Linux and of the processor beyond the standard library.
#pragma once

#include <sleet/support/clock.hpp>
#include <sleet/support/join.hpp>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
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

/// Starts a thread named `label`-`suffix`, with the label shortened to fit Linux's 15 bytes.
[[gnu::cold]] inline std::thread start_thread(std::string_view label, std::string_view suffix, void (*run)(void*),
                                              void* argument) {
    const std::size_t room = 14 - suffix.size();
    const std::string name = join({{label.data(), label.size() < room ? label.size() : room}, "-", suffix});
    try {
        std::thread started{[=] { run(argument); }};
        pthread_setname_np(started.native_handle(), name.c_str());
        return started;
    } catch (const std::system_error& error) {
        throw std::system_error(error.code().value(), std::generic_category(),
                                join({"cannot create a thread for `", label, "`"}).c_str());
    }
}

inline std::string thread_name() {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    return join({name.data()});
}

/// The CPUs that the process may use when this is made.
class cpu_set {
public:
    cpu_set() { sched_getaffinity(getpid(), sizeof allowed_, &allowed_); }

    /// Keeps a thread to one of `shares` consecutive parts. With more parts than CPUs, parts share a CPU.
    void pin(pthread_t thread, std::size_t share, std::size_t shares) const {
        const auto count = static_cast<std::size_t>(CPU_COUNT(&allowed_));
        const std::size_t first = share * count / shares;
        const std::size_t last = (share + 1) * count / shares;
        cpu_set_t part{};
        for (std::size_t cpu = 0, rank = 0; rank < count; ++cpu) {
            if (!CPU_ISSET(cpu, &allowed_)) continue;
            if (rank == first || (rank > first && rank < last)) CPU_SET(cpu, &part);
            ++rank;
        }
        pthread_setaffinity_np(thread, sizeof part, &part);
    }

private:
    cpu_set_t allowed_{};
};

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
