// benchmarks [--quick] [--seed N] [--json FILE] [--chart FILE] [NAME...]
//
// Prints Markdown tables. A name selects the workloads that start with it.

#include "tables/latency.hpp"
#include "tables/operators.hpp"
#include "tables/overhead.hpp"
#include "tables/scripts.hpp"
#include "tables/throughput.hpp"
#include "tables/wide.hpp"

#include <exception>

namespace bench {
namespace {

void run(const options& asked) {
    seed = asked.seed;
    chart picture;
    json results = json::object({{"seed", seed}, {"compiler", __VERSION__}});
    bool measured = false;
    // After each table, so that a later failure does not lose it.
    const auto save = [&](const table& rows) {
        if (rows.empty()) return;
        measured = true;
        results.add(rows.name(), rows.to_json());
        if (!asked.json.empty()) write_file(asked.json, [&](std::ostream& out) { out << results.text << '\n'; });
    };
    save(throughput_table(asked, picture));
    if (measured && !asked.chart.empty()) write_file(asked.chart, [&](std::ostream& out) { picture.write(out); });
    for (const auto measure : {operator_table, wide_table, paced_table, load_table, spin_table, overhead_table,
                               program_table, compile_table})
        save(measure(asked));
    if (!measured) throw std::invalid_argument("nothing to run by those names");
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
    bench::run(bench::options{{argv + 1, argv + argc}});
} catch (const std::exception& error) {
    (void)std::fprintf(stderr, "benchmarks: %s\n", error.what());
    return 1;
}
