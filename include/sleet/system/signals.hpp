// SIGINT and SIGTERM as events on a thread. The core never includes this.
#pragma once

#include <sleet/system/thread.hpp>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <functional>
#include <stdexcept>
#include <thread>
#include <utility>

#include <semaphore.h>

namespace sleet::detail::system {

/// While it lives, `react(count)` runs on a thread of its own for each of the first two. A signal that the process
/// was started to ignore, as a shell's background job is, stays ignored.
class signal_watch {
public:
    static constexpr duration echo_time = std::chrono::milliseconds{50};

    explicit signal_watch(std::function<void(int count)> react) : react_(std::move(react)) {
        if (watching.exchange(true)) throw std::logic_error("another job is already watching for signals");
        ::sem_init(&arrived, 0, 0);
        interrupted_at = terminated_at = instant{};
        try {
            thread_ =
                start_thread("sleet", "signals", [](void* self) { static_cast<signal_watch*>(self)->serve(); }, this);
        } catch (...) {
            watching = false;
            throw;
        }
        struct sigaction handler{};
        handler.sa_handler = handle;
        handler.sa_flags = SA_RESTART;
        for (watched& each : signals_) {
            ::sigaction(each.number, nullptr, &each.before);
            if (each.before.sa_handler != SIG_IGN) ::sigaction(each.number, &handler, nullptr);
        }
    }
    signal_watch(const signal_watch&) = delete;
    signal_watch& operator=(const signal_watch&) = delete;

    ~signal_watch() {
        restore();
        closing_ = true;
        ::sem_post(&arrived);
        thread_.join();
        watching = false;
    }

private:
    struct watched {
        int number;
        struct sigaction before;
    };

    void restore() {
        for (const watched& each : signals_) ::sigaction(each.number, &each.before, nullptr);
    }

    /// `timeout` sends its signal twice, to the process and to its group, so an echo does not count.
    static void handle(int number) {
        const int saved = errno;
        std::atomic<instant>& latest = number == SIGINT ? interrupted_at : terminated_at;
        const instant now = clock::now();
        if (instant before = latest; now >= before + echo_time && latest.compare_exchange_strong(before, now))
            ::sem_post(&arrived);
        errno = saved;
    }

    void serve() {
        for (int count = 0;;) {
            if (::sem_wait(&arrived) != 0) continue;
            if (closing_) return;
            react_(++count);
            if (count == 2) restore();
        }
    }

    static inline sem_t arrived;                     ///< One of the few things that a handler may touch.
    static inline std::atomic<bool> watching{false}; ///< Sequentially consistent, as are the others: all are rare.
    static inline std::atomic<instant> interrupted_at;
    static inline std::atomic<instant> terminated_at;

    std::function<void(int)> react_;
    watched signals_[2] = {{SIGINT, {}}, {SIGTERM, {}}};
    std::atomic<bool> closing_{false};
    std::thread thread_;
};

} // namespace sleet::detail::system
