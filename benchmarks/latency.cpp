// Topologies that run to a schedule. A tuple is its own index, from which the sink knows when it was due.

#include "contestants.hpp"
#include "pacing.hpp"
#include "parts.hpp"

namespace bench::with_sleet {
namespace {

struct Punctual {
    using output = std::size_t;
    schedule plan;

    sleet::task<> run(auto& ctx) {
        for (std::size_t i = 0, last_due = plan.wait_for(0); i < plan.count && co_await ctx.ready(); ++i) {
            if (i > last_due) last_due = plan.wait_for(i);
            ctx.emit(i);
        }
    }
};

struct Relay {
    using output = std::size_t;
    static void execute(std::size_t index, auto& ctx) { ctx.emit(index); }
};

struct Lateness {
    schedule plan;
    paced_run seen{std::vector<std::int64_t>((plan.count + plan.timed_every - 1) / plan.timed_every)};
    std::size_t next_timed = 0;

    void execute(std::size_t index, auto& /*ctx*/) {
        seen.checksum += index;
        if (index != next_timed) return;
        const std::int64_t now = stamp();
        seen.nanoseconds[index / plan.timed_every] = now - plan.due(index);
        next_timed += plan.timed_every;
    }
};

template <class Topology>
paced_run run_to(const schedule& plan, const sleet::config& settings = {}) {
    const auto job = sleet::run<Topology>(settings, sleet::with<"source">(plan), sleet::with<"sink">(plan));
    return job.template instances<"sink">()[0].seen;
}

} // namespace

paced_run scheduled_pipeline(const schedule& plan) {
    return run_to<sleet::topology<sleet::spout<"source", Punctual>,
                                  sleet::bolt<"map", Relay, sleet::from<"source", sleet::shuffle>>,
                                  sleet::bolt<"sink", Lateness, sleet::from<"map", sleet::shuffle>>>>(plan);
}

paced_run scheduled_hop(const schedule& plan, std::chrono::nanoseconds spin) {
    return run_to<Hop<Punctual, Lateness>>(plan, sleet::config{}.spin_wait(spin));
}

} // namespace bench::with_sleet
