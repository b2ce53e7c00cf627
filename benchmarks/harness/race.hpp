// Runs the contestants of one workload in turn, and checks their answers.
#pragma once

#include "measure.hpp"
#include "options.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

struct answer {
    std::uint64_t checksum;
    std::optional<double> seconds; ///< From another process, which times itself.

    answer(std::uint64_t sum, std::optional<double> time = {}) : checksum(sum), seconds(time) {}
};

inline void check(const std::string& who, std::uint64_t checksum, std::uint64_t expected) {
    if (checksum != expected) throw std::runtime_error(who + ": wrong checksum");
}

struct contestant {
    std::string name;
    std::size_t count; ///< Slow contestants get fewer inputs.
    std::function<answer(std::size_t count)> run;
    double floor = 0; ///< The least that sleet's speed may be, as a multiple of this one's. Zero if there is none.
    double goal = 0;
};

struct workload {
    std::string name;
    std::uint64_t (*oracle)(std::size_t count);
    std::vector<contestant> contestants; ///< Those without a `run` are not installed, and are left out.
    std::size_t tuples_per_input = 1;
    std::size_t ours = 1; ///< How many of the first contestants are sleet.
    std::size_t rounds = 9;
    std::size_t spare_rounds = 2 * rounds; ///< After this many, even an unsteady round counts.
};

/// The rounds that ran at one distance between the cores.
struct heat {
    struct round {
        double trip;
        std::vector<double> speeds; ///< Million tuples a second, by contestant.
    };
    std::vector<round> rounds;

    [[nodiscard]] double trip() const {
        return median(rounds, [](const round& each) { return each.trip; });
    }
    [[nodiscard]] double speed(std::size_t who) const {
        return median(rounds, [=](const round& each) { return each.speeds[who]; });
    }
    /// The median of the ratios within a round, where both ran back to back.
    [[nodiscard]] double ratio(std::size_t who, std::size_t other) const {
        return median(rounds, [=](const round& each) { return each.speeds[who] / each.speeds[other]; });
    }
};

/// The near heat and the far one. A round in which the distance changed is run again.
inline std::array<heat, 2> race(const workload& work, const options& asked) {
    const auto is_far = [](double trip) { return trip > 250; };
    std::map<std::size_t, std::uint64_t> expected;
    std::array<heat, 2> heats;
    for (std::size_t kept = 0, tries = 0; kept < asked.rounds(work.rounds); ++tries) {
        heat::round result{round_trip(), {}};
        bool steady = true;
        for (const contestant& entry : work.contestants) {
            const std::size_t count = asked.size(entry.count);
            if (!expected.contains(count)) expected[count] = work.oracle(count);
            answer given{0};
            const double seconds = seconds_for([&] { given = entry.run(count); });
            check(work.name + ", " + entry.name, given.checksum, expected[count]);
            result.speeds.push_back(millions_a_second(count * work.tuples_per_input, given.seconds.value_or(seconds)));
            steady = steady && is_far(round_trip()) == is_far(result.trip);
        }
        if (!steady && !asked.quick && tries < work.spare_rounds) continue;
        heats.at(is_far(result.trip) ? 1 : 0).rounds.push_back(result);
        ++kept;
    }
    return heats;
}

} // namespace bench
