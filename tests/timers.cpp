#include "support/events.hpp"

using namespace support;
using sleet::testing::bolt_harness;
using sleet::testing::simulation;
using Instant = std::chrono::steady_clock::time_point;

namespace {

/// Emits each input, and -1 for each second without one.
struct Patient {
    using output = int;

    sleet::task<> run(auto& ctx) {
        while (!ctx.input_ended()) {
            const auto number = co_await ctx.next(1s);
            if (!ctx.input_ended()) ctx.emit(number.value_or(-1));
        }
    }
};

/// Reads until each deadline in turn. One that is 0 away has always passed.
struct Punctual {
    std::chrono::nanoseconds step;
    long deadlines = 0;
    long count = 0;

    sleet::task<> run(auto& ctx) {
        for (; !ctx.input_ended(); ++deadlines) {
            const Instant deadline = ctx.now() + step;
            while (auto number = co_await ctx.next(deadline)) ++count;
        }
    }
};

/// Is always behind its input.
struct Ticking {
    std::vector<Instant> ticks;

    sleet::task<> run(auto& ctx) {
        while (auto number = co_await ctx.next()) co_await ctx.sleep_for(3ms);
    }
    void tick(auto& ctx) { ticks.push_back(ctx.now()); }
};

struct Timed {
    using output = int;
    static void execute(int seconds, auto& ctx) { ctx.set_timer(ctx.now() + std::chrono::seconds{seconds}); }
    static void on_timer(auto& ctx) { ctx.emit(0); }
};

struct Writer {
    std::vector<std::size_t> sizes;

    void execute(const std::vector<Event>& batch, auto& /*ctx*/) {
        sizes.push_back(batch.size());
        if (sizes.size() == 2) throw std::runtime_error("the disk is full");
    }
};

} // namespace

TEST_CASE("next with a limit comes back empty when nothing has come") {
    bolt_harness<Patient, int> bolt;
    bolt.advance(999ms);
    bolt.feed(5);
    bolt.advance(2500ms);
    bolt.feed(6);
    bolt.finish();
    CHECK(bolt.emitted() == std::vector{5, -1, -1, 6});
    CHECK(bolt.acked().size() == 2);
}

TEST_CASE("a deadline comes while input keeps coming, and starves neither it nor a sibling") {
    const auto step = GENERATE(0us, 500us);
    simulation<Hop<Numbers, Punctual, shuffle, tasks<3>>> job{
        {.seed = 1, .stalls = 0}, with<"source">(30'000), with<"sink">(step)};
    job.run();
    for (const Punctual& task : job.instances<"sink">()) {
        CHECK(task.count == 10'000);
        CHECK(task.deadlines >= job.elapsed() / 2ms);
    }
}

TEST_CASE("ticks keep coming while the queue is full, and never in a burst after a stall") {
    const double stalls = GENERATE(0.0, 0.02);
    simulation<Hop<Numbers, Ticking, shuffle, sleet::tick_every_ms<10>, tasks<2>>> job{
        {.seed = 3, .stalls = stalls, .longest_stall = 200ms}, with<"source">(2000)};
    job.run();
    const std::vector<Instant>& ticks = job.instances<"sink">()[0].ticks;
    CHECK(ticks.size() >= (stalls == 0 ? 299 : 100));
    for (std::size_t i = 2; i < ticks.size(); ++i) REQUIRE(ticks[i] - ticks[i - 2] >= 10ms);
}

TEST_CASE("on_timer is called once, at the earliest time asked for") {
    bolt_harness<Timed, int> bolt;
    for (const int seconds : {5, 2, 9}) bolt.feed(seconds);
    bolt.advance(1999ms);
    CHECK(bolt.emitted().empty());
    bolt.advance(1ms);
    CHECK(bolt.emitted().size() == 1);
    bolt.advance(1h);
    CHECK(bolt.emitted().size() == 1);
}

TEST_CASE("a batch goes when it is full or its first item has waited, even past the ack timeout") {
    bolt_harness<sleet::batch<int, 3, 1min>, int> bolt;
    for (const int number : iota(3)) bolt.feed(number);
    bolt.advance(30s);
    bolt.feed(3);
    bolt.advance(59s);
    bolt.feed(4);
    CHECK(bolt.acked().size() == 3);
    bolt.advance(1s);
    bolt.feed(5);
    bolt.finish();
    CHECK(bolt.emitted() == std::vector<std::vector<int>>{{0, 1, 2}, {3, 4}, {5}});
    CHECK(bolt.acked().size() == 6);
}

TEST_CASE("a batch's inputs are acked only if it was written") {
    using Written =
        topology<spout<"source", TrackedEvents>, bolt<"batch", sleet::batch<Event, 10, 1h>, from<"source", shuffle>>,
                 bolt<"sink", Writer, sleet::skip_errors, from<"batch", shuffle>>>;
    const CapturedLog log;
    const int cap = GENERATE(4, 100);
    simulation<Written> job{
        {.stalls = 0}, sleet::config{}.max_spout_pending(cap), with<"source">(std::vector<Event>(25))};
    job.run();
    CHECK(job.instances<"source">()[0].fails == std::min(cap, 10));
    CHECK(job.instances<"source">()[0].acks == 25 - std::min(cap, 10));
    CHECK(job.elapsed() < 1s);
}
