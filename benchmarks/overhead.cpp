#include "contestants.hpp"
#include "pacing.hpp"
#include "race.hpp"
#include "workloads.hpp"

#include <sleet/testing.hpp>

#include <array>
#include <atomic>
#include <ctime>

namespace bench::overhead {
namespace {

using namespace std::chrono_literals;

struct Counter {
    using output = std::uint64_t;
    std::uint64_t count;
    std::chrono::seconds pause{};

    sleet::task<> run(auto& ctx) {
        for (std::uint64_t i = 0; i < count && co_await ctx.ready(); ++i) {
            ctx.emit(i);
            if (pause > 0s) co_await ctx.sleep_for(pause);
        }
    }
};

/// Notes the longest time between two of its tuples. The figure carries no other data, so it is relaxed.
struct GapMeter {
    std::atomic<std::int64_t>* longest;
    std::int64_t last = stamp();

    void execute(std::uint64_t /*number*/, auto& /*ctx*/) {
        const std::int64_t now = stamp();
        const std::int64_t gap = now - std::exchange(last, now);
        for (auto known = longest->load(std::memory_order_relaxed);
             gap > known && !longest->compare_exchange_weak(known, gap);) {}
    }
};

template <class Sink>
using Hop =
    sleet::topology<sleet::spout<"source", Counter>, sleet::bolt<"sink", Sink, sleet::from<"source", sleet::shuffle>>>;

template <class Work>
std::vector<double> milliseconds_for(std::size_t rounds, Work work) {
    std::vector<double> samples(rounds);
    for (double& sample : samples) sample = 1e3 * seconds_for(work);
    return samples;
}

} // namespace

rebalances rebalance(std::size_t rounds) {
    std::atomic<std::int64_t> longest = 0;
    const auto job = sleet::start<Hop<GapMeter>>(sleet::config{}.tasks("sink", 16), sleet::with<"source">(UINT64_MAX),
                                                 sleet::with<"sink">(&longest));
    const auto gap_in_a_while = [&] {
        std::this_thread::sleep_for(20ms);
        return static_cast<double>(longest.exchange(0)) / 1e6;
    };
    rebalances seen;
    for (std::size_t round = 0; round < rounds; ++round) {
        const int executors = std::array{2, 4, 1, 8}.at(round % 4);
        seen.calls.push_back(1e3 * seconds_for([&] { job.rebalance(sleet::config{}.executors("sink", executors)); }));
        seen.gaps.push_back(gap_in_a_while());
        seen.usual_gaps.push_back(gap_in_a_while());
    }
    return seen;
}

std::vector<double> tiny_job(std::size_t rounds) {
    return milliseconds_for(
        rounds, [] { sleet::run<Hop<Sum>>(sleet::config{}.executors("sink", 3), sleet::with<"source">(10U)); });
}

std::vector<double> idle_cpu_per_second() {
    const auto job = sleet::start<Hop<Sum>>(sleet::config{}.executors("sink", 8), sleet::with<"source">(2U, 1h));
    std::this_thread::sleep_for(100ms);
    const std::clock_t began = std::clock();
    std::this_thread::sleep_for(1s);
    return {1e3 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC};
}

std::vector<double> simulated_hour(std::size_t rounds) {
    return milliseconds_for(rounds,
                            [] { sleet::testing::simulation<Hop<Sum>>{{}, sleet::with<"source">(3600U, 1s)}.run(); });
}

} // namespace bench::overhead
