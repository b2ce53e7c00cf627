#include "support/events.hpp"

#include <cmath>
#include <memory>

using namespace support;
using sleet::chained;
using sleet::global;
using sleet::testing::bolt_harness;
using sleet::testing::simulation;

TEST_CASE("a flat table agrees with std::map as it grows and shrinks") {
    std::mt19937 random{GENERATE(range(0U, 5U))};
    sleet::flat_table<std::string, std::unique_ptr<int>> table;
    std::map<std::string, int> oracle;
    for (const int step : iota(40'000)) {
        const std::string key = std::to_string(draw(random, 0, 3000));
        auto* const found = table.find(std::string_view{key});
        if ((found != nullptr) != oracle.contains(key)) FAIL("at step " << step);
        if (step / 20'000 == 0 && step % 3 != 0) table[key] = std::make_unique<int>(oracle[key] = step);
        else if (found != nullptr && *table.extract(*found).value != oracle.extract(key).mapped())
            FAIL("at step " << step);
    }
    std::map<std::string, int> left;
    for (const auto& [key, value] : table) left[key] = *value;
    CHECK(left == oracle);

    sleet::flat_table<double, int> reals;
    for (const double key : {std::nan(""), -std::nan(""), 0.0, -0.0}) ++reals[key];
    CHECK(reals.size() == 2);
}

namespace {

using Note = std::tuple<int, std::int64_t, std::string>; // Key, time, and what happened.

/// Notes its tuples, a silence of 7 ms, and its end. A tuple whose id ends in 0 makes it forget.
struct Diary {
    using output = Note;
    int seen = 0;

    void execute(const Event& event, auto& ctx) {
        ctx.emit({ctx.key(), event.time.count(), "tuple " + std::to_string(seen++)});
        ctx.set_timer_in(7ms);
        if (event.id % 10 == 0) ctx.forget();
    }
    void on_timer(auto& ctx) const { ctx.emit({ctx.key(), ctx.time().count(), "silence"}); }
    void close(auto& ctx) const { ctx.emit({ctx.key(), 0, "closed after " + std::to_string(seen)}); }
};

std::vector<Note> diary_oracle(const std::vector<Event>& sorted, millis last) {
    std::vector<Note> notes;
    int seen = 0;
    for (std::size_t i = 0; i < sorted.size(); ++i) {
        const Event& event = sorted[i];
        const bool has_next = i + 1 < sorted.size() && sorted[i + 1].key == event.key;
        const millis silence = (has_next ? sorted[i + 1].time : last) - event.time;
        notes.emplace_back(event.key, event.time.count(), "tuple " + std::to_string(seen++));
        if (event.id % 10 == 0) seen = 0;
        if (seen > 0 && silence >= 7ms) notes.emplace_back(event.key, event.time.count() + 7, "silence");
        if (seen > 0 && (silence >= 25ms || !has_next))
            notes.emplace_back(event.key, 0, "closed after " + std::to_string(std::exchange(seen, 0)));
    }
    std::ranges::sort(notes);
    return notes;
}

struct Visits {
    using output = std::string;
    std::string label;
    int count = 0;

    void execute(const std::string& /*name*/, auto& ctx) {
        if (++count == 1) ctx.set_timer_in(1s);
        else ctx.cancel_timer();
    }
    void on_timer(auto& ctx) const { ctx.emit(label + ctx.key() + " came once"); }
    void close(auto& ctx) const { ctx.emit(label + ctx.key() + " left"); }
};

} // namespace

TEST_CASE("keyed state by event time sees tuples, timers and expiry in order of time") {
    using Diaries =
        topology<spout<"source", TrackedEvents>,
                 bolt<"timed", sleet::event_time<&Event::time, 30ms>, from<"source", chained>>,
                 bolt<"diary", sleet::keyed<Diary, ByKey, ByTime, sleet::expire_after<25ms>>, from<"timed", KeyFields>>,
                 bolt<"sink", Collect<Note>, from<"diary", global>>>;
    const unsigned seed = GENERATE(range(0U, 40U));
    CAPTURE(seed);
    std::mt19937 random{seed};
    const std::vector<Event> events = make_events(random, -200, draw(random, 1, 300));
    simulation<Diaries> job{{.seed = seed},
                            sleet::config{}.tasks("diary", 1 + seed % 5).message_timeout(1s),
                            with<"source">(events, seed % 2 * 100ms)};
    job.run();
    CHECK(gathered(job.instances<"sink">()) ==
          diary_oracle(judge(events, 1, 30ms).punctual, std::ranges::max(events, {}, &Event::time).time));
    CHECK(job.instances<"source">()[0].acks == std::ssize(events));
}

TEST_CASE("keyed state by the wall clock has timers, and expires") {
    bolt_harness<sleet::keyed<Visits, sleet::by_key<sleet::itself<std::string>>, sleet::expire_after<5s>>, std::string>
        bolt{"guest "};
    for (const char* name : {"a", "b", "b"}) bolt.feed(name);
    bolt.advance(999ms);
    CHECK(bolt.emitted().empty());
    bolt.advance(3s);
    bolt.feed("b");
    bolt.advance(2s);
    CHECK(bolt.emitted() == std::vector<std::string>{"guest a came once", "guest a left"});
    for (const auto& [key, state] : bolt.component().states()) CHECK((key == "b" && state.count == 3));
    bolt.advance(3s);
    CHECK(bolt.component().states().empty());
}

namespace {

/// It has no `merge`.
struct Latest {
    int id = 0;
    void add(const Event& event) { id = event.id; }
};

template <class Spout>
using Totals = topology<spout<"source", Spout, executors<2>>,
                        bolt<"count", sleet::count_by<&Event::key>, tasks<3>, from<"source", KeyFields>>,
                        bolt<"running", Collect<sleet::entry<int, std::uint64_t>>, from<"count", global>>,
                        bolt<"final", Collect<sleet::entry<int, std::uint64_t>>, from<"count", global, "final">>>;

void check_totals(const auto& job, const std::vector<Event>& events) {
    std::map<int, std::uint64_t> expected;
    std::map<int, std::uint64_t> running;
    std::map<int, std::uint64_t> last;
    for (const Event& event : events) ++expected[event.key];
    for (const auto& [key, count] : job.template instances<"running">()[0].seen) running[key] = count;
    for (const auto& [key, count] : job.template instances<"final">()[0].seen) last[key] += count;
    CHECK(running == expected);
    CHECK(last == expected);
}

} // namespace

TEST_CASE("count_by is exact, and its senders combine what they can") {
    const int keys = GENERATE(1, 100, 20'000, 1'000'000);
    std::mt19937 random{1};
    std::vector<Event> events;
    for (const int id : iota(400'000)) events.push_back({draw(random, 1, keys), {}, id});
    using Counting = Totals<sleet::from_range<std::span<const Event>>>;
    const auto job = sleet::run<Counting>(with<"source">(std::span<const Event>{events}));
    check_totals(job, events);
    CHECK(job.plan().component("count-from-source").tasks == 2);
    if (keys > 1) return;

    // A timer empties the combiner, so how much it combines depends on the clock.
    simulation<Counting> timed{{}, with<"source">(std::span<const Event>{events})};
    timed.run();
    CHECK(timed.instances<"running">()[0].seen.size() < events.size() / 2);
}

namespace {

/// In one call, so that no timer empties the combiner.
struct Burst {
    using output = int;
    static sleet::task<> run(auto& ctx) {
        ctx.emit_range(iota(9100));
        co_return;
    }
};

struct Unmergeable {
    int last = 0;
    void add(int number) { last = number; }
    void merge(Unmergeable later) { last = later.last == 9000 ? throw std::range_error("no") : later.last; }
};

} // namespace

TEST_CASE("a key whose merge is skipped does not appear, however many came before it") {
    const CapturedLog quiet;
    using Reduce = sleet::reduce<Unmergeable, sleet::by_key<sleet::itself<int>>>;
    const auto job = sleet::run<Hop<Burst, Reduce, global, sleet::skip_errors>>();
    CHECK(job.instances<"sink">()[0].totals.size() == 9099);
    CHECK(job.instances<"sink">()[0].totals.find(9000) == nullptr);
}

TEST_CASE("count_by acks each tuple, and does not keep a lone one waiting") {
    std::mt19937 random{2};
    const std::vector<Event> events = make_events(random, 0, 300);
    simulation<Totals<TrackedEvents>> tracked{{}, sleet::config{}.max_spout_pending(3), with<"source">(events)};
    tracked.run();
    check_totals(tracked, events);
    CHECK(total(tracked.instances<"source">(), &TrackedEvents::acks) == 300);

    using Live = topology<spout<"source", sleet::from_port<Event>>,
                          bolt<"count", sleet::count_by<&Event::key>, from<"source", KeyFields>>,
                          bolt<"sink", Tally, from<"count", chained>>>;
    const sleet::port<Event> in;
    std::atomic<long> results{0};
    simulation<Live> live{{.stalls = 0}, with<"source">(in), with<"sink">(&results)};
    REQUIRE(in.push({}));
    live.run_for(1ms);
    CHECK(results == 1);
}

TEST_CASE("an aggregate without merge sees every tuple, and a key may have several parts") {
    static constexpr auto parity = [](const Event& event) { return event.id % 2 == 0 ? "even" : "odd"; };
    bolt_harness<sleet::reduce<Latest, sleet::by_key<&Event::key, parity>>, Event> bolt;
    for (const int id : iota(5)) bolt.feed(Event{7, {}, id});
    CHECK(bolt.emitted().size() == 5);
    CHECK(bolt.component().totals.find(std::tuple<int, std::string>{7, "odd"})->value.id == 3);
}

TEST_CASE("the ready-made aggregates merge") {
    const auto of = []<class Aggregate>(Aggregate first) {
        Aggregate second = first;
        for (const int id : {4, 1}) first.add(Event{0, {}, id});
        for (const int id : {endless, 7}) second.add(Event{0, {}, id});
        first.merge(second);
        return first.result();
    };
    CHECK(of(sleet::sum<&Event::id>{}) == endless + 12L);
    CHECK(of(sleet::mean<&Event::id>{}) == (endless + 12.0) / 4);
    CHECK(of(sleet::minimum<&Event::id>{}) == 1);
    CHECK(of(sleet::maximum<&Event::id>{}) == endless);
}

TEST_CASE("a keyed operator that is chained to several tasks fails at the start") {
    using Chained = Hop<Numbers, sleet::count_by<sleet::itself<int>>, chained>;
    CHECK(message_of<sleet::task_error>([] {
              sleet::run<Chained>(sleet::config{}.tasks("source", 2));
          }).find("would scatter a key") != std::string::npos);
}

TEST_CASE("keys and results that view their tuple are kept as copies") {
    struct Pair {
        const std::string text;
        const millis time;
    };
    static constexpr auto tied = [](const Pair& pair) { return std::tie(pair.text, pair.time); };
    static constexpr auto viewed = [](const Pair& pair) { return std::string_view{pair.text}; };
    const std::string text(40, 'x');
    bolt_harness<sleet::window<sleet::sliding<2, 1>, sleet::collect<Pair>, sleet::by_key<tied>>, Pair> window;
    bolt_harness<sleet::map<viewed>, Pair> map;
    bolt_harness<sleet::filter<[](std::string_view view) { return !view.empty(); }>, std::string> filter;
    for (int i = 0; i < 2; ++i) window.feed(Pair{text, 1ms});
    map.feed(Pair{text, 1ms});
    filter.feed(text);
    CHECK(window.emitted().at(1).key == std::tuple{text, 1ms});
    CHECK(window.emitted()[1].value.size() == 2);
    CHECK(map.emitted() == std::vector{text});
    CHECK(filter.emitted() == std::vector{text});
}

namespace {

/// Passes on the first of its tuples, at the end.
struct First {
    using output = Event;
    std::optional<Event> first;

    void execute(const Event& event, auto& /*ctx*/) { first = first.value_or(event); }
    void close(auto& ctx) const { ctx.emit(*first); }
};

} // namespace

TEST_CASE("equal times are ordered by sender, and what keys emit at the end reaches a window") {
    using Last = sleet::window<sleet::tumbling<1s>, Ids, ByTime>;
    using Firsts = topology<spout<"source", TrackedEvents, executors<2>>,
                            bolt<"timed", sleet::event_time<&Event::time>, from<"source", chained>>,
                            bolt<"first", sleet::keyed<First, ByKey, ByTime>, from<"timed", KeyFields>>,
                            bolt<"window", Last, from<"first", global>>,
                            bolt<"sink", Collect<Last::result>, from<"window", chained>>>;
    simulation<Firsts> job{{.seed = GENERATE(range(0U, 12U))},
                           with<"source">(std::vector<Event>{{1, 5ms, 0}, {1, 5ms, 1}})};
    job.run();
    CHECK(job.instances<"sink">()[0].seen.at(0).value == std::vector{0});
}
