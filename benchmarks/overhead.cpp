#include "contestants.hpp"
#include "harness/measure.hpp"
#include "pacing.hpp"
#include "workloads.hpp"

#include <sleet/testing.hpp>

#include <array>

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

/// Notes the time from its last tuple on one thread to its first on another.
struct MoveMeter {
    std::vector<double> gaps;
    std::thread::id thread;
    std::int64_t last = 0;

    void execute(std::uint64_t /*number*/, auto& /*ctx*/) {
        const std::int64_t now = stamp();
        const bool moved = std::exchange(thread, std::this_thread::get_id()) != thread;
        if (moved && last != 0) gaps.push_back(static_cast<double>(now - last) / 1e6);
        last = now;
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
    const auto job = sleet::start<Hop<MoveMeter>>(sleet::config{}.tasks("sink", 16), sleet::with<"source">(UINT64_MAX));
    rebalances seen;
    for (std::size_t round = 0; round < rounds; ++round) {
        const int executors = std::array{2, 4, 16, 8}.at(round % 4);
        std::this_thread::sleep_for(30ms);
        seen.calls.push_back(1e3 * seconds_for([&] { job.rebalance(sleet::config{}.executors("sink", executors)); }));
    }
    job.stop();
    job.wait();
    for (const MoveMeter& task : job.instances<"sink">())
        seen.gaps.insert(seen.gaps.end(), task.gaps.begin(), task.gaps.end());
    return seen;
}

std::vector<double> tiny_job(std::size_t rounds) {
    return milliseconds_for(
        rounds, [] { sleet::run<Hop<Sum>>(sleet::config{}.executors("sink", 3), sleet::with<"source">(10U)); });
}

std::vector<double> idle_cpu_per_second() {
    const auto job = sleet::start<Hop<Sum>>(sleet::config{}.executors("sink", 8), sleet::with<"source">(2U, 1h));
    std::this_thread::sleep_for(100ms);
    return {1e3 * cost_of([] { std::this_thread::sleep_for(1s); }).cpu};
}

std::vector<double> simulated_hour(std::size_t rounds) {
    return milliseconds_for(rounds,
                            [] { sleet::testing::simulation<Hop<Sum>>{{}, sleet::with<"source">(3600U, 1s)}.run(); });
}

} // namespace bench::overhead
