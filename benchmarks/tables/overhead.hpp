// What sleet costs when it is not moving tuples.
#pragma once

#include "../contestants.hpp"
#include "../harness/measure.hpp"
#include "../harness/options.hpp"
#include "../harness/table.hpp"

namespace bench {

inline table overhead_table(const options& asked) {
    table rows{"overhead", {"Overhead", "Median, ms", "99th percentile, ms"}};
    if (!asked.wants("overhead")) return rows;
    const auto add = [&](const char* what, const std::vector<double>& samples) {
        rows.add({what, {percentile(samples, 0.5), 2}, {percentile(samples, 0.99), 2}});
    };
    const std::size_t rounds = asked.size(200);
    const overhead::rebalances moves = overhead::rebalance(rounds);
    add("rebalance of 16 busy tasks: the call", moves.calls);
    add("a task that moves: last tuple before to first after", moves.gaps);
    add("job of 10 tuples on 4 executors", overhead::tiny_job(rounds));
    add("CPU time in an idle second", overhead::idle_cpu_per_second());
    add("simulated hour, a tuple a second", overhead::simulated_hour(rounds / 10 + 1));
    return rows;
}

} // namespace bench
