#include "support/shapes.hpp"
#include "support/support.hpp"
#include "support/trees.hpp"

#include <sleet/testing.hpp>

using namespace support;
using sleet::testing::scenario;
using sleet::testing::simulation;

namespace {

simulation<Trees> simulate_trees(const scenario& story, int ids, unsigned percent) {
    std::mt19937 random{static_cast<unsigned>(story.seed)};
    return make_trees(random, ids, percent, [&](const auto&... given) { return simulation<Trees>{story, given...}; });
}

} // namespace

TEST_CASE("untracked tuples are never lost, doubled or reordered, in any order of events") {
    for (unsigned seed = 0; seed < 1000; ++seed) {
        CAPTURE(seed);
        std::mt19937 random{seed};
        const bool stops = seed % 2 == 0;
        simulation<Diamond> job{
            {.seed = seed, .rebalances = 0.05}, random_counts(random), with<"source">(stops ? endless : seed / 16)};
        if (stops) {
            job.run_for(draw(random, 0, 400) * 1us);
            job.stop();
        }
        job.run();
        check_diamond(job);
    }
}

TEST_CASE("tracked trees get one right verdict each, in any order of events") {
    const CapturedLog quiet;
    for (unsigned seed = 0; seed < 1000; ++seed) {
        CAPTURE(seed);
        const bool stops = seed % 4 == 0;
        auto job = simulate_trees({.seed = seed, .fails = seed % 2 * 0.01, .rebalances = 0.02}, stops ? endless : 12,
                                  seed % 3 * 2);
        if (stops) {
            job.run_for(seed * 2us);
            job.stop();
        }
        REQUIRE_NOTHROW(job.run());
        check_trees(job, stops);
    }
}

namespace {

struct Token {
    using output = std::shared_ptr<int>;
    std::shared_ptr<int> token;

    sleet::task<> run(auto& ctx) {
        while (co_await ctx.ready()) ctx.emit(token);
    }
};

/// Makes more of one tuple than a channel holds, so it has to wait inside the call.
struct Burst {
    using output = std::shared_ptr<int>;
    static void execute(const std::shared_ptr<int>& token, auto& ctx) {
        for (int i = 0; i < 100; ++i) ctx.emit(token);
    }
};

struct Breaks {
    int left;
    bool closed = false;
    void execute(const std::shared_ptr<int>& /*token*/, auto& /*ctx*/) {
        if (--left < 0) throw std::runtime_error("broken");
    }
    void close(auto& /*ctx*/) { closed = true; }
};

} // namespace

TEST_CASE("a failure ends the job and destroys every tuple, in any order of events") {
    using Line = topology<spout<"source", Token, tasks<2>>, bolt<"burst", Burst, tasks<3>, from<"source", shuffle>>,
                          bolt<"sink", Breaks, from<"burst", shuffle>>>;
    for (unsigned seed = 0; seed < 500; ++seed) {
        CAPTURE(seed);
        const auto token = std::make_shared<int>();
        simulation<Line> job{{.seed = seed}, with<"source">(token), with<"sink">(static_cast<int>(seed))};
        const long holders = token.use_count();
        REQUIRE(message_of<sleet::task_error>([&] { job.run(); }) == "sink task 0: broken");
        REQUIRE(token.use_count() == holders);
        REQUIRE(!job.instances<"sink">()[0].closed);
    }
}

TEST_CASE("a seed gives the same trace on every run and compiler, and another seed another") {
    const CapturedLog quiet;
    const auto trace_of = [](std::uint64_t seed) {
        auto job = simulate_trees({.seed = seed, .fails = 0.01}, 50, 1);
        job.run();
        return job.trace();
    };
    const std::string trace = trace_of(7);
    CHECK(trace != trace_of(8));
    for (const char* event : {"steps executor", "stalls executor", "injects fail", "is rebalanced"})
        CHECK(trace.find(event) != std::string::npos);
    std::uint64_t digest = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) digest = sleet::detail::hash(digest, trace_of(seed));
    CHECK(digest == 0x9787ff45f370cd6cU); // A change to the scheduling changes it, for both compilers alike.
}

namespace {

struct Hourly {
    using output = int;
    static sleet::task<> run(auto& ctx) {
        for (int second = 0; second < 3600; ++second) {
            co_await ctx.sleep_for(1s);
            ctx.emit(second);
        }
    }
};

struct Ticking : Tally {
    std::vector<std::chrono::steady_clock::time_point> ticks;
    void tick(auto& ctx) { ticks.push_back(ctx.now()); }
};

/// Each tick emits twice as much as the sink takes in a period.
struct Chatty : Tally {
    using output = int;
    static void tick(auto& ctx) {
        for (int i = 0; i < 200; ++i) ctx.emit(i);
    }
};

struct Plodding {
    static sleet::task<> run(auto& ctx) {
        while (auto number = co_await ctx.next()) co_await ctx.sleep_for(1ms);
    }
};

struct Deaf {
    static sleet::task<> run(auto& ctx) { co_await ctx.woken(); }
};

} // namespace

TEST_CASE("an hour of virtual time passes, with its ticks") {
    using Clocks = topology<spout<"source", Hourly, sleet::tasks<1>>, bolt<"head", Relay, from<"source", shuffle>>,
                            bolt<"typed", Ticking, sleet::tick_every_ms<60'000>, from<"head", shuffle>>,
                            bolt<"set", Ticking, from<"head", sleet::chained>>>;
    simulation<Clocks> job{{.seed = 1}, sleet::config{}.set("head", "topology.tick.tuple.freq.secs", 10)};
    job.run_for(30min);
    CHECK((!job.has_ended() && job.elapsed() >= 30min && job.elapsed() < 30min + 1ms));
    job.run();
    CHECK((job.elapsed() > 1h && job.elapsed() < 1h + 5s));
    CHECK(job.instances<"typed">()[0].count == 3600);
    CHECK(job.instances<"typed">()[0].ticks.size() == 60);
    CHECK(job.instances<"set">()[0].ticks.size() == 360);
}

TEST_CASE("ticks that a stall has made late do not come in a burst") {
    using Stalled = Hop<Hourly, Ticking, shuffle, sleet::tick_every_ms<100>>;
    simulation<Stalled> job{{.stalls = 0.05, .longest_stall = 2s}};
    job.run_for(1min);
    job.abort();
    job.run();
    const auto& ticks = job.instances<"sink">()[0].ticks;
    REQUIRE((ticks.size() > 100 && ticks.size() < 590));
    for (std::size_t i = 2; i < ticks.size(); ++i) REQUIRE(ticks[i] - ticks[i - 2] >= 100ms);
}

TEST_CASE("ticks that emit more than the sink can take do not starve the input") {
    using Line =
        topology<spout<"source", Hourly>, bolt<"chatty", Chatty, sleet::tick_every_ms<100>, from<"source", shuffle>>,
                 bolt<"sink", Plodding, from<"chatty", shuffle>>>;
    simulation<Line> job{{.seed = GENERATE(range(0U, 8U)), .time_limit = 30s}};
    job.run_for(5900ms);
    job.stop();
    job.run();
    CHECK(job.instances<"chatty">()[0].count >= 5);
}

TEST_CASE("a deadlock is reported with who waits for whom") {
    using Stuck = topology<spout<"source", Numbers>, bolt<"deaf", Deaf, from<"source", shuffle>>,
                           bolt<"fine", Tally, from<"source", shuffle>>>;
    simulation<Stuck> job{{.seed = 3}};
    CHECK(message_of<sleet::testing::deadlock_error>([&] { job.run(); }) ==
          "deadlock with seed 3:\n"
          "source task 0 waits for room in deaf task 0\n"
          "deaf task 0 waits for its waker\n"
          "fine task 0 waits for input from source task 0");

    simulation<Hop<Hourly, Ticking, shuffle, sleet::tick_every_ms<100>>> ticking{{.time_limit = 1min}};
    ticking.deactivate();
    CHECK(message_of<sleet::testing::deadlock_error>([&] { ticking.run(); }) ==
          "still running at the time limit with seed 0:\n"
          "source task 0 waits to be activated\n"
          "sink task 0 waits for input from source task 0");
}

namespace {

struct Judged {
    using output = int;
    using message_id = int;
    std::vector<int> acked;

    static sleet::task<> run(auto& ctx) {
        for (int id = 0; id < 30 && co_await ctx.ready(); ++id) ctx.emit_tracked(id, id);
    }
    void ack(int id, auto& /*ctx*/) { acked.push_back(id); }
};

struct TakesEveryThird {
    static void execute(int id, auto& ctx) {
        if (id % 3 == 1) ctx.fail();
        if (id % 3 == 2) throw std::runtime_error("not this one");
    }
};

} // namespace

TEST_CASE("the ack of a sender never overtakes the fail of a bolt chained to it") {
    using Line = topology<spout<"source", Judged>, bolt<"head", Relay, from<"source", shuffle>>,
                          bolt<"tail", TakesEveryThird, sleet::skip_errors, from<"head", sleet::chained>>>;
    const CapturedLog quiet;
    for (unsigned seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        simulation<Line> job{{.seed = seed}};
        job.run();
        const std::vector<int>& acked = job.instances<"source">()[0].acked;
        REQUIRE(acked.size() == 10);
        REQUIRE(std::ranges::all_of(acked, [](int id) { return id % 3 == 0; }));
    }
}
