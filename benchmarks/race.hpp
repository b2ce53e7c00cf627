// Runs the contestants of one workload in turn, checks their answers, and prints how sleet compares.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace bench {

using program = std::function<std::uint64_t(std::size_t count)>;

struct contestant {
    std::string name;
    std::size_t count; ///< Slow contestants get fewer inputs.
    program run;
    double floor = 0; ///< The least that sleet's speed may be, as a multiple of this one's. Zero if there is none.
    double goal = 0;
};

struct workload {
    std::string name;
    program oracle;
    std::size_t tuples_per_input;
    std::vector<contestant> contestants; ///< sleet is the first.
    std::size_t rounds = 9;
};

template <class Work>
double seconds_for(Work work) {
    const auto began = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - began}.count();
}

template <class T>
T percentile(std::vector<T> values, double share) {
    std::ranges::sort(values);
    return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size())));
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

inline void print_race_header() {
    std::puts("| Workload | Rounds | Round trip, ns | sleet, M/s | Against | M/s | Ratio | Floor | Goal |\n"
              "|---|--:|--:|--:|---|--:|--:|--:|--:|");
}

struct round {
    double trip;
    std::vector<double> speeds; ///< Million tuples a second, by contestant.
};

/// Each ratio is the median of those within a round, where both contestants ran back to back.
inline void print_rows(const workload& work, const std::vector<round>& rounds) {
    const auto median = [&](auto of) {
        std::vector<double> values(rounds.size());
        std::ranges::transform(rounds, values.begin(), of);
        return percentile(values, 0.5);
    };
    for (std::size_t i = 1; i < work.contestants.size(); ++i) {
        const contestant& other = work.contestants[i];
        const double ratio = median([&](const round& r) { return r.speeds[0] / r.speeds[i]; });
        std::printf("| %s | %zu | %.0f | %.1f | %s | %.1f | %.2f |", work.name.c_str(), rounds.size(),
                    median([](const round& r) { return r.trip; }), median([](const round& r) { return r.speeds[0]; }),
                    other.name.c_str(), median([&](const round& r) { return r.speeds[i]; }), ratio);
        for (const double target : {other.floor, other.goal}) {
            if (target > 0) std::printf(" %g%s", target, ratio < target ? " missed" : "");
            std::printf(" |");
        }
        std::puts("");
    }
    (void)std::fflush(stdout);
}

/// Near and far rounds are kept apart, and one in which the round trip changed is run again.
inline void race(const workload& work, std::size_t rounds, std::size_t divisor) {
    const auto is_far = [](double trip) { return trip > 250; };
    std::map<std::size_t, std::uint64_t> answers;
    std::map<bool, std::vector<round>> by_distance;
    for (std::size_t kept = 0, tries = 0; kept < rounds; ++tries) {
        round result{round_trip(), {}};
        bool steady = true;
        for (const contestant& entry : work.contestants) {
            const std::size_t count = entry.count / divisor;
            if (!answers.contains(count)) answers[count] = work.oracle(count);
            std::uint64_t answer = 0;
            const double seconds = seconds_for([&] { answer = entry.run(count); });
            if (answer != answers[count]) throw std::runtime_error(work.name + ": wrong checksum from " + entry.name);
            result.speeds.push_back(static_cast<double>(count * work.tuples_per_input) / seconds / 1e6);
            steady = steady && is_far(round_trip()) == is_far(result.trip);
        }
        if (!steady && tries < 2 * rounds) continue;
        by_distance[is_far(result.trip)].push_back(result);
        ++kept;
    }
    for (const auto& [far, results] : by_distance) print_rows(work, results);
}

} // namespace bench
