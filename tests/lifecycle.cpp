#include "support/process.hpp"
#include "support/support.hpp"

#include <sleet/system/signals.hpp>

#include <csignal>
#include <future>

using namespace support;

namespace {

/// Notes each hook, and throws from the one named `fault`.
struct Hooks {
    using output = int;
    Journal* journal;
    std::string fault;
    long received = 0;

    Hooks(Journal* to, std::string failing) : journal(to), fault(std::move(failing)) { maybe_throw("construct"); }

    void maybe_throw(std::string_view hook) const {
        if (hook == fault) throw std::range_error("in " + fault);
    }
    void note(const char* hook, auto& ctx) {
        journal->note(std::string{ctx.component()} + " " + hook);
        maybe_throw(hook);
        ctx.emit(0);
    }
    void open(auto& ctx) { note("open", ctx); }
    void flush(auto& ctx) { note("flush", ctx); }
    void close(auto& ctx) { note("close", ctx); }

    /// A fault strikes only once the queues upstream have had time to fill.
    void work(const char* hook, auto& ctx) {
        if (++received == 100 && fault == hook) {
            std::this_thread::sleep_for(20ms);
            maybe_throw(hook);
        }
        ctx.emit(0);
    }
};

struct Head : Hooks {
    long count;
    Head(Journal* to, std::string failing, long limit) : Hooks(to, std::move(failing)), count(limit) {}

    sleet::task<> run(auto& ctx) {
        while (received < count && co_await ctx.ready()) {
            try {
                work("nowhere", ctx);
            } catch (...) {
                journal->note("the sender caught an exception of a chained bolt");
            }
            if (received == 100) maybe_throw("work");
        }
    }
};

struct Plain : Hooks {
    using Hooks::Hooks;
    void execute(int /*number*/, auto& ctx) { work("work", ctx); }
};

struct Awaiting : Hooks {
    using Hooks::Hooks;
    sleet::task<> run(auto& ctx) {
        while (auto number = co_await ctx.next()) work("work", ctx);
        journal->note("line-d saw the end");
    }
};

using Line =
    topology<spout<"line-a", Head>, bolt<"line-b", Plain, from<"line-a", sleet::chained>>,
             bolt<"line-c", Plain, from<"line-b", shuffle>>, bolt<"line-d", Awaiting, from<"line-c", shuffle>>>;

sleet::job<Line> start_line(Journal& journal, long count, const std::string& culprit = "",
                            const std::string& hook = "") {
    const auto fault = [&](std::string_view component) { return component == culprit ? hook : ""; };
    return sleet::start<Line>(with<"line-a">(&journal, fault("line-a"), count),
                              with<"line-b">(&journal, fault("line-b")), with<"line-c">(&journal, fault("line-c")),
                              with<"line-d">(&journal, fault("line-d")));
}

std::vector<std::string> all_but_opens(Journal& journal) {
    auto events = journal.events();
    std::erase_if(events, [](const std::string& event) { return event.ends_with(" open"); });
    return events;
}

const std::vector<std::string> orderly_end{"line-a flush", "line-a close",       "line-b flush",
                                           "line-b close", "line-c flush",       "line-c close",
                                           "line-d flush", "line-d saw the end", "line-d close"};

} // namespace

TEST_CASE("each hook runs once, close upstream first, and what hooks emit is processed") {
    Journal journal;
    const bool stopped = GENERATE(false, true);
    const auto job = start_line(journal, stopped ? endless : 1000);
    if (stopped) job.stop();
    job.wait();
    CHECK(all_but_opens(journal) == orderly_end);
    const auto events = journal.events();
    CHECK(events.size() == orderly_end.size() + 4);
    CHECK(std::ranges::find(events, "line-b open") < std::ranges::find(events, "line-a open"));
    CHECK(job.instances<"line-d">()[0].received == job.instances<"line-a">()[0].received + 9);
}

TEST_CASE("a job's destructor stops it and joins its threads") {
    Journal journal;
    auto job = std::optional{start_line(journal, endless)};
    CHECK(message_of<std::logic_error>([&] { (void)job->instances<"line-a">(); }) ==
          "the job is still running: wait() before reading its instances");
    job.reset();
    CHECK(all_but_opens(journal) == orderly_end);
    CHECK(eventually([] { return threads_named("line-").empty(); }));
}

TEST_CASE("abort closes nothing, and is not mistaken for the end of the input") {
    Journal journal;
    const auto job = start_line(journal, endless);
    REQUIRE(eventually([&] { return journal.events().size() == 4; }));
    job.abort();
    job.wait();
    CHECK(all_but_opens(journal).empty());
}

TEST_CASE("an exception from anywhere ends the job and reaches wait") {
    const std::string culprit = GENERATE("line-a", "line-b", "line-c", "line-d");
    const std::string hook = GENERATE("construct", "open", "work", "flush", "close");
    CAPTURE(culprit, hook);
    Journal journal;
    const auto job = start_line(journal, hook == "flush" || hook == "close" ? 1000 : endless, culprit, hook);
    try {
        job.wait();
        FAIL("wait() returned");
    } catch (const sleet::task_error& error) {
        CHECK(error.what() == culprit + " task 0: in " + hook);
        CHECK(error.component() == culprit);
        CHECK(error.task_index() == 0);
        CHECK(message_of<std::range_error>([&] { std::rethrow_if_nested(error); }) == "in " + hook);
    }
    CHECK(eventually([] { return threads_named("line-").empty(); }));
    const auto events = all_but_opens(journal);
    REQUIRE(events.size() <= orderly_end.size());
    CHECK(std::equal(events.begin(), events.end(), orderly_end.begin()));
}

TEST_CASE("an error that nobody waited for is logged") {
    Journal journal;
    CapturedLog log;
    (void)start_line(journal, 10, "line-c", "close");
    CHECK(log.events() ==
          std::vector<std::string>{"error: a job failed and nobody waited for it: line-c task 0: in close"});
    CHECK_THROWS_AS(start_line(journal, 10, "line-c", "close").wait(), sleet::task_error);
    CHECK(log.events().size() == 1);
}

TEST_CASE("stop, abort and wait are safe from several threads at once") {
    for (int round = 0; round < 100; ++round) {
        Journal journal;
        const auto job = start_line(journal, round % 2 == 0 ? endless : round);
        {
            const std::jthread stopper{[&] { job.stop(); }};
            const std::jthread waiter{[&] { job.wait(); }};
            if (round % 3 == 0) job.abort();
            job.wait();
        }
        if (round % 3 != 0) CHECK(all_but_opens(journal) == orderly_end);
    }
}

namespace {

struct Quitter {
    static sleet::task<> run(auto& ctx) { co_await ctx.next(); }
};

struct Obedient {
    std::atomic<bool>* waiting;
    sleet::task<> run(auto& ctx) {
        *waiting = true;
        while (co_await ctx.sleep_for(1h)) {}
    }
};

/// Runs `action` on its first tuple.
struct Acting {
    std::function<void(const sleet::basic_context&)> action;
    void execute(int /*number*/, auto& ctx) {
        if (action) std::exchange(action, nullptr)(ctx);
    }
};

/// Emits in one call until the job aborts, which it learns from `ready` only afterwards.
struct Flood {
    using output = int;
    bool told = false;

    sleet::task<> run(auto& ctx) {
        for (const std::stop_token aborted = ctx.abort_token(); !aborted.stop_requested();) ctx.emit(0);
        for (int i = 0; i < 1'000'000; ++i) ctx.emit(i);
        for (;;) {
            const bool go_on = co_await ctx.ready();
            told = !go_on;
        }
    }
};

struct AsksAgain {
    using output = int;
    int yeses = 0;

    sleet::task<> run(auto& ctx) {
        while (co_await ctx.ready()) {}
        for (int i = 0; i < 1000; ++i) {
            if (co_await ctx.ready()) ++yeses;
            ctx.emit(i);
        }
    }
};

} // namespace

TEST_CASE("after stop, ready stays false and emit still delivers") {
    const auto job = sleet::start<Hop<AsksAgain, Tally>>();
    job.stop();
    job.wait();
    CHECK(job.instances<"source">()[0].yeses == 0);
    CHECK(job.instances<"sink">()[0].count == 1000);
}

TEST_CASE("a bolt that returns before its input ends is an error") {
    CHECK(message_of<sleet::task_error>([] { sleet::run<Hop<Numbers, Quitter>>(); }) ==
          "sink task 0: the bolt's run returned before its input ended");
}

TEST_CASE("a bolt may return when ready tells it of an abort") {
    std::atomic<bool> waiting = false;
    const auto job = sleet::start<Hop<Numbers, Obedient>>(with<"sink">(&waiting));
    REQUIRE(eventually([&] { return waiting.load(); }));
    job.abort();
    CHECK_NOTHROW(job.wait());
}

TEST_CASE("a task may stop its own job, but not block on it") {
    using Job = sleet::job<Hop<Numbers, Acting>>;
    std::promise<const Job*> self;
    const auto call = GENERATE(&Job::stop, &Job::wait, &Job::deactivate);
    const Job job =
        sleet::start<Hop<Numbers, Acting>>(with<"sink">([&](auto&) { (self.get_future().get()->*call)(); }));
    self.set_value(&job);
    const std::string action = call == &Job::wait ? "wait for" : "deactivate";
    CHECK(message_of<sleet::task_error>([&] { job.wait(); }) ==
          (call == &Job::stop ? "" : "sink task 0: a task cannot " + action + " its own job"));
}

TEST_CASE("blocking code sees stop through its token") {
    std::atomic<bool> saw = false;
    std::atomic<bool> blocked = false;
    const auto job = sleet::start<Hop<Numbers, Acting>>(with<"sink">([&](const sleet::basic_context& ctx) {
        blocked = true;
        saw = eventually([&] { return ctx.stop_token().stop_requested(); }) && !ctx.abort_token().stop_requested();
    }));
    REQUIRE(eventually([&] { return blocked.load(); }));
    job.stop();
    job.wait();
    CHECK(saw);
}

TEST_CASE("the core leaves signal handlers alone") {
    const auto handlers = [] {
        std::vector<void (*)(int)> all;
        for (int number = 1; number <= SIGSYS; ++number) {
            struct sigaction action{};
            sigaction(number, nullptr, &action);
            all.push_back(action.sa_handler);
        }
        return all;
    };
    const auto before = handlers();
    bool same_inside = false;
    sleet::run<Hop<Numbers, Acting>>(with<"source">(1),
                                     with<"sink">([&](auto&) { same_inside = handlers() == before; }));
    CHECK((same_inside && handlers() == before));
}

TEST_CASE("an exception frees a sender that is waiting inside emit, even one that ignores ready") {
    const auto job = sleet::start<Hop<Flood, Acting>>(with<"sink">([](auto&) {
        std::this_thread::sleep_for(50ms);
        throw 42; // NOLINT(hicpp-exception-baseclass)
    }));
    CHECK(message_of<sleet::task_error>([&] { job.wait(); }) ==
          "sink task 0: an exception that is not a std::exception");
    CHECK(job.instances<"source">()[0].told);
}

TEST_CASE("the echo of a signal is not a further one, however late they are served") {
    using sleet::detail::system::signal_watch;
    std::atomic<int> reactions = 0;
    REQUIRE(eventually([&] {
        std::atomic<bool> sent = false;
        const signal_watch watch{[&](int count) {
            reactions = count;
            sent.wait(false);
        }};
        reactions = 0;
        std::raise(SIGINT);
        if (!eventually([&] { return reactions == 1; })) return false;
        const auto began = std::chrono::steady_clock::now();
        std::raise(SIGTERM);
        std::raise(SIGTERM);
        const bool is_echo = std::chrono::steady_clock::now() - began < signal_watch::echo_time;
        sent = true;
        sent.notify_all();
        return is_echo && eventually([&] { return reactions >= 2; }) && settled(reactions) > 0;
    }));
    CHECK(reactions == 2);
}
