#include "support/events.hpp"

#include <latch>

using namespace support;
using sleet::chained;
using sleet::global;
using sleet::testing::bolt_harness;

namespace {

struct Gauge {
    std::atomic<int> now{0};
    std::atomic<int> peak{0};
    std::latch full{100};
    std::latch overtaken{1};
};

/// The first calls return only once a hundred are in flight. Where it may, call 0 lets another result go first.
struct Blocking {
    using output = int;
    Gauge* gauge;
    bool in_order;

    sleet::task<> run(auto& ctx) {
        return sleet::call_each(ctx, {.in_flight = 100, .in_order = in_order}, [this](int number) {
            const int now = ++gauge->now;
            for (int peak = 0; peak < now && !gauge->peak.compare_exchange_weak(peak, now);) {}
            if (number < 100) gauge->full.arrive_and_wait();
            if (number == 100) gauge->overtaken.count_down();
            if (number == 0 && !in_order) gauge->overtaken.wait();
            std::this_thread::sleep_for(number % 7 * 300us);
            --gauge->now;
            return number;
        });
    }
};

/// Leaves the answers to the test.
struct Asking {
    using output = int;
    sleet::call_limits limits;
    std::vector<sleet::reply<int>> replies{};

    sleet::task<> run(auto& ctx) {
        return sleet::call_each(ctx, limits,
                                [this](int /*number*/, sleet::reply<int> done) { replies.push_back(std::move(done)); });
    }
};

struct Single {
    using output = std::string;

    sleet::task<> run(auto& ctx) {
        while (auto number = co_await ctx.next()) {
            auto lookup = sleet::call(ctx, [number = *number] {
                if (number == 1) throw std::runtime_error("not found");
                return std::to_string(number);
            });
            auto unanswered = sleet::call(ctx, [this](const sleet::reply<void>& done) { kept = done; }, 1ms);
            try {
                const std::string text = co_await lookup;
                ctx.emit(text);
                co_await unanswered;
            } catch (const std::exception& error) {
                ctx.emit(error.what());
            }
        }
    }

    std::optional<sleet::reply<void>> kept;
};

/// Its calls use a variable of the coroutine.
struct Borrowing {
    std::atomic<long>* started;
    std::atomic<long>* ended;

    sleet::task<> run(auto& ctx) {
        const std::string local(100, 'x');
        auto all = sleet::call_each(ctx, {.in_flight = 8}, [&](int /*number*/) {
            ++*started;
            std::this_thread::sleep_for(5ms);
            *ended += std::ranges::count(local, 'x') / 100;
        });
        co_await all;
    }
};

struct Echo {
    using output = Event;

    sleet::task<> run(auto& ctx) {
        return sleet::call_each(ctx, {}, [](const Event& event) {
            std::this_thread::sleep_for(event.id % 5 * 200us);
            return event;
        });
    }
};

} // namespace

TEST_CASE("blocking calls overlap up to their cap, and keep their order on request") {
    Gauge gauge;
    const bool in_order = GENERATE(false, true);
    const auto job = sleet::run<topology<spout<"source", Numbers>, bolt<"calls", Blocking, from<"source", shuffle>>,
                                         bolt<"sink", Collect<>, from<"calls", chained>>>>(
        with<"source">(1000), with<"calls">(&gauge, in_order));
    CHECK(gauge.peak == 100);
    CHECK(gathered(job.instances<"sink">()) == iota(1000));
    CHECK((job.instances<"sink">()[0].seen == iota(1000)) == in_order);
}

TEST_CASE("a callback's input is acked with its result, and failed by an error, a timeout or a dropped reply") {
    CapturedLog log;
    const bool in_order = GENERATE(false, true);
    bolt_harness<Asking, int, sleet::skip_errors> bolt{
        sleet::call_limits{.in_flight = 4, .timeout = 1s, .in_order = in_order}};
    for (const int number : iota(5)) bolt.feed(number);
    auto& replies = bolt.component().replies;
    REQUIRE(replies.size() == 4);
    bolt.advance(1ms);
    replies[1](11);
    replies[1](12);
    replies[2].fail(std::make_exception_ptr(std::runtime_error("refused")));
    replies[3] = replies[0];
    bolt.advance(998ms);
    CHECK(bolt.emitted() == (in_order ? std::vector<int>{} : std::vector{11}));
    bolt.advance(1ms);
    replies[0](10);
    replies.at(4)(14);
    bolt.finish();
    CHECK(bolt.emitted() == std::vector{11, 14});
    CHECK(bolt.acked() == std::vector<std::size_t>{1, 4});
    CHECK(bolt.failed().size() == 3);
    CHECK(std::ranges::count(log.events(), "warning: subject task 0: a call timed out (skipped)") == 1);
}

TEST_CASE("one call gives its value, its exception or a timeout") {
    const auto job =
        sleet::run<topology<spout<"source", Numbers>, bolt<"calls", Single, from<"source", shuffle>>,
                            bolt<"sink", Collect<std::string>, from<"calls", chained>>>>(with<"source">(2));
    CHECK(job.instances<"sink">()[0].seen == std::vector<std::string>{"0", "a call timed out", "not found"});
}

TEST_CASE("an abort waits for the calls that are running, and starts no other") {
    std::atomic<long> started{0};
    std::atomic<long> ended{0};
    const auto job = sleet::start<Hop<Numbers, Borrowing>>(with<"sink">(&started, &ended));
    REQUIRE(eventually([&] { return started > 10; }));
    job.abort();
    job.wait();
    const long done = ended;
    CHECK(settled(started) == done);
}

TEST_CASE("neither a watermark nor the flush overtakes a call") {
    using Counts = sleet::window<sleet::tumbling<10ms>, sleet::count, ByTime>;
    using Enriched =
        topology<spout<"source", TrackedEvents>,
                 bolt<"timed", sleet::event_time<&Event::time, 30ms>, from<"source", chained>>,
                 bolt<"calls", Echo, tasks<2>, from<"timed", shuffle>>, bolt<"window", Counts, from<"calls", global>>>;
    std::mt19937 random{1};
    const auto job = sleet::run<Enriched>(sleet::config{}.max_spout_pending(GENERATE(20, 1000)),
                                          with<"source">(make_events(random, 0, 500)));
    CHECK(job.instances<"window">()[0].late_count() == 0);
    CHECK(job.instances<"source">()[0].acks == 500);
}

namespace {

struct Polling {
    using output = int;
    std::optional<sleet::reply<int>>* asked;

    sleet::task<> run(auto& ctx) {
        auto poll = sleet::call(ctx, [this](const sleet::reply<int>& done) { *asked = done; });
        const int answer = co_await poll;
        ctx.emit(answer);
    }
};

} // namespace

TEST_CASE("a spout that is stopped still waits for its answer, without holding its thread") {
    std::optional<sleet::reply<int>> asked;
    sleet::testing::simulation<Hop<Polling, Collect<>>> job{{}, with<"source">(&asked)};
    job.run_for(1s);
    job.stop();
    job.run_for(1s);
    asked.value()(7);
    job.run();
    CHECK(job.instances<"sink">()[0].seen == std::vector{7});
}
