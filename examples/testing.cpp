// Tests a spout and a bolt alone, and then together under a thousand schedules.

#include <sleet/testing.hpp>

#include <chrono>
#include <cstdint>
#include <exception>
#include <iostream>
#include <set>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

using namespace std::chrono_literals;

struct Tickets {
    using output = int;
    using message_id = int;
    int count;

    sleet::task<> run(auto& ctx) {
        for (int id = 0; id < count && co_await ctx.ready(); ++id) ctx.emit_tracked(id, id);
    }
    void ack(int, auto&) {}
    void fail(int id, auto& ctx) { ctx.emit_tracked(id, id); }
};

struct Distinct {
    using output = std::size_t;
    std::set<int> seen;

    void execute(int ticket, auto&) { seen.insert(ticket); }
    void tick(auto& ctx) { ctx.emit(seen.size()); }
};

using Office = sleet::topology<sleet::spout<"tickets", Tickets>,
                               sleet::bolt<"distinct", Distinct, sleet::tasks<2>, sleet::tick_every_ms<1000>,
                                           sleet::from<"tickets", sleet::fields<>>>>;

void check(bool holds, std::source_location where = std::source_location::current()) {
    if (!holds) throw std::logic_error("the check on line " + std::to_string(where.line()) + " failed");
}

int main() try {
    sleet::testing::bolt_harness<Distinct, int, sleet::tick_every_ms<1000>> bolt;
    bolt.feed(7);
    bolt.feed(7);
    bolt.advance(1s);
    check(bolt.emitted() == std::vector<std::size_t>{1});
    check(bolt.acked().size() == 2);

    sleet::testing::spout_harness<Tickets> spout{100};
    spout.pull(2);
    spout.fail(0);
    check(spout.emitted() == std::vector{0, 1, 0});

    for (std::uint64_t seed = 0; seed < 1000; ++seed) {
        sleet::testing::simulation<Office> job{{.seed = seed, .fails = 0.1}, sleet::with<"tickets">(20)};
        job.run();
        const auto tasks = job.instances<"distinct">();
        if (tasks[0].seen.size() + tasks[1].seen.size() == 20) continue;
        std::cerr << "seed " << seed << " fails:\n" << job.trace();
        return 1;
    }
} catch (const std::exception& error) {
    std::cerr << "testing: " << error.what() << '\n';
    return 1;
}
