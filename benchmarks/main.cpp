// benchmarks [--quick] [WORKLOAD...]   Prints Markdown tables. A name selects the workloads that start with it.

#include "contestants.hpp"
#include "operator_workloads.hpp"
#include "race.hpp"
#include "workloads.hpp"

#include <array>
#include <ctime>
#include <exception>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace bench {
namespace {

constexpr std::size_t million = 1'000'000;

#ifdef SLEET_BENCH_TBB
constexpr bool has_tbb = true;
#else
constexpr bool has_tbb = false;
#endif

workload word_count(layout threads) {
    using std::to_string;
    workload work{"word count " + to_string(threads.spouts) + "/" + to_string(threads.splits) + "/" +
                      to_string(threads.counts) + "/1",
                  reference::word_count_loop,
                  words_per_sentence,
                  {{"sleet", million, [=](std::size_t n) { return with_sleet::word_count(n, threads); }},
                   {"loop", million, reference::word_count_loop, 0.8, 1.6}}};
    if constexpr (has_tbb) {
        work.contestants.push_back(
            {"oneTBB, batched", million, [=](std::size_t n) { return with_tbb::word_count(n, threads, true); }, 0, 1});
        work.contestants.push_back(
            {"oneTBB", million / 20, [=](std::size_t n) { return with_tbb::word_count(n, threads, false); }});
    }
    return work;
}

workload keyed(std::size_t tasks) {
    workload work{"keyed " + std::to_string(tasks),
                  reference::keyed_loop,
                  1,
                  {{"sleet", 40 * million, [=](std::size_t n) { return with_sleet::keyed(n, tasks); }},
                   {"loop", 40 * million, reference::keyed_loop, 0.6, 1.3}}};
    if constexpr (has_tbb) {
        work.contestants.push_back(
            {"oneTBB, batched", 40 * million, [=](std::size_t n) { return with_tbb::keyed(n, tasks, true); }, 0, 1});
        work.contestants.push_back(
            {"oneTBB", million / 4, [=](std::size_t n) { return with_tbb::keyed(n, tasks, false); }});
    }
    return work;
}

std::vector<workload> workloads() {
    workload hop{"hop",
                 reference::hop_loop,
                 1,
                 {{"sleet", 200 * million, with_sleet::hop}, {"ring", 200 * million, reference::hop_ring, 0.2, 0.6}}};
    workload pipeline{
        "pipeline",
        reference::pipeline_loop,
        1,
        {{"sleet", 60 * million, with_sleet::pipeline}, {"loop", 60 * million, reference::pipeline_loop}}};
    const workload chained{
        "chained",
        reference::pipeline_loop,
        1,
        {{"sleet", 100 * million, with_sleet::chained}, {"loop", 100 * million, reference::pipeline_loop, 0.5, 0.9}}};
    if constexpr (has_tbb) {
        hop.contestants.push_back({"oneTBB", million / 2, with_tbb::hop});
        pipeline.contestants.push_back({"oneTBB", million / 4, with_tbb::pipeline, 60, 150});
    }
    const workload tracked{
        "tracked word count 1/2/2/1",
        reference::word_count_loop,
        words_per_sentence,
        {{"sleet", million, [](std::size_t n) { return with_sleet::tracked_word_count(n, {1, 2, 2}); }},
         {"untracked", million, [](std::size_t n) { return with_sleet::word_count(n, {1, 2, 2}); }, 0.7}}};
    const workload metered{
        "metered word count 1/2/2/1",
        reference::word_count_loop,
        words_per_sentence,
        {{"sleet", million / 4, [](std::size_t n) { return with_sleet::metered_word_count(n, {1, 2, 2}); }},
         {"unmetered", million / 4, [](std::size_t n) { return with_sleet::word_count(n, {1, 2, 2}); }, 0.98}},
        101};
    return {hop,     pipeline, chained,  word_count({1, 1, 1}), word_count({1, 2, 2}), word_count({2, 4, 4}), tracked,
            metered, keyed(4), keyed(64)};
}

void print_paced(const char* name, paced_run (*run)(std::size_t), std::size_t count) {
    paced_run seen;
    const std::clock_t began = std::clock();
    const double seconds = seconds_for([&] { seen = run(count); });
    const double busy = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
    const auto micros = [&](double share) { return static_cast<double>(percentile(seen.nanoseconds, share)) / 1e3; };
    std::printf("| %s | %.0f | %.0f | %.0f%% |\n", name, micros(0.5), micros(0.99), 100 * busy / seconds);
}

void print_overhead(std::size_t rounds) {
    const auto row = [](const char* what, const std::vector<double>& samples) {
        std::printf("| %s | %.2f | %.2f |\n", what, percentile(samples, 0.5), percentile(samples, 0.99));
    };
    std::puts("\n| Overhead | Median, ms | 99th percentile, ms |\n|---|--:|--:|");
    const overhead::rebalances moves = overhead::rebalance(rounds);
    row("rebalance of 16 busy tasks: the call", moves.calls);
    row("a task that moves: last tuple before to first after", moves.gaps);
    row("job of 10 tuples on 4 executors", overhead::tiny_job(rounds));
    row("CPU time in an idle second", overhead::idle_cpu_per_second());
    row("simulated hour, a tuple a second", overhead::simulated_hour(rounds / 10 + 1));
}

/// Speeds are for each second of CPU time, since two of the operators need a second thread.
void print_operator(std::size_t index, std::size_t divisor) {
    std::printf("| %s |", operators_with_sleet()[index].name);
    for (const Events events :
         {Events{10 * million / divisor, 100}, Events{20 * million / divisor, 10 * million / divisor}}) {
        std::array<std::vector<double>, 2> speeds;
        std::set<std::uint64_t> answers;
        for (std::size_t round = 0; round < (divisor == 1 && events.keys == 100 ? 7 : 1); ++round) {
            for (std::size_t side = 0; const auto contestants : {operators_with_sleet(), operators_by_hand()}) {
                const std::clock_t began = std::clock();
                answers.insert(contestants[index].run(events));
                speeds[side++].push_back(static_cast<double>(events.count) / static_cast<double>(std::clock() - began) *
                                         CLOCKS_PER_SEC / 1e6);
            }
        }
        if (answers.size() != 1) throw std::runtime_error("the checksums differ");
        const double ours = percentile(speeds[0], 0.5);
        const double loop = percentile(speeds[1], 0.5);
        std::printf(" %.1f | %.1f | %.2f%s |", ours, loop, ours / loop, ours < loop / 2 ? " missed" : "");
    }
    std::puts("");
    (void)std::fflush(stdout);
}

void run(std::vector<std::string_view> names) {
    const bool quick = std::erase(names, "--quick") > 0;
    const std::size_t divisor = quick ? 100 : 1;
    const auto wanted = [&](std::string_view workload) {
        return names.empty() || std::ranges::any_of(names, [&](auto name) { return workload.starts_with(name); });
    };
    print_race_header();
    for (const workload& work : workloads()) {
        if (wanted(work.name)) race(work, quick ? 1 : work.rounds, divisor);
    }
    for (std::size_t i = 0, printed = 0; i < operators_with_sleet().size(); ++i) {
        if (!wanted(std::string{"operator "} + operators_with_sleet()[i].name)) continue;
        if (printed++ == 0)
            std::puts("\n| Operator | 100 keys, M/s | Loop | Ratio | 10 million keys, M/s | Loop | Ratio "
                      "|\n|---|--:|--:|--:|--:|--:|--:|");
        print_operator(i, divisor);
    }
    if (wanted("paced")) {
        std::puts("\n| Paced | Median, µs | 99th percentile, µs | Share of a core |\n|---|--:|--:|--:|");
        print_paced("sleet", with_sleet::paced, 20'000 / divisor);
        print_paced("mutex and condition variable", reference::paced_condition_variables, 20'000 / divisor);
    }
    if (wanted("overhead")) print_overhead(200 / divisor);
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try { bench::run({argv + 1, argv + argc}); } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "benchmarks: %s\n", error.what());
    return 1;
}
