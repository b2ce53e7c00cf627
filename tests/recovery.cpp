#include "support/tracked.hpp"

#include <sleet/testing.hpp>

using namespace support;
using sleet::testing::simulation;

namespace {

/// Throws at multiples of ten, and notes its life in the journal.
struct Fragile {
    Journal* journal;
    std::string label;
    int taken = 0;

    void open(auto& /*ctx*/) const { journal->note("open " + label); }
    void close(auto& /*ctx*/) const { journal->note("close after " + std::to_string(taken)); }
    void take(int number) {
        if (number % 10 == 0) throw std::runtime_error("round");
        ++taken;
    }
};

struct Plain : Fragile {
    explicit Plain(Journal* to, std::string text = "") : Fragile{to, std::move(text)} {}
    void execute(int number, auto& /*ctx*/) { take(number); }
};

struct Awaiting : Fragile {
    explicit Awaiting(Journal* to, std::string text = "") : Fragile{to, std::move(text)} {}
    sleet::task<> run(auto& ctx) {
        while (auto number = co_await ctx.next()) take(*number);
    }
};

template <class Bolt, class Grouping>
void check_skipping() {
    Journal journal;
    CapturedLog log;
    const auto job =
        sleet::run<Hop<Numbers, Bolt, Grouping, sleet::skip_errors>>(with<"source">(100), with<"sink">(&journal));
    CHECK(journal.events() == std::vector<std::string>{"open ", "close after 90"});
    CHECK((job.error_count("sink") == 10 && job.error_count("source") == 0));
    CHECK(log.events() == std::vector<std::string>(10, "warning: sink task 0: round (skipped)"));
}

template <class Bolt, class Grouping>
void check_restarting() {
    using Line = Hop<Numbers, Bolt, Grouping, sleet::restart_on_error<3, 100>>;
    Journal journal;
    CapturedLog log;
    simulation<Line> job{calm, with<"source">(25), with<"sink">(&journal, "x")};
    job.run();
    CHECK(journal.events() == std::vector<std::string>{"open x", "open x", "open x", "open x", "close after 4"});
    CHECK((job.elapsed() > 700ms && job.elapsed() < 710ms));
    CHECK(job.error_count("sink") == 3);
    CHECK(log.events().at(2) == "warning: sink task 0: round (restart 3 of 3)");

    simulation<Line> too_many{calm, with<"source">(35), with<"sink">(&journal)};
    CHECK(message_of<sleet::task_error>([&] { too_many.run(); }) == "sink task 0: round");
    CHECK(too_many.error_count("sink") == 4);
}

struct Hopeless {
    static sleet::task<> run(auto& /*ctx*/) {
        throw std::runtime_error("at once");
        co_return;
    }
};

/// Its shared cursor lets a rebuilt task go on. It cannot be opened the second time, and throws once in each hook.
struct Flaky {
    using output = int;
    using message_id = int;
    int* next;
    int* opens;
    std::multiset<int>* acked;

    void open(auto& /*ctx*/) const {
        if (++*opens == 2) throw std::runtime_error("not yet");
    }
    sleet::task<> run(auto& ctx) {
        while (*next < 20 && co_await ctx.ready()) {
            const int id = (*next)++;
            ctx.emit_tracked(id, id);
            if (id == 5) throw std::runtime_error("in run");
        }
    }
    void ack(int id, auto& /*ctx*/) const {
        acked->insert(id);
        if (id == 18) throw std::runtime_error("in ack");
    }
};

struct Rare {
    using output = int;
    static sleet::task<> run(auto& ctx) {
        for (int i = 0; i < 5; ++i) {
            ctx.emit(0);
            co_await ctx.sleep_for(2min);
        }
    }
};

} // namespace

TEST_CASE("skip_errors counts and reports each error, and keeps the component") {
    check_skipping<Plain, shuffle>();
    check_skipping<Plain, sleet::chained>();
    check_skipping<Awaiting, shuffle>();
}

TEST_CASE("restart_on_error rebuilds the task from its arguments, with a backoff and a limit") {
    check_restarting<Plain, shuffle>();
    check_restarting<Plain, sleet::chained>();
    check_restarting<Awaiting, shuffle>();
}

TEST_CASE("a run that throws before it has taken a tuple has nothing to skip") {
    CHECK(message_of<sleet::task_error>([] { sleet::run<Hop<Numbers, Hopeless, shuffle, sleet::skip_errors>>(); }) ==
          "sink task 0: at once");
}

TEST_CASE("a restarted spout still gets one verdict for each id") {
    const CapturedLog quiet;
    for (unsigned seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        int next = 0;
        int opens = 0;
        std::multiset<int> acked;
        simulation<
            topology<spout<"source", Flaky, sleet::restart_on_error<>>, bolt<"sink", Tally, from<"source", shuffle>>>>
            job{{.seed = seed}, sleet::config{}.max_spout_pending(1 + seed % 8), with<"source">(&next, &opens, &acked)};
        job.run();
        REQUIRE(std::vector(acked.begin(), acked.end()) == iota(20));
        REQUIRE((opens == 4 && job.error_count("source") == 3));
    }
}

TEST_CASE("a quiet minute resets the count of restarts") {
    const CapturedLog quiet;
    Journal journal;
    simulation<Hop<Rare, Plain, shuffle, sleet::restart_on_error<1>>> job{calm, with<"sink">(&journal)};
    job.run();
    CHECK(job.error_count("sink") == 5);
}

TEST_CASE("abort does not wait for a backoff") {
    const CapturedLog quiet;
    Journal journal;
    using Patient = sleet::restart_on_error<1, 3'600'000>;
    const auto job =
        sleet::start<topology<spout<"a", Numbers>, bolt<"inline", Plain, Patient, from<"a", sleet::chained>>,
                              spout<"b", Numbers>, bolt<"queued", Plain, Patient, from<"b", shuffle>>>>(
            with<"inline">(&journal), with<"queued">(&journal));
    REQUIRE(eventually([&] { return job.error_count("inline") + job.error_count("queued") == 2; }));
    job.abort();
    job.wait();
    CHECK(journal.events().size() == 2);
}
