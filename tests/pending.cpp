// A spout's pending ids: their cap, their timeouts, their end with the job, and their replay.

#include "support/tracked.hpp"

#include <sleet/operators/replaying.hpp>

using namespace support;
using sleet::config;
using sleet::failure;
using sleet::testing::simulation;

namespace {

/// Holds each tuple, and acks all once it has `size` or at its flush, unless it is `stubborn`.
struct Holder {
    std::size_t size = endless;
    bool stubborn = false;
    std::vector<sleet::held> handles{};

    void execute(int /*id*/, auto& ctx) {
        handles.push_back(ctx.hold());
        if (handles.size() == size) flush(ctx);
    }
    void flush(auto& /*ctx*/) {
        if (stubborn) return;
        for (sleet::held& handle : std::exchange(handles, {})) handle.ack();
    }
};

struct Unblocking : Holder {
    using Holder::Holder;
    explicit Unblocking(std::size_t batch) : Holder{batch} {}
    void unblock(auto& ctx) { flush(ctx); }
};

/// Takes `time` for each tuple, and extends its timeout every 100 ms if asked.
struct Slow {
    std::chrono::milliseconds time;
    bool extends = false;
    int count = 0;

    sleet::task<> run(auto& ctx) {
        while (auto id = co_await ctx.next()) {
            ++count;
            for (auto left = time; left > 0ms; left -= 100ms) {
                co_await ctx.sleep_for(std::min(left, 100ms));
                if (extends) ctx.reset_timeout();
            }
        }
    }
};

} // namespace

// The cap, and jobs with no ackers.

TEST_CASE("max_spout_pending holds for each task") {
    // The sink acks only once all three are at the cap.
    const auto job = sleet::run<Hop<TrackedIds, Holder>>(config{}.max_spout_pending(5).tasks("source", 3),
                                                         with<"source">(1000), with<"sink">(15U));
    for (const TrackedIds& source : job.instances<"source">())
        CHECK((source.most_pending == 5 && source.acked.size() == 1000));
}

TEST_CASE("a cap below the batch size downstream does not hang the job") {
    const CapturedLog quiet;
    const config capped = config{}.max_spout_pending(10).message_timeout(1s);
    simulation<topology<spout<"source", TrackedIds>, bolt<"relay", Relay, tasks<3>, from<"source", shuffle>>,
                        bolt<"sink", Unblocking, from<"relay", shuffle>>>>
        told{calm, capped, with<"source">(1000), with<"sink">(100U)};
    told.run();
    CHECK((told.instances<"source">()[0].acked.size() == 1000 && told.elapsed() < 1s));

    simulation<Hop<TrackedIds, Holder>> untold{calm, capped, with<"source">(50, true), with<"sink">(100U)};
    untold.run();
    CHECK(untold.instances<"source">()[0].acked.size() == 50);
}

TEST_CASE("with no ackers, a tuple is acked at once") {
    const auto job = sleet::run<Hop<TrackedIds, Holder>>(config{}.ackers(0).max_spout_pending(1), with<"source">(100),
                                                         with<"sink">(0U, true));
    CHECK(job.instances<"source">()[0].acked == iota(100));
    CHECK(job.instances<"source">()[0].most_pending == 0);
    CHECK(job.instances<"sink">()[0].handles.size() == 100);
}

namespace {

struct Relentless {
    using output = int;
    using message_id = int;
    bool nests = false;
    int acked = 0;

    sleet::task<> run(auto& ctx) {
        ctx.track(0, [&] { nests ? (void)ctx.emit_tracked(1, 1) : ctx.emit(0); });
        co_return;
    }
    void ack(int id, auto& ctx) {
        if (++acked < 200'000) ctx.emit_tracked(id + 1, id + 1);
    }
};

} // namespace

TEST_CASE("with no ackers, an ack may emit the next tuple without end") {
    const auto job = sleet::run<Hop<Relentless, Tally>>(config{}.ackers(0));
    CHECK(job.instances<"sink">()[0].count == 200'000);
}

TEST_CASE("one id cannot be tracked inside the emits of another") {
    CHECK(message_of<sleet::task_error>([] { sleet::run<Hop<Relentless, Tally>>(with<"source">(true)); }) ==
          "source task 0: a spout cannot track one id inside the emits of another");
}

// Timeouts.

TEST_CASE("a timeout fires never before its time and at most a tenth later, however many tasks share the executor") {
    const CapturedLog quiet;
    simulation<Hop<TrackedIds, Holder>> job{calm, config{}.message_timeout(1s).tasks("source", GENERATE(1, 300)),
                                            with<"source">(20), with<"sink">(0U, true)};
    job.run();
    for (const TrackedIds& source : job.instances<"source">()) {
        REQUIRE(source.failed.size() == 20);
        for (const auto& [cause, after] : source.failed)
            REQUIRE((cause == failure::timed_out && after >= 1s && after <= 1100ms));
    }
}

TEST_CASE("a timeout of null is the default") {
    const CapturedLog quiet;
    simulation<Hop<TrackedIds, Holder>> job{calm, config{}.set("topology.message.timeout.secs", "null"),
                                            with<"source">(1), with<"sink">(0U, true)};
    job.run();
    CHECK((job.elapsed() >= 30s && job.elapsed() < 33s));
}

namespace {

/// Task 0 sends one tuple. The others take 20 ms of the clock in each turn, for two seconds in all.
struct Crowded : TrackedIds {
    Crowded() : TrackedIds{1} {}
    sleet::task<> run(auto& ctx) {
        if (ctx.task_index() == 0) send(0, ctx);
        for (int turn = 0; turn < 2 && ctx.task_index() > 0; ++turn) {
            for (const instant until = ctx.now() + 20ms; ctx.now() < until;) {}
            co_await ctx.sleep_for(0s);
        }
    }
};

} // namespace

TEST_CASE("a timeout does not wait for the turns of slow siblings") {
    const CapturedLog quiet;
    simulation<Hop<Crowded, Tally>> fine{calm};
    fine.run();
    CHECK(fine.instances<"source">()[0].acked == std::vector{0});

    simulation<Hop<Crowded, Holder>> job{calm, config{}.message_timeout(300ms).tasks("source", 50),
                                         with<"sink">(0U, true)};
    job.run();
    const auto [cause, after] = job.instances<"source">()[0].failed.at(0);
    CHECK((cause == failure::timed_out && after >= 300ms && after <= 330ms));
}

TEST_CASE("a bolt can extend a timeout, and a late ack is harmless") {
    const CapturedLog quiet;
    const bool extends = GENERATE(true, false);
    simulation<Hop<TrackedIds, Slow>> job{calm, config{}.message_timeout(1s).max_spout_pending(1), with<"source">(3),
                                          with<"sink">(1500ms, extends)};
    job.run();
    const TrackedIds& source = job.instances<"source">()[0];
    CHECK(source.acked == (extends ? iota(3) : iota(0)));
    CHECK(source.failed.size() == (extends ? 0 : 3));
}

TEST_CASE("back pressure alone sets off no replays") {
    const bool asks = GENERATE(true, false);
    using Line = topology<spout<"source", TrackedIds>, bolt<"relay", Relay, from<"source", shuffle>>,
                          bolt<"sink", Slow, from<"relay", shuffle>>>;
    simulation<Line> job{calm, config{}.message_timeout(1s), with<"source">(1000, true, asks), with<"sink">(10ms)};
    job.run();
    CHECK(job.instances<"source">()[0].acked.size() == 1000);
    CHECK(job.instances<"sink">()[0].count == 1000);
}

namespace {

/// Its `fail` is slower than a round trip, so its verdicts never run dry.
struct SlowToFail : TrackedIds {
    SlowToFail() : TrackedIds{8, true, false} {}
    void fail(int id, auto& ctx) {
        for (const instant until = ctx.now() + 200us; ctx.now() < until;) {}
        TrackedIds::fail(id, ctx);
    }
};

struct HoldsFirst : Holder {
    HoldsFirst() : Holder{0, true} {}
    void execute(int id, auto& ctx) {
        if (id == 0) handles.push_back(ctx.hold());
        else ctx.fail();
    }
};

} // namespace

TEST_CASE("a steady flow of verdicts does not put timeouts off, and the first is explained") {
    CapturedLog log;
    const auto job =
        sleet::start<Hop<SlowToFail, HoldsFirst>>(config{}.message_timeout(20ms).ackers(2).max_spout_pending(8));
    REQUIRE(eventually([&] { return !log.events().empty(); }));
    CHECK(log.events()[0].starts_with("warning: source task 0: a tuple timed out after the flush;"));
    job.deactivate();
    job.stop();
    job.wait();
}

// The end of the job.

TEST_CASE("what a bolt holds until its flush is acked before the spout closes, with no timeout") {
    const bool stops = GENERATE(false, true);
    const auto job = sleet::start<Hop<TrackedIds, Holder, shuffle, executors<2>>>(
        config{}.message_timeout(1h), with<"source">(stops ? endless : 1000));
    if (stops) std::this_thread::sleep_for(2ms), job.stop();
    job.wait();
    const TrackedIds& source = job.instances<"source">()[0];
    CHECK((std::ssize(source.acked) == source.sent && source.failed.empty() && source.pending_at_close == 0));
}

TEST_CASE("after stop, what is still held fails once and is not resent, and its handle outlives the job") {
    std::vector<sleet::held> survivors;
    {
        auto job = sleet::start<Hop<TrackedIds, Holder>>(config{}.message_timeout(1h), with<"source">(10, true, false),
                                                         with<"sink">(0U, true));
        job.stop();
        job.wait();
        const TrackedIds& source = job.instances<"source">()[0];
        REQUIRE(source.failed.size() == 10);
        for (const auto& each : source.failed) CHECK(each.first == failure::stopped);
        survivors = std::move(job.instances<"sink">()[0].handles);
    }
    REQUIRE(survivors.size() == 10);
    survivors[0].ack();
    survivors[1].reset_timeout();
}

// `replaying`.

namespace {

template <class Spout>
using Replayed =
    topology<spout<"source", sleet::replaying<Spout, 3, 100>>, bolt<"sink", Picky, from<"source", shuffle>>,
             bolt<"lost", Collect<>, from<"source", shuffle, "gave_up">>>;

struct Metronome {
    using output = int;
    int beats = 0;

    static sleet::config configuration() { return config{}.set("topology.tick.tuple.freq.secs", 1); }
    static sleet::task<> run(auto& ctx) { co_await ctx.sleep_for(3500ms); }
    void tick(auto& ctx) { ctx.emit(beats++); }
    static void close(auto& ctx) { ctx.emit(-1); }
};

} // namespace

TEST_CASE("replaying keeps its spout's hooks and configuration") {
    simulation<Replayed<Metronome>> job{calm};
    job.run();
    CHECK(job.instances<"sink">()[0].tries == std::map<int, int>{{-1, 1}, {0, 1}, {1, 2}, {2, 3}});
}

TEST_CASE("replaying resends with a backoff up to its limit, and then gives up") {
    simulation<Replayed<Numbers>> job{calm, with<"source">(6)};
    job.run();
    CHECK(job.instances<"sink">()[0].tries == std::map<int, int>{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 4}, {5, 4}});
    CHECK(gathered(job.instances<"lost">()) == std::vector{4, 5});
    CHECK((job.elapsed() > 700ms && job.elapsed() < 710ms));

    simulation<Replayed<TrackedIds>> tracked{calm, with<"source">(6)};
    tracked.run_for(150ms);
    tracked.stop();
    tracked.run();
    const TrackedIds& inner = tracked.instances<"source">()[0].spout;
    CHECK((inner.acked == std::vector{0, 1} && inner.failed.size() == 4 && inner.pending_at_close == 0));
    CHECK(gathered(tracked.instances<"lost">()) == std::vector{2, 3, 4, 5});
}
