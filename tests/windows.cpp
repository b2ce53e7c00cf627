#include "support/events.hpp"

#include <tuple>

using namespace support;
using sleet::chained;
using sleet::global;
using sleet::testing::bolt_harness;
using sleet::testing::simulation;

namespace {

__extension__ using wide = __int128;
using Row = std::tuple<int, std::int64_t, std::int64_t, std::vector<int>>; // Key, start, end and ids.
using Result = sleet::windowed<int, millis, std::vector<int>>;
constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();

std::int64_t clamped(wide time) { return static_cast<std::int64_t>(std::clamp<wide>(time, least, most)); }

template <class Windows>
std::vector<Row> rows_of(const Windows& windows) {
    std::vector<Row> rows;
    for (auto [where, ids] : windows) {
        std::ranges::sort(ids);
        rows.emplace_back(std::get<0>(where), clamped(std::get<1>(where)), clamped(std::get<2>(where)), ids);
    }
    std::ranges::sort(rows);
    return rows;
}

using Windows = std::map<std::tuple<int, wide, wide>, std::vector<int>>;

/// Tries every start.
Windows sliding_oracle(const std::vector<Event>& events, int size, int slide, int offset) {
    Windows windows;
    for (const Event& event : events) {
        for (wide start = wide{event.time.count()} - size + 1; start <= event.time.count(); ++start) {
            if ((start - offset) % slide == 0) windows[{event.key, start, start + size}].push_back(event.id);
        }
    }
    return windows;
}

Windows session_oracle(const std::vector<Event>& sorted, int gap) {
    Windows windows;
    for (std::size_t first = 0, i = 0; i < sorted.size(); ++i) {
        const wide end = wide{sorted[i].time.count()} + gap;
        if (i + 1 < sorted.size() && sorted[i + 1].key == sorted[i].key && sorted[i + 1].time.count() < end) continue;
        auto& ids = windows[{sorted[i].key, sorted[first].time.count(), end}];
        while (first <= i) ids.push_back(sorted[first++].id);
    }
    return windows;
}

struct Rows {
    std::vector<Row> seen;
    void execute(const Result& result, auto& /*ctx*/) {
        seen.emplace_back(result.key, result.start.count(), result.end.count(), result.value);
    }
};

struct Regrouped : Ids {
    void add(const Result& shorter) { merge({shorter.value}); }
};

template <class Shape>
using Window = sleet::window<Shape, Ids, ByKey, ByTime>;
using Longer =
    sleet::window<sleet::tumbling<50ms>, Regrouped, sleet::by_key<&Result::key>, sleet::by_time<&Result::start>>;

template <class Spout>
using Every = topology<
    spout<"source", Spout>, bolt<"timed", sleet::event_time<&Event::time, 20ms>, from<"source", chained>>,
    bolt<"tumbling", Window<sleet::tumbling<10ms, -7ms>>, from<"timed", KeyFields>>,
    bolt<"sliding", Window<sleet::sliding<30ms, 12ms, 5ms>>, from<"timed", KeyFields>>,
    bolt<"session", Window<sleet::session<9ms>>, from<"timed", KeyFields>>,
    bolt<"longer", Longer, from<"sliding", sleet::fields<&Result::key>>, from<"session", sleet::fields<&Result::key>>>,
    bolt<"tumbled", Rows, from<"tumbling", chained>>, bolt<"slid", Rows, from<"sliding", chained>>,
    bolt<"sessions", Rows, from<"session", chained>>, bolt<"regrouped", Rows, from<"longer", chained>>,
    bolt<"late", Collect<Event>, from<"timed", global, "late">>>;

struct Case {
    std::vector<Event> events;
    std::size_t spouts;
    sleet::config config;

    explicit Case(unsigned seed) {
        std::mt19937 random{seed};
        const std::array<std::int64_t, 5> starts{-300, 1'700'000'000'000, least + 30, most - 3000, 0};
        events = make_events(random, starts[seed % starts.size()] / (seed % 5 == 3 ? 2 : 1), draw(random, 0, 400));
        if (seed % 5 == 3 && !events.empty()) {
            const millis shift = millis{most} - std::ranges::max(events, {}, &Event::time).time;
            for (Event& event : events) event.time += shift;
        }
        spouts = static_cast<std::size_t>(draw(random, 1, 3));
        config.tasks("source", spouts).executors("source", draw(random, 1, 3));
        for (const char* name : {"tumbling", "sliding", "session", "longer"})
            config.tasks(name, draw(random, 1, 5)).executors(name, draw(random, 1, 2));
    }

    void check(const auto& job) const {
        const Judged input = judge(events, spouts, 20ms);
        const std::vector<Row> slid = rows_of(sliding_oracle(input.punctual, 30, 12, 5));
        const std::vector<Row> sessions = rows_of(session_oracle(input.punctual, 9));
        Windows longer;
        for (const auto* rows : {&slid, &sessions}) {
            for (const auto& [key, start, end, ids] : *rows) {
                const wide first = wide{start} - (start % 50 + 50) % 50;
                std::ranges::copy(ids, std::back_inserter(longer[{key, first, first + 50}]));
            }
        }
        CHECK(gathered(job.template instances<"late">()) == input.late);
        CHECK(gathered(job.template instances<"tumbled">()) == rows_of(sliding_oracle(input.punctual, 10, 10, -7)));
        CHECK(gathered(job.template instances<"slid">()) == slid);
        CHECK(gathered(job.template instances<"sessions">()) == sessions);
        CHECK(gathered(job.template instances<"regrouped">()) == rows_of(longer));
    }
};

} // namespace

TEST_CASE("event-time windows match a brute-force oracle, whatever the timing and the parallelism") {
    using Untracked = Every<sleet::from_range<std::vector<Event>>>;
    const unsigned seed = GENERATE(range(0U, 100U));
    CAPTURE(seed);
    const Case given{seed};
    simulation<Untracked> simulated{{.seed = seed}, given.config, with<"source">(given.events)};
    simulated.run();
    given.check(simulated);
    if (seed < 30) given.check(sleet::run<Untracked>(given.config, with<"source">(given.events)));
}

TEST_CASE("windows that outlast the ack timeout or the pending cap cause no replay") {
    const unsigned seed = GENERATE(range(0U, 30U));
    CAPTURE(seed);
    Case given{seed};
    given.config.message_timeout(1s);
    if (seed % 2 == 1) given.config.max_spout_pending(1 + seed / 2);
    simulation<Every<TrackedEvents>> job{{.seed = seed}, given.config, with<"source">(given.events, 200ms)};
    job.run();
    given.check(job);
    CHECK(total(job.instances<"source">(), &TrackedEvents::fails) == 0);
    CHECK(total(job.instances<"source">(), &TrackedEvents::acks) == std::ssize(given.events));
}

TEST_CASE("a window fires when the watermark reaches its end, and only then are its inputs acked") {
    bolt_harness<Window<sleet::sliding<20ms, 10ms>>, Event> window;
    window.feed(Event{1, 5ms, 0});
    window.watermark(9ms);
    window.advance(5min);
    CHECK(window.emitted().empty());
    window.watermark(10ms);
    CHECK(window.emitted() == std::vector<Result>{{1, -10ms, 10ms, {0}}});
    CHECK(window.acked().empty());

    window.feed(Event{1, 9ms, 1});
    CHECK(window.emitted<"late">() == std::vector<Event>{{1, 9ms, 1}});
    CHECK(window.component().late_count() == 1);
    window.watermark(20ms);
    CHECK(window.emitted().back() == Result{1, 0ms, 20ms, {0}});
    CHECK(window.acked() == std::vector<std::size_t>{1, 0});
    CHECK(window.failed().empty());
}

TEST_CASE("wall-clock windows end on time, with no further input") {
    using Counts = sleet::window<sleet::tumbling<1s>, sleet::count, sleet::by_wall_clock>;
    bolt_harness<Counts, int> window;
    window.advance(300ms);
    for (const int number : iota(3)) window.feed(number);
    window.advance(699ms);
    CHECK(window.emitted().empty());
    window.advance(1ms);
    REQUIRE(window.emitted().size() == 1);
    CHECK(window.emitted()[0].value == 3);
    CHECK(window.emitted()[0].start.time_since_epoch() % 1s == 0s);
    window.feed(0);
    window.finish();
    CHECK(window.emitted().at(1).start == window.emitted()[0].end);
    CHECK(window.acked().size() == 4);

    const auto before = std::chrono::system_clock::now();
    const auto job =
        sleet::run<topology<spout<"source", Numbers>, bolt<"window", Counts, from<"source", chained>>,
                            bolt<"sink", Collect<Counts::result>, from<"window", chained>>>>(with<"source">(1));
    const Counts::result& real = job.instances<"sink">()[0].seen.at(0);
    CHECK((real.end > before - 1s && real.start < std::chrono::system_clock::now() + 1s));
}

TEST_CASE("a wall-clock session ends a gap after its key's last tuple") {
    bolt_harness<sleet::window<sleet::session<1s>, Ids, ByKey, sleet::by_wall_clock>, Event> window;
    window.feed(Event{1, {}, 0});
    window.feed(Event{2, {}, 1});
    window.advance(900ms);
    window.feed(Event{1, {}, 2});
    window.advance(999ms);
    REQUIRE(window.emitted().size() == 1);
    CHECK(window.emitted()[0].key == 2);
    window.advance(1ms);
    CHECK(window.emitted().at(1).value == std::vector{0, 2});
    CHECK(window.emitted()[1].end - window.emitted()[1].start == 1900ms);
}

TEST_CASE("windows by count hold each key's latest tuples, in order") {
    using Entry = sleet::entry<int, std::vector<Event>>;
    const unsigned seed = GENERATE(range(0U, 20U));
    std::mt19937 random{seed};
    const std::vector<Event> events = make_events(random, 0, draw(random, 0, 200));
    using Counted = topology<spout<"source", TrackedEvents>,
                             bolt<"fours", sleet::window<sleet::tumbling<4>, sleet::collect<Event>, ByKey>, tasks<2>,
                                  from<"source", KeyFields>>,
                             bolt<"tens", sleet::window<sleet::sliding<10, 4>, sleet::collect<Event>, ByKey>, tasks<2>,
                                  from<"source", KeyFields>>,
                             bolt<"tumbled", Collect<Entry>, from<"fours", global>>,
                             bolt<"slid", Collect<Entry>, from<"tens", global>>>;
    simulation<Counted> job{{.seed = seed}, sleet::config{}.max_spout_pending(1 + seed * seed), with<"source">(events)};
    job.run();
    const auto check = [&](const std::vector<Entry>& seen, std::ptrdiff_t size) {
        std::map<int, std::vector<Event>> by_key;
        std::map<int, std::vector<std::vector<Event>>> expected;
        std::map<int, std::vector<std::vector<Event>>> found;
        for (const Event& event : events) by_key[event.key].push_back(event);
        for (const auto& [key, own] : by_key) {
            for (std::ptrdiff_t end = 4; end < std::ssize(own) + 4; end += 4)
                expected[key].emplace_back(own.begin() + std::max(end - size, 0L),
                                           own.begin() + std::min(end, std::ssize(own)));
        }
        for (const Entry& each : seen) found[each.key].push_back(each.value);
        CHECK(found == expected);
    };
    check(job.instances<"tumbled">()[0].seen, 4);
    check(job.instances<"slid">()[0].seen, 10);
    CHECK(job.instances<"source">()[0].acks == std::ssize(events));
}

namespace {

struct Merges : sleet::count {
    static inline long made = 0;
    void merge(const Merges& later) {
        ++made;
        sleet::count::merge(later);
    }
};

} // namespace

TEST_CASE("a sliding window merges a few times for each tuple, however long it is") {
    Merges::made = 0;
    bolt_harness<sleet::window<sleet::sliding<1000, 1>, Merges>, int> window;
    for (const int number : iota(3000)) window.feed(number);
    CHECK(window.emitted().back().value == 1000);
    CHECK(Merges::made <= 3L * 3000);
}

TEST_CASE("skip_errors does not skip a merge that fails") {
    struct Fragile : Ids {
        static void merge(const Fragile& /*later*/) { throw std::runtime_error("no"); }
    };
    bolt_harness<sleet::window<sleet::sliding<40ms, 10ms>, Fragile, ByTime>, Event, sleet::skip_errors> window;
    for (const millis time : {0ms, 10ms, 20ms, 30ms}) window.feed(Event{0, time, 0});
    const CapturedLog quiet;
    CHECK(message_of<sleet::task_error>([&] { window.watermark(1s); }) == "subject task 0: a merge failed: no");
}

TEST_CASE("joins pair the tuples of one key and window") {
    using Left = sleet::side<"left", ByKey, ByTime>;
    using Right = sleet::side<"right", ByKey, ByTime>;
    using Inner = sleet::inner_join<sleet::sliding<8ms, 4ms>, Left, Right>;
    using Outer = sleet::left_join<sleet::tumbling<10ms>, Left, Right>;
    using Source = sleet::from_range<std::vector<Event>>;
    using Timed = sleet::event_time<&Event::time, 30ms>;
    using Joins = topology<spout<"a", Source, tasks<2>>, spout<"b", Source>, bolt<"left", Timed, from<"a", chained>>,
                           bolt<"right", Timed, from<"b", chained>>,
                           bolt<"inner", Inner, tasks<3>, from<"left", KeyFields>, from<"right", KeyFields>>,
                           bolt<"outer", Outer, executors<2>, from<"right", KeyFields>, from<"left", KeyFields>>,
                           bolt<"pairs", Collect<Inner::result>, from<"inner", global>>,
                           bolt<"lefts", Collect<Outer::result>, from<"outer", global>>>;
    const unsigned seed = GENERATE(range(0U, 25U));
    CAPTURE(seed);
    std::mt19937 random{seed};
    const std::vector<Event> lefts = make_events(random, -100, draw(random, 0, 150));
    const std::vector<Event> rights = make_events(random, -100, draw(random, 0, 150));
    simulation<Joins> job{{.seed = seed}, with<"a">(lefts), with<"b">(rights)};
    job.run();

    using Pairs = std::multiset<std::tuple<std::int64_t, int, int>>;
    const auto oracle = [&](int size, int slide, bool keeps_left) {
        Pairs pairs;
        const Windows others = sliding_oracle(rights, size, slide, 0);
        for (const auto& [where, ids] : sliding_oracle(lefts, size, slide, 0)) {
            const auto partners = others.contains(where) ? others.at(where) : std::vector<int>(keeps_left ? 1 : 0, -1);
            for (const int id : ids) {
                for (const int partner : partners) pairs.emplace(clamped(std::get<1>(where)), id, partner);
            }
        }
        return pairs;
    };
    Pairs inner;
    Pairs outer;
    for (const auto& pair : job.instances<"pairs">()[0].seen)
        inner.emplace(pair.start.count(), pair.left.id, pair.right.id);
    for (const auto& pair : job.instances<"lefts">()[0].seen)
        outer.emplace(pair.start.count(), pair.left.id, pair.right ? pair.right->id : -1);
    CHECK(inner == oracle(8, 4, false));
    CHECK(outer == oracle(10, 10, true));
}
