// Clocks and statistics.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <ctime>
#include <thread>
#include <vector>

namespace bench {

inline constexpr std::size_t million = 1'000'000;

template <class Work>
double seconds_for(Work work) {
    const auto began = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - began}.count();
}

/// In seconds. CPU time is that of all threads.
struct cost {
    double wall;
    double cpu;
};

template <class Work>
cost cost_of(Work work) {
    const std::clock_t began = std::clock();
    const double wall = seconds_for(work);
    return {wall, static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC};
}

inline double millions_a_second(std::size_t count, double seconds) {
    return static_cast<double>(count) / seconds / 1e6;
}

template <class T>
T percentile(std::vector<T> values, double share) {
    std::ranges::sort(values);
    return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size())));
}

template <class T, class Figure>
double median(const std::vector<T>& items, Figure of) {
    std::vector<double> values(items.size());
    std::ranges::transform(items, values.begin(), of);
    return percentile(values, 0.5);
}

/// Nanoseconds for a cache line to go to another core and back. On virtual machines it changes as they are moved.
inline double round_trip() {
    constexpr int laps = 20;
    constexpr int trips = 200;
    alignas(128) std::atomic<int> ball{0};
    const auto hit = [&](int turn) {
        for (int spins = 0; ball.load() != turn; ++spins) {
            if (spins > 10'000) std::this_thread::yield();
        }
        ball.store(turn + 1, std::memory_order_relaxed); // It carries no data.
    };
    const std::jthread partner{[&] {
        for (int trip = 0; trip < laps * trips; ++trip) hit(2 * trip + 1);
    }};
    std::vector<double> times(laps);
    for (int trip = 0; double& time : times) {
        time = seconds_for([&] {
            for (int i = 0; i < trips; ++i) hit(2 * trip++);
        });
    }
    return std::ranges::min(times) / trips * 1e9;
}

} // namespace bench
