// Many short runs, to find what is slow.
#pragma once

#include "../contestants.hpp"
#include "../harness/files.hpp"
#include "../harness/race.hpp"
#include "../harness/table.hpp"

#include <fstream>
#include <functional>
#include <string>
#include <vector>

namespace bench {
namespace wide {

using std::size_t;
using program = std::function<std::uint64_t(size_t count)>;

/// Every count is a multiple of this, but for the billion.
inline constexpr size_t unit = 1U << 16U;

struct probe {
    std::string name;
    program run;
    program oracle = sum_below;
    program loop = {};
    size_t least = unit; ///< Enough tuples that starting the job is not what is timed.
    size_t rounds = 3;
};

inline const std::vector<Pair>& skewed_pairs() {
    static const auto made = pairs_with_keys(zipf(key_count));
    return made;
}

/// The same number of keys, over all 64 bits.
inline const std::vector<Pair>& sparse_pairs() {
    static const auto made = pairs_with_keys([](auto& random) { return digest_of_sum(random() % key_count, 0); });
    return made;
}

/// Their low bits are all zero, as those of addresses are.
inline const std::vector<Pair>& strided_pairs() {
    static const auto made = pairs_with_keys([](auto& random) { return random() % key_count << 12U; });
    return made;
}

inline void add_keys(std::vector<probe>& all, const std::string& name, const std::vector<Pair>& (*input)()) {
    const program loop = [=](size_t n) { return reference::keyed_loop(n, input()); };
    all.push_back(
        {"keys: " + name, [=](size_t n) { return with_sleet::keyed(n, 2, input()); }, loop, loop, 128 * unit});
    all.push_back({"keys: " + name + ", combined", [=](size_t n) { return with_sleet::combined_keyed(n, input()); },
                   loop, loop, 128 * unit});
}

/// One file, as often as makes `count` lines.
inline std::vector<std::string> files_of(size_t count) {
    static const scratch_file file{"lines", [](std::ostream& out) {
                                       for (size_t i = 0; i < unit; ++i) out << sentences()[i] << '\n';
                                   }};
    return {count / unit, file.path};
}

inline std::uint64_t getline_loop(size_t count) {
    std::uint64_t checksum = 0;
    for (const std::string& path : files_of(count)) {
        std::ifstream file{path};
        for (std::string line; std::getline(file, line);) checksum += line.size();
    }
    return checksum;
}

inline std::vector<probe> probes() {
    const auto hop = [](hop_layout threads) { return [=](size_t n) { return with_sleet::hop(n, threads); }; };
    std::vector<probe> all;
    for (const with_sleet::feature& each : with_sleet::features())
        all.push_back({each.name, each.run, [=](size_t n) { return each.copies * sum_below(n); }, each.loop});
    all.push_back(
        {"file input", [](size_t n) { return with_sleet::line_lengths(files_of(n)); }, getline_loop, getline_loop});
    add_keys(all, "uniform, dense", keyed_pairs);
    add_keys(all, "skewed, dense", skewed_pairs);
    add_keys(all, "uniform, sparse", sparse_pairs);
    add_keys(all, "uniform, strided", strided_pairs);
    for (const size_t sinks : {1U, 4U, 16U, 64U})
        all.push_back({"executors: " + std::to_string(sinks), hop({1, sinks})});
    all.push_back({"executors: 32 to 32", hop({32, 32})});
    for (const size_t tasks : {100U, 10'000U})
        all.push_back({"tasks: " + std::to_string(tasks), hop({1, 2, tasks}), sum_below, {}, 128 * unit});
    all.push_back({"a billion tuples", hop({}), sum_below, {}, 1000 * million, 1});
    return all;
}

/// The first run also makes the input, so it is not the one that decides.
inline size_t count_for(const probe& subject) {
    size_t count = subject.least;
    subject.run(unit);
    while (subject.rounds > 1 && seconds_for([&] { subject.run(count); }) < 0.07) count *= 2;
    return count;
}

inline std::vector<cell> measure(const probe& subject, size_t count, size_t rounds) {
    const std::uint64_t expected = subject.oracle(count);
    const auto costs_of = [&](const program& run) {
        return generated(rounds, [&] { return cost_of([&] { check(subject.name, run(count), expected); }); });
    };
    const auto speed = [&](const std::vector<cost>& costs) {
        return cell{millions_a_second(count, median(costs, [](cost each) { return each.wall; })), 1};
    };
    const double trip = round_trip();
    const std::vector<cost> ours = costs_of(subject.run);
    const double cpu = median(ours, [](cost each) { return each.cpu; });
    return {subject.name,
            count,
            {trip, 0},
            speed(ours),
            {1e9 * cpu / static_cast<double>(count), 1},
            subject.loop ? speed(costs_of(subject.loop)) : cell{}};
}

} // namespace wide

inline table wide_table(const options& asked) {
    table rows{"wide", {"Wide", "Tuples", "Round trip, ns", "M/s", "CPU ns a tuple", "Loop, M/s"}};
    for (const wide::probe& subject : wide::probes()) {
        if (asked.wants("wide " + subject.name))
            rows.add(wide::measure(subject, asked.quick ? wide::unit : wide::count_for(subject),
                                   asked.rounds(subject.rounds)));
    }
    return rows;
}

} // namespace bench
