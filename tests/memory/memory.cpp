#include "heap.hpp"
#include "support/events.hpp"

using namespace support;

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

struct Heavy {
    using output = std::string;
    std::atomic<long>* emitted;
    bool asks = true;

    sleet::task<> run(auto& ctx) {
        for (const std::stop_token stop = ctx.stop_token(); !stop.stop_requested(); ++*emitted) {
            if (asks) co_await ctx.ready();
            ctx.emit(std::string(mebibyte, 'x'));
        }
    }
};

struct Pass {
    using output = std::string;
    static void execute(std::string&& text, auto& ctx) { ctx.emit(std::move(text)); }
};

struct Slow {
    std::atomic<long>* done;
    void execute(const std::string& /*text*/, auto& /*ctx*/) const {
        std::this_thread::sleep_for(10ms);
        ++*done;
    }
};

struct Explode {
    using output = int;
    static void execute(int /*number*/, auto& ctx) {
        for (int i = 0; i < 100'000'000; ++i) ctx.emit(i);
    }
};

struct LateStarter : Tally {
    static void open(auto& /*ctx*/) { std::this_thread::sleep_for(500ms); }
};

struct Nested {
    using output = int;
    static sleet::task<> pass(int number, auto& ctx) {
        ctx.emit(number);
        co_await ctx.ready();
    }
    static sleet::task<> run(auto& ctx) {
        while (auto number = co_await ctx.next()) {
            auto passing = pass(*number, ctx);
            co_await passing;
        }
    }
};

struct Polling {
    static sleet::task<> run(auto& ctx) {
        for (int i = 0; i < 2000; ++i) co_await ctx.sleep_for(50us);
    }
    static void tick(auto& /*ctx*/) {}
};

template <class Middle, class Source = Numbers, class Sink = Tally, class Grouping = shuffle>
using Line = topology<spout<"source", Source>, bolt<"middle", Middle, from<"source", Grouping>>,
                      bolt<"sink", Sink, from<"middle", shuffle>>>;

} // namespace

TEST_CASE("huge tuples into a slow sink fill little memory, and leave little for stop to drain") {
    const bool asks = GENERATE(true, false);
    CAPTURE(asks);
    std::atomic<long> emitted = 0;
    std::atomic<long> done = 0;
    heap::take_peak();
    const auto job = sleet::start<Line<Pass, Heavy, Slow>>(with<"source">(&emitted, asks), with<"sink">(&done));
    REQUIRE(eventually([&] { return done > 150; }));
    job.stop();
    CHECK(emitted - done < 150); // At 10 ms each.
    job.wait();
    CHECK(done == emitted);
    CHECK(heap::take_peak() < 256 * mebibyte);
}

TEST_CASE("one input that emits 100 million tuples stays bounded") {
    heap::take_peak();
    const auto job = sleet::run<Line<Explode, Numbers, LateStarter>>(with<"source">(1));
    CHECK(job.instances<"sink">()[0].count == 100'000'000);
    CHECK(heap::take_peak() < 16 * mebibyte);
}

TEST_CASE("tuples and nested tasks cause no allocation in a steady state") {
    const std::size_t before = heap::allocations();
    const auto job = sleet::run<Line<Nested>>(with<"source">(20'000'000));
    CHECK(heap::allocations() - before < 1000); // The most blocks that two channels can hold, and the job itself.
    CHECK(job.instances<"sink">()[0].count == 20'000'000);
}

TEST_CASE("short sleeps beside a long tick leave nothing behind") {
    heap::take_peak();
    const std::size_t before = heap::take_peak();
    sleet::run<topology<spout<"s", Polling, tasks<200>, sleet::tick_every_ms<3'600'000>>>>();
    CHECK(heap::take_peak() - before < mebibyte);
}

TEST_CASE("many tasks run in under 256 MiB") {
    const auto [sources, middles] = GENERATE(table<int, int>({{1, 10'000}, {10'000, 1}, {256, 256}}));
    CAPTURE(sources, middles);
    const int each = 20'000'000 / sources;
    heap::take_peak();
    const auto job = sleet::run<Line<Relay, Numbers, Tally, sleet::fields<>>>(
        sleet::config{}.executors("source", 2).tasks("source", sources).executors("middle", 2).tasks("middle", middles),
        with<"source">(each));
    CHECK(job.instances<"sink">()[0].count == long{each} * sources);
    CHECK(heap::take_peak() < 256 * mebibyte);
}

TEST_CASE("operators keep only their open keys and windows") {
    struct Nothing {
        void execute(const Event& /*event*/, sleet::basic_context& /*ctx*/) {}
    };
    // Each key lives for two events.
    const auto events =
        std::views::iota(0, 2'000'000) | std::views::transform([](int id) { return Event{id / 2, millis{id}, id}; });
    using Open = topology<
        spout<"source", sleet::from_range<std::remove_const_t<decltype(events)>>>,
        bolt<"timed", sleet::event_time<&Event::time, 10ms>, from<"source", sleet::chained>>,
        bolt<"sliding", sleet::window<sleet::sliding<200ms, 100ms>, sleet::count, ByKey, ByTime>,
             from<"timed", sleet::chained>>,
        bolt<"session", sleet::window<sleet::session<50ms>, sleet::count, ByKey, ByTime>,
             from<"timed", sleet::chained>>,
        bolt<"pairs", sleet::window<sleet::tumbling<2>, sleet::count, ByKey>, from<"timed", sleet::chained>>,
        bolt<"keyed", sleet::keyed<Nothing, ByKey, ByTime, sleet::expire_after<50ms>>, from<"timed", sleet::chained>>>;
    heap::take_peak();
    sleet::run<Open>(with<"source">(events));
    CHECK(heap::take_peak() < 8 * mebibyte);
}
