#include "support/events.hpp"

using namespace support;
using sleet::chained;
using sleet::global;
using sleet::testing::simulation;

namespace {

using Timed = sleet::event_time<&Event::time, 0ms, 100ms>;
using Counts = sleet::window<sleet::tumbling<10ms>, sleet::count, ByTime>;

/// Notes its watermarks, and any tuple that comes behind one.
struct Observer {
    sleet::timestamp* latest = nullptr;
    long behind = 0;
    long count = 0;

    void execute(const Event& event, auto& ctx) {
        ++count;
        if (event.time < ctx.watermark()) ++behind;
    }
    void on_watermark(sleet::timestamp time, auto& /*ctx*/) const { *latest = time; }
};

/// Takes a second for each tuple.
struct Slow {
    sleet::task<> run(auto& ctx) {
        while (auto event = co_await ctx.next()) co_await ctx.sleep_for(1s);
    }
};

struct Unbatch {
    using output = Event;
    static void execute(const std::vector<Event>& events, auto& ctx) {
        for (const Event& event : events) ctx.emit(event);
    }
};

std::vector<Event> one_a_milli(int count) {
    std::vector<Event> events;
    for (const int id : iota(count)) events.push_back({0, millis{id}, id});
    return events;
}

} // namespace

TEST_CASE("a watermark is the least of its senders, but a silent one is passed over until it speaks") {
    using Two =
        topology<spout<"a", sleet::from_port<Event>>, spout<"b", sleet::from_port<Event>>,
                 bolt<"left", Timed, from<"a", chained>>, bolt<"right", Timed, from<"b", chained>>,
                 bolt<"relay", sleet::map<[](const Event& event) { return event; }>, tasks<2>, from<"right", shuffle>>,
                 bolt<"sink", Observer, from<"left", global>, from<"relay", global>>>;
    const sleet::port<Event> a;
    const sleet::port<Event> b;
    sleet::timestamp latest = sleet::timestamp::min();
    simulation<Two> job{
        {.seed = GENERATE(range(0U, 10U)), .stalls = 0}, with<"a">(a), with<"b">(b), with<"sink">(&latest)};
    const auto say = [&](const sleet::port<Event>& port, millis time) {
        REQUIRE(port.push({0, time, 0}));
        job.run_for(20ms);
        return latest;
    };
    CHECK(say(a, 50ms) == sleet::timestamp::min());
    CHECK(say(b, 30ms) == 30ms);
    for (const int i : iota(3)) CHECK(say(a, 60ms + millis{i}) == 30ms);
    for (const int i : iota(3)) say(a, 70ms + millis{i});
    CHECK(latest == 72ms);

    CHECK(say(b, 80ms) == 72ms);
    CHECK(say(a, 90ms) == 80ms);
    b.close();
    CHECK(say(a, 95ms) == 95ms);
}

TEST_CASE("an input that is blocked or deactivated is not taken for idle") {
    using Source = sleet::from_range<std::vector<Event>>;
    using Two = topology<spout<"a", Source>, spout<"b", Source>, bolt<"left", Timed, from<"a", chained>>,
                         bolt<"right", Timed, from<"b", chained>>, bolt<"slow", Slow, from<"b", shuffle>>,
                         bolt<"sink", Observer, from<"left", global>, from<"right", global>>>;
    sleet::timestamp latest{};
    simulation<Two> job{{.seed = GENERATE(range(0U, 10U)), .longest_stall = 1s},
                        with<"a">(one_a_milli(500)),
                        with<"b">(one_a_milli(100)),
                        with<"sink">(&latest)};
    job.run_for(20s);
    job.deactivate();
    job.run_for(1min);
    job.activate();
    job.run();
    CHECK(job.instances<"sink">()[0].behind == 0);
    CHECK(job.instances<"sink">()[0].count == 600);
    CHECK(latest == 499ms);
}

TEST_CASE("a watermark does not overtake what a batch holds") {
    using Held =
        topology<spout<"source", sleet::from_range<std::vector<Event>>>, bolt<"timed", Timed, from<"source", chained>>,
                 bolt<"batch", sleet::batch<Event, 70, 1h>, tasks<2>, from<"timed", shuffle>>,
                 bolt<"unbatch", Unbatch, from<"batch", chained>>, bolt<"sink", Observer, from<"unbatch", global>>>;
    sleet::timestamp latest{};
    simulation<Held> job{{.seed = GENERATE(range(0U, 10U))}, with<"source">(one_a_milli(1000)), with<"sink">(&latest)};
    job.run();
    CHECK(job.instances<"sink">()[0].behind == 0);
    CHECK(job.instances<"sink">()[0].count == 1000);
    CHECK(latest == 999ms);
}

TEST_CASE("a bolt that holds tuples is not idle, though its input is") {
    using Source = sleet::from_port<Event>;
    using Two = topology<spout<"a", Source>, spout<"b", Source>, bolt<"left", Timed, from<"a", chained>>,
                         bolt<"right", Timed, from<"b", chained>>,
                         bolt<"batch", sleet::batch<Event, 70, 1s>, from<"left", global>>,
                         bolt<"unbatch", Unbatch, from<"batch", chained>>,
                         bolt<"sink", Observer, from<"unbatch", global>, from<"right", global>>>;
    const sleet::port<Event> a;
    const sleet::port<Event> b;
    sleet::timestamp latest = sleet::timestamp::min();
    simulation<Two> job{{.stalls = 0}, with<"a">(a), with<"b">(b), with<"sink">(&latest)};
    REQUIRE((a.push({0, 1ms, 0}) && b.push({0, 9ms, 1})));
    job.run_for(900ms);
    CHECK(latest < 1ms);
    job.run_for(200ms);
    CHECK(latest == 9ms);
}

TEST_CASE("late tuples that nobody reads are counted and logged, and stop fires what is open") {
    using Counted = topology<spout<"source", sleet::from_port<Event>>,
                             bolt<"timed", sleet::event_time<&Event::time, 5ms>, from<"source", chained>>,
                             bolt<"window", Counts, from<"timed", global>>,
                             bolt<"out", sleet::to_port<Counts::result>, from<"window", global>>>;
    CapturedLog log;
    const sleet::port<Event> in;
    const sleet::port<Counts::result> out;
    const auto job = sleet::start<Counted>(with<"source">(in), with<"out">(out));
    for (const millis time : {9ms, 4ms, 3ms, 15ms, 9ms}) REQUIRE(in.push({0, time, 0}));
    CHECK(out.pop() == Counts::result{{}, 0ms, 10ms, 2});
    job.stop();
    CHECK(out.pop() == Counts::result{{}, 10ms, 20ms, 1});
    job.wait();
    CHECK(job.instances<"timed">()[0].late_count() == 2);
    CHECK(log.events() ==
          std::vector<std::string>{
              "warning: timed task 0 is dropping late tuples; allow a longer lag, or subscribe to its stream `late`",
              "warning: timed task 0 dropped 2 late tuples"});
}

TEST_CASE("no tuple comes behind a watermark on real threads, through rebalances") {
    using Wide =
        topology<spout<"source", sleet::from_range<std::span<const Event>>, executors<3>>,
                 bolt<"timed", sleet::event_time<&Event::time>, from<"source", chained>>,
                 bolt<"relay", sleet::map<[](const Event& event) { return event; }>, tasks<4>, from<"timed", shuffle>>,
                 bolt<"sink", Observer, from<"relay", global>>>;
    const std::vector<Event> events = one_a_milli(300'000);
    sleet::timestamp latest{};
    const auto job = sleet::start<Wide>(with<"source">(std::span{events}), with<"sink">(&latest));
    for (const int i : iota(20))
        job.rebalance(sleet::config{}.executors("relay", 1 + i % 4).executors("source", 1 + i % 3));
    job.wait();
    CHECK(job.instances<"sink">()[0].behind == 0);
    CHECK(job.instances<"sink">()[0].count == 300'000);
    CHECK(latest == 299'999ms);
}
