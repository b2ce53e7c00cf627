// Each operator beside its hand-written loop.
#pragma once

#include "../harness/race.hpp"
#include "../harness/table.hpp"
#include "../operator_workloads.hpp"

#include <string>
#include <vector>

namespace bench {

/// Speeds are for each second of CPU time, since two of the operators need a second thread.
inline std::vector<cell> operator_cells(std::size_t index, Events events, std::size_t rounds) {
    const auto run = [&](const operator_contestant& entry, std::vector<double>& speeds) {
        std::uint64_t checksum = 0;
        speeds.push_back(millions_a_second(events.count, cost_of([&] { checksum = entry.run(events); }).cpu));
        return checksum;
    };
    std::vector<double> our_speeds;
    std::vector<double> loop_speeds;
    while (our_speeds.size() < rounds) {
        const std::uint64_t checksum = run(operators_with_sleet()[index], our_speeds);
        check(operators_with_sleet()[index].name, checksum, run(operators_by_hand()[index], loop_speeds));
    }
    const double ours = percentile(our_speeds, 0.5);
    const double loop = percentile(loop_speeds, 0.5);
    return {{ours, 1}, {loop, 1}, {ours / loop, 2, ours < loop / 2 ? " missed" : ""}};
}

inline table operator_table(const options& asked) {
    table rows{"operators",
               {"Operator", "100 keys, M/s", "Loop", "Ratio", "10 million keys, M/s", "Its loop", "Its ratio"}};
    for (std::size_t i = 0; i < operators_with_sleet().size(); ++i) {
        const std::string name = operators_with_sleet()[i].name;
        if (!asked.wants("operator " + name)) continue;
        std::vector<cell> row{name};
        for (const auto& cells : {operator_cells(i, {asked.size(10 * million), 100}, asked.rounds(7)),
                                  operator_cells(i, {asked.size(20 * million), asked.size(10 * million)}, 1)})
            row.insert(row.end(), cells.begin(), cells.end());
        rows.add(row);
    }
    return rows;
}

} // namespace bench
