// The tables that scripts measure. A script prints a line for each row: two figures, and then its name.
#pragma once

#include "../harness/files.hpp"
#include "../harness/options.hpp"
#include "../harness/table.hpp"
#include "../workloads.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

namespace bench {

struct script_row {
    double seconds;
    double kibibytes;
    std::string name;
};

inline std::vector<script_row> rows_of(const std::string& script, std::initializer_list<std::string> arguments = {}) {
    std::istringstream lines{output_of(script, arguments).value_or("")};
    std::vector<script_row> rows;
    for (script_row row{}; lines >> row.seconds >> row.kibibytes >> std::ws && std::getline(lines, row.name);)
        rows.push_back(row);
    if (rows.size() < 2) throw std::runtime_error("benchmarks/" + script + " failed");
    return rows;
}

/// It is made once for each size and seed.
inline std::string text_file(std::size_t megabytes) {
    std::string path = build_path("text-" + std::to_string(megabytes) + "MB-" + std::to_string(seed));
    if (std::filesystem::exists(path)) return path;
    write_file(path + ".part", [&](std::ostream& out) {
        author next;
        for (std::size_t size = 0; size < megabytes * 1'000'000;) {
            const std::string line = next() + '\n';
            out << line;
            size += line.size();
        }
    });
    std::filesystem::rename(path + ".part", path);
    return path;
}

inline table program_table(const options& asked) {
    table rows{"program", {"Program", "Text, MB", "Seconds", "Peak memory, MiB", "sleet's ratio", "Goal"}};
    if (asked.quick || !asked.wants("program")) return rows;
    const char* const size = std::getenv("TEXT_MB"); // NOLINT(concurrency-mt-unsafe): no job is running.
    const std::size_t megabytes = size == nullptr ? 1000 : options::number(size);
    const std::vector<script_row> runs = rows_of("program", {text_file(megabytes)});
    for (const script_row& run : runs) {
        const bool ours = &run == runs.data();
        const double ratio = run.seconds / runs[0].seconds;
        rows.add({run.name,
                  megabytes,
                  {run.seconds, 2},
                  {run.kibibytes / 1024, 1},
                  ours ? cell{} : cell{ratio, 2},
                  target(ours ? 0 : 3, ratio >= 3)});
    }
    return rows;
}

inline table compile_table(const options& asked) {
    table rows{"compile", {"Compiled at -O2", "Seconds", "Stripped, KiB", "Floor", "Goal"}};
    if (asked.quick || !asked.wants("compile")) return rows;
    const auto add = [&](const script_row& build, double floor, double goal) {
        rows.add({build.name,
                  {build.seconds, 1},
                  {build.kibibytes, 0},
                  target(floor, build.seconds <= floor),
                  target(goal, build.seconds <= goal)});
    };
    const std::vector<script_row> builds = rows_of("compile");
    add(builds[0], 6, 3);
    add(builds[1], 0, 30);
    return rows;
}

} // namespace bench
