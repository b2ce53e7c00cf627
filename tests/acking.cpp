// Trees of tuples: how anchors and handles decide a verdict.

#include "support/tracked.hpp"
#include "support/trees.hpp"

using namespace support;
using sleet::config;
using sleet::failure;
using sleet::testing::simulation;

static_assert(sizeof(sleet::detail::slot_of_edge<Hop<Numbers, Tally>::graph, 0>) == sizeof(int),
              "untracked tuples carry nothing");

TEST_CASE("with 1% random fails, dropped handles and exceptions, every id is acked in the end") {
    const unsigned seed = GENERATE(range(0U, 12U));
    CAPTURE(seed);
    const CapturedLog quiet;
    std::mt19937 random{seed};
    const bool stops = seed % 3 == 0;
    const auto job = make_trees(random, stops ? endless : 150, 1,
                                [](const auto&... given) { return sleet::start<Trees>(given...); });
    for (const char* name : {"source", "batch", "__acker", "fork", "source"})
        job.rebalance(config{}.executors(name, draw(random, 1, 3)));
    if (stops) job.stop();
    job.wait();
    check_trees(job, stops);
}

namespace {

struct Offloading {
    std::vector<std::jthread> threads;
    void execute(int id, auto& ctx) {
        threads.emplace_back([id, handle = ctx.hold()]() mutable {
            if (id % 3 == 0) handle.ack();
            if (id % 3 == 1) handle.fail();
            handle.fail();
        });
    }
};

} // namespace

TEST_CASE("a handle may be resolved on any thread, and only once") {
    const auto job = sleet::run<Hop<TrackedIds, Offloading>>(config{}.ackers(2), with<"source">(90));
    const TrackedIds& source = job.instances<"source">()[0];
    CHECK(source.acked.size() == 30);
    CHECK(std::ranges::all_of(source.acked, [](int id) { return id % 3 == 0; }));
    CHECK(std::ranges::count(source.failed, failure::failed, [](const auto& each) { return each.first; }) == 60);
}

namespace {

/// Joins each odd id with the one before. It anchors to both, or to the older alone, and extends what it holds.
struct Pairing {
    using output = sleet::streams<int, sleet::stream<"older", int>>;
    sleet::held older;

    void execute(int id, auto& ctx) {
        sleet::held current = ctx.hold();
        if (id % 2 == 0) {
            older = std::move(current);
            return;
        }
        if (id == 1) ctx.emit_anchored(std::array{&older, &current}, id);
        else ctx.emit_anchored(sleet::to<"older">, older, id);
        older.ack();
        current.ack();
    }
    void tick(auto& /*ctx*/) const { older.reset_timeout(); }
};

struct Unhurried : TrackedIds {
    Unhurried() : TrackedIds{4} {}
    sleet::task<> run(auto& ctx) {
        for (; sent < count; ++sent) {
            co_await ctx.sleep_for(3s);
            send(sent, ctx);
        }
    }
};

} // namespace

TEST_CASE("an anchored emit belongs to the trees of its handles alone, and a handle can extend its timeout") {
    using Join =
        topology<spout<"source", Unhurried>, bolt<"pair", Pairing, sleet::tick_every_ms<500>, from<"source", shuffle>>,
                 bolt<"sink", Picky, from<"pair", shuffle>, from<"pair", shuffle, "older">>>;
    simulation<Join> job{calm, config{}.message_timeout(1s)};
    job.run();
    const TrackedIds& source = job.instances<"source">()[0];
    CHECK(source.acked == std::vector{3});
    REQUIRE(source.failed.size() == 3);
    for (const auto& each : source.failed) CHECK(each.first == failure::failed);
}

namespace {

/// Its emit reaches one subscriber, and then the next one's grouping throws.
struct HalfSent {
    using output = int;

    static void execute(int number, auto& ctx) {
        sleet::held handle = ctx.hold();
        CHECK_THROWS(ctx.emit_anchored(handle, number));
        handle.ack();
    }
};

struct Throwing {
    static std::size_t choose(int /*number*/, std::size_t /*tasks*/) { throw std::runtime_error("no"); }
};

struct Keeper {
    sleet::held* kept;
    void execute(int /*number*/, auto& ctx) const { *kept = ctx.hold(); }
};

} // namespace

TEST_CASE("an anchored emit that throws half way still keeps its tree open for what it delivered") {
    using Forked =
        topology<spout<"source", TrackedIds>, bolt<"half", HalfSent, from<"source", shuffle>>,
                 bolt<"keeper", Keeper, from<"half", shuffle>>, bolt<"other", Tally, from<"half", Throwing>>>;
    sleet::held kept;
    simulation<Forked> job{calm, with<"source">(1), with<"keeper">(&kept)};
    job.run_for(1s);
    CHECK(!job.has_ended());
    kept.ack();
    job.run_for(1s);
    CHECK(job.has_ended());
}

namespace {

struct Lender {
    sleet::held* handle;
    void execute(int /*id*/, auto& ctx) const { *handle = ctx.hold(); }
};

struct Borrower {
    using output = int;
    using message_id = int;
    sleet::held* handle;

    sleet::task<> run(auto& ctx) {
        co_await ctx.sleep_for(1s);
        ctx.anchor(*handle, [&] {
            ctx.emit_tracked(0, 0);
            ctx.emit(1);
        });
        handle->ack();
    }
};

} // namespace

TEST_CASE("a tracked emit leaves the anchors around it as they were") {
    sleet::held handle;
    simulation<topology<spout<"source", TrackedIds>, bolt<"lender", Lender, from<"source", shuffle>>,
                        spout<"borrower", Borrower>, bolt<"picky", Picky, from<"borrower", shuffle>>>>
        job{calm, with<"source">(1), with<"lender">(&handle), with<"borrower">(&handle)};
    job.run();
    const TrackedIds& source = job.instances<"source">()[0];
    REQUIRE(source.failed.size() == 1);
    CHECK(source.failed[0].first == failure::failed);
}
