// Latency: at a trickle, under load, and with executors that spin.
#pragma once

#include "../contestants.hpp"
#include "../harness/race.hpp"
#include "../harness/table.hpp"

#include <chrono>
#include <string>
#include <vector>

namespace bench {

inline cell microseconds(const paced_run& seen, double share, int decimals = 0) {
    return {static_cast<double>(percentile(seen.nanoseconds, share)) / 1e3, decimals};
}

inline table paced_table(const options& asked) {
    table rows{"paced", {"Paced", "Median, µs", "99th percentile, µs", "Share of a core"}};
    if (!asked.wants("paced")) return rows;
    const auto add = [&](const char* name, paced_run (*run)(std::size_t)) {
        paced_run seen;
        const cost spent = cost_of([&] { seen = run(asked.size(20'000)); });
        rows.add({name, microseconds(seen, 0.5), microseconds(seen, 0.99), {100 * spent.cpu / spent.wall, 0, "%"}});
    };
    add("sleet", with_sleet::paced);
    add("mutex and condition variable", reference::paced_condition_variables);
    return rows;
}

/// The peak is measured afresh before each load, since it moves with the distance between the cores.
inline table load_table(const options& asked) {
    table rows{"load", {"Load", "Round trip, ns", "Peak, M/s", "Offered, M/s", "Median, µs", "99th, µs", "99.9th, µs"}};
    if (!asked.wants("latency under load")) return rows;
    const auto run = [](std::size_t count, double per_second) {
        const schedule plan{count, per_second, 1009}; // A prime, so that it meets every place in a block.
        paced_run seen = with_sleet::scheduled_pipeline(plan);
        const double seconds = static_cast<double>(stamp() - plan.start) / 1e9;
        check("latency under load", seen.checksum, sum_below(count));
        return std::pair{std::move(seen), millions_a_second(count, seconds)};
    };
    for (const int percent : {10, 50, 90}) {
        const double trip = round_trip();
        const double peak =
            percentile(generated(asked.rounds(3), [&] { return run(asked.size(50 * million), 1e12).second; }), 0.5);
        const double offered = peak * percent / 100;
        const paced_run seen = run(asked.size(static_cast<std::size_t>(2 * offered * 1e6)), offered * 1e6).first;
        rows.add({std::to_string(percent) + "%",
                  {trip, 0},
                  {peak, 1},
                  {offered, 1},
                  microseconds(seen, 0.5),
                  microseconds(seen, 0.99),
                  microseconds(seen, 0.999)});
    }
    return rows;
}

inline table spin_table(const options& asked) {
    table rows{"spin", {"One hop", "Round trip, ns", "Median, µs", "99th, µs", "99.9th, µs", "Goal, µs"}};
    if (!asked.wants("latency of one hop")) return rows;
    const auto add = [&](const char* name, std::chrono::nanoseconds spin, double goal) {
        const double trip = round_trip();
        const std::size_t count = asked.size(20'000);
        const paced_run seen = with_sleet::scheduled_hop({count, 10'000, 1, true}, spin);
        check("latency of one hop", seen.checksum, sum_below(count));
        const cell middle = microseconds(seen, 0.5, 2);
        rows.add({name,
                  {trip, 0},
                  middle,
                  microseconds(seen, 0.99, 2),
                  microseconds(seen, 0.999, 2),
                  target(goal, middle.number < goal)});
    };
    add("spin_wait(1ms)", std::chrono::milliseconds{1}, 1);
    add("no spinning", {}, 0);
    return rows;
}

} // namespace bench
