#include "support/events.hpp"

#include <sleet/metrics.hpp>
#include <sleet/report/dot.hpp>
#include <sleet/report/prometheus.hpp>

using namespace support;
using sleet::chained;
using sleet::global;
using sleet::metered;
using sleet::testing::simulation;

namespace {

/// Of each ten ids: fails one twice, throws on one, fails one through a handle, and emits the rest.
struct Judge {
    using output = sleet::streams<Event, sleet::stream<"unread", int>>;
    sleet::counter seen;
    sleet::gauge level;

    void open(auto& ctx) {
        seen = {ctx, "seen"};
        level = {ctx, "a \"level\"\n"};
        level.set(1.5);
    }

    void execute(const Event& event, auto& ctx) const {
        seen.add();
        sleet::held handle = ctx.hold();
        if (event.id % 10 != 2) handle.ack();
        if (event.id % 10 == 0) ctx.fail(), ctx.fail();
        if (event.id % 10 == 1) throw std::runtime_error("id " + std::to_string(event.id));
        if (event.id % 10 > 2) ctx.emit(event), ctx.emit(sleet::to<"unread">, 0);
    }
};

/// Takes 1 ms for nine tuples in ten, and 50 ms for the tenth.
struct Sleepy {
    using output = int;

    sleet::task<> run(auto& ctx) {
        while (auto number = co_await ctx.next()) {
            co_await ctx.sleep_for(*number % 10 == 9 ? 50ms : 1ms);
            ctx.emit(*number);
        }
    }
};

struct Paced {
    using output = int;
    using message_id = int;
    std::chrono::milliseconds pause;

    sleet::task<> run(auto& ctx) {
        for (int id = 0; co_await ctx.sleep_for(pause); ++id) ctx.emit_tracked(id, id);
    }
};

struct Blocking {
    static void execute(int /*number*/, auto& /*ctx*/) { std::this_thread::sleep_for(1ms); }
};

using Judging =
    topology<spout<"source", TrackedEvents, executors<2>>,
             bolt<"judge", Judge, tasks<3>, sleet::skip_errors, from<"source", KeyFields>>,
             bolt<"copies", Tally, tasks<4>, from<"judge", sleet::all>>, bolt<"inline", Tally, from<"judge", chained>>>;

} // namespace

TEST_CASE("counts are exact, and can be read while the job runs and is rebalanced") {
    const CapturedLog quiet;
    std::mt19937 random{1};
    const auto job = sleet::start<metered<Judging>>(with<"source">(make_events(random, 0, 20'000)));
    for (std::uint64_t before = 0, round = 0; job.metrics().status == sleet::job_status::active; ++round) {
        const std::uint64_t now = job.metrics()["judge"].transferred;
        if (std::exchange(before, now) > now || now > 70'000) FAIL("transferred is " << now);
        job.rebalance(sleet::config{}.executors("judge", 1 + round % 3));
    }
    job.wait();
    const sleet::metrics all = job.metrics();
    const auto counts = [&](const char* name) {
        const sleet::figures& of = all[name];
        return std::vector{of.emitted, of.transferred, of.executed, of.acked, of.failed, of.errors, of.queued};
    };
    using Counts = std::vector<std::uint64_t>;
    CHECK(counts("source") == Counts{20'000, 20'000, 0, 14'000, 6'000, 0, 0});
    CHECK(counts("judge") == Counts{28'000, 70'000, 20'000, 14'000, 6'000, 2'000, 0});
    CHECK(counts("copies") == Counts{0, 0, 56'000, 56'000, 0, 0, 0});
    CHECK(counts("inline") == Counts{0, 0, 14'000, 14'000, 0, 0, 0});
    CHECK(all["copies"].tasks.at(3).executed == 14'000);
    CHECK(all["judge"].counters.at("seen") == 20'000);
    CHECK(all.streams.at(0).grouping == "fields(key)");
    CHECK(all.streams.at(1).transferred == 56'000);
    CHECK(all.errors.size() == 50);
    CHECK(all.errors.back().message.starts_with("id "));
    CHECK(job.metrics().uptime == all.uptime);
    job.abort();
    CHECK(job.metrics().status == sleet::job_status::ended);

    const std::string text = sleet::to_prometheus(all);
    CHECK(text.find("\nsleet_executed_total{component=\"copies\",task=\"3\"} 14000\n") != std::string::npos);
    CHECK(text.find("\nsleet_user_level{component=\"judge\",task=\"0\",name=\"a \\\"level\\\"\\n\"} 1.5\n") !=
          std::string::npos);
}

TEST_CASE("latency, capacity, back pressure and the bottleneck follow a virtual clock") {
    using Slowed =
        metered<topology<spout<"source", Paced>, bolt<"relay", Relay, from<"source", shuffle>>,
                         bolt<"sleepy", Sleepy, from<"relay", shuffle>>, bolt<"sink", Tally, from<"sleepy", shuffle>>>>;
    const auto near = [](auto value, auto wanted) { return value > wanted * 0.9 && value < wanted * 1.1; };
    const bool floods = GENERATE(false, true);
    simulation<Slowed> job{{.stalls = 0, .rebalances = 0}, with<"source">(floods ? 0ms : 59ms)};
    job.run_for(5s);
    const sleet::metrics earlier = job.metrics();
    job.run_for(30s);
    const sleet::metrics lately = job.metrics().since(earlier);

    CHECK(near(lately.span, 30s));
    CHECK(near(lately["sleepy"].execute_latency.percentile(0.5), 1ms));
    CHECK(near(lately["sleepy"].execute_latency.percentile(0.95), 50ms));
    CHECK(near(lately["sleepy"].execute_latency.mean(), 5900us));
    CHECK(near(lately["sleepy"].capacity, floods ? 1.0 : 0.1));
    CHECK(lately.bottleneck() == (floods ? "sleepy" : ""));
    if (floods) {
        CHECK(near(lately["source"].held_back, 30s));
        CHECK(near(lately["relay"].held_back, 30s));
        CHECK(lately["sleepy"].queued > 0);
    } else {
        CHECK(lately["relay"].held_back == 0s);
        CHECK(near(lately["source"].complete_latency.percentile(0.95), 50ms));
    }
}

TEST_CASE("a bottleneck that is chained is told from its sender") {
    using Chain = topology<spout<"source", Numbers>, bolt<"relay", Relay, from<"source", shuffle>>,
                           bolt<"slow", Blocking, from<"relay", chained>>>;
    const auto job = sleet::start<metered<Chain>>();
    CHECK(eventually([&] { return job.metrics()["slow"].executed > 200 && job.metrics().bottleneck() == "slow"; }));
    job.deactivate();
    CHECK(job.metrics().status == sleet::job_status::inactive);
    job.abort();
    job.wait();
    CHECK(job.metrics().status == sleet::job_status::aborted);
}

TEST_CASE("percentiles are within 3.2% of a sorted list's") {
    std::mt19937_64 random{GENERATE(1U, 2U, 3U)};
    sleet::latency spread;
    std::vector<std::int64_t> samples(1000);
    for (std::int64_t& sample : samples)
        spread.add(std::chrono::nanoseconds{sample = static_cast<std::int64_t>(random() >> (20 + random() % 44))}, 3);
    std::ranges::sort(samples);
    for (const std::size_t rank : {1U, 125U, 500U, 875U, 1000U}) {
        const auto wanted = static_cast<double>(samples[rank - 1]);
        CHECK(std::abs(static_cast<double>(spread.percentile(static_cast<double>(rank) / 1000).count()) - wanted) <=
              0.032 * wanted);
    }
}

TEST_CASE("names stay text in DOT and JSON") {
    using Odd =
        topology<spout<"a\"]; &lt;\\", Numbers>, bolt<"\xff", Tally, from<"a\"]; &lt;\\", sleet::partial_key<>>>>;
    CHECK(sleet::to_dot<Odd>().find(R"(n0 [label="a\"]; &amp;lt;\\\n1 executor, 1 task")") != std::string::npos);
    CHECK(sleet::detail::json_string("\"\\\n\xc3\xa9\xed\xa0\x80") == "\"\\\"\\\\\\u000a\xc3\xa9\uFFFD\uFFFD\uFFFD\"");
}
