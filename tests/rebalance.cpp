#include "support/process.hpp"
#include "support/shapes.hpp"
#include "support/support.hpp"

#include <array>
#include <latch>

#include <pthread.h>

using namespace support;
using sleet::config;

namespace {

using Colours = topology<spout<"blue-spout", Numbers, executors<2>>,
                         bolt<"green-bolt", Relay, executors<2>, tasks<4>, from<"blue-spout", shuffle>>,
                         bolt<"yellow-bolt", Tally, executors<6>, from<"green-bolt", shuffle>>>;

void finish_exactly(const sleet::job<Colours>& job) {
    job.stop();
    job.wait();
    CHECK(total(job.instances<"yellow-bolt">(), &Tally::count) ==
          total(job.instances<"blue-spout">(), &Numbers::emitted));
}

config random_change(std::mt19937& random) {
    config change;
    change.workers(draw(random, 1, 3));
    for (const std::string& name : diamond_threads) {
        if (draw(random, 0, 1) == 0) change.executors(name, draw(random, 1, 4));
    }
    return change;
}

config five_tasks_each() {
    config counts;
    for (const std::string& name : diamond_threads) counts.tasks(name, 5);
    return counts;
}

/// While it lives, no thread can be created: its stack would not fit the address space.
class NoThreads {
public:
    NoThreads() {
        pthread_getattr_default_np(&usual_);
        pthread_attr_t huge;
        pthread_attr_init(&huge);
        pthread_attr_setstacksize(&huge, std::size_t{1} << 60U);
        pthread_setattr_default_np(&huge);
    }
    NoThreads(const NoThreads&) = delete;
    NoThreads& operator=(const NoThreads&) = delete;
    ~NoThreads() { pthread_setattr_default_np(&usual_); }

private:
    pthread_attr_t usual_{};
};

} // namespace

TEST_CASE("a rebalance changes the threads, and tells of counts that it had to clamp") {
    const CapturedLog quiet;
    const auto job = sleet::start<Colours>(config{}.workers(2));
    const auto result = job.rebalance(config{}.workers(5).executors("blue-spout", 3).executors("yellow-bolt", 10));
    CHECK(result.plan == job.plan());
    CHECK(result.plan == sleet::plan_for<Colours>(config{}.workers(5)));
    REQUIRE(result.clamped.size() == 2);
    CHECK(
        (result.clamped[0].component == "blue-spout" && result.clamped[0].asked == 3 && result.clamped[0].given == 2));
    CHECK((result.clamped[1].component == "yellow-bolt" && result.clamped[1].asked == 10 &&
           result.clamped[1].given == 6));

    CHECK(job.rebalance(config{}.executors("green-bolt", 4).executors("yellow-bolt", 1)).clamped.empty());
    CHECK(eventually([] { return threads_named("green-bolt").size() == 4; }));
    CHECK(eventually([] { return threads_named("yellow-bolt") == std::multiset<std::string>{"yellow-bolt-0"}; }));
    finish_exactly(job);
}

TEST_CASE("a rebalance that is refused changes nothing") {
    const auto job = sleet::start<Colours>();
    const auto refusal = [&](config change) {
        return message_of<sleet::config_error>([&] { job.rebalance(change.executors("green-bolt", 4).workers(3)); });
    };
    CHECK(refusal(config{}.tasks("green-bolt", 8)) ==
          "topology.tasks of `green-bolt`: `8` cannot change while the job runs");
    CHECK(refusal(config{}.ackers(1)) == "topology.acker.executors: `1` cannot change while the job runs");
    CHECK(refusal(config{}.executors("red-bolt", 1)) == "the topology has no component `red-bolt`");
    CHECK(refusal(config{}.executors("blue-spout", 0)) ==
          "sleet.executors of `blue-spout`: `0` is not between 1 and 16384");
    CHECK(refusal(config{}.workers(0)) == "topology.workers: `0` is not between 1 and 16384");
    CHECK(job.plan() == sleet::plan_for<Colours>());
    finish_exactly(job);
}

TEST_CASE("a thread that cannot be created is an error, at the start or in a rebalance") {
    const auto job = sleet::start<Colours>();
    {
        const NoThreads none;
        CHECK(message_of<std::system_error>([] {
                  sleet::run<Colours>();
              }).starts_with("cannot create a thread for `blue-spout`"));
        CHECK(message_of<std::system_error>([&] {
                  job.rebalance(config{}.executors("green-bolt", 4));
              }).starts_with("cannot create a thread for `green-bolt`"));
    }
    CHECK(job.plan() == sleet::plan_for<Colours>());
    CHECK(job.rebalance(config{}.executors("green-bolt", 4)).plan.executor_count() == 12);
    finish_exactly(job);
}

TEST_CASE("1,000 random rebalances under full load lose, double and reorder nothing") {
    std::mt19937 random{GENERATE(range(0U, 10U))};
    const auto job = sleet::start<Diamond>(five_tasks_each(), with<"source">(endless));
    for (int round = 0; round < 100; ++round) job.rebalance(random_change(random));
    job.stop();
    job.wait();
    check_diamond(job);
}

TEST_CASE("a rebalance is safe beside another, beside stop and abort, and as the job ends") {
    const unsigned seed = GENERATE(range(0U, 60U));
    CAPTURE(seed);
    const auto job =
        sleet::start<Diamond>(five_tasks_each(), with<"source">(seed % 3 == 0 ? long{seed} * 20 : endless));
    {
        const auto steer = [&](unsigned salt) {
            std::mt19937 random{seed * 2 + salt};
            for (int round = 0; round < 6; ++round) {
                job.rebalance(random_change(random));
                if (salt == 1) job.deactivate(), job.activate();
            }
        };
        const std::jthread one{steer, 0};
        const std::jthread other{steer, 1};
        std::this_thread::sleep_for(seed * 30us);
        if (seed % 3 == 1) job.stop();
        if (seed % 3 == 2) job.abort();
        job.wait();
    }
    if (seed % 3 != 2) check_diamond(job);
    CHECK(eventually([] { return threads_named("join").empty(); }));
}

namespace {

struct FailsAt {
    int last;
    void execute(int number, auto& /*ctx*/) const {
        if (number >= last) throw std::runtime_error("enough");
    }
};

/// Its first tuple blocks it until the test lets go.
struct Stuck {
    std::latch* entered;
    std::latch* released;
    bool waited = false;

    void execute(int /*number*/, auto& /*ctx*/) {
        if (std::exchange(waited, true)) return;
        entered->count_down();
        released->wait();
    }
};

struct Sender {
    using output = std::pair<int, std::size_t>;
    std::atomic<int>* phase;

    sleet::task<> run(auto& ctx) {
        while (co_await ctx.ready()) ctx.emit({*phase, ctx.task_index()});
    }
};

struct Senders {
    std::atomic<long>* progress;
    std::map<int, std::set<std::size_t>> by_phase;

    void execute(std::pair<int, std::size_t> tuple, auto& /*ctx*/) {
        if (by_phase[tuple.first].insert(tuple.second).second) ++*progress;
    }
};

struct Counting {
    using output = int;
    std::atomic<long>* emitted;

    sleet::task<> run(auto& ctx) {
        while (co_await ctx.ready()) ctx.emit(0), ++*emitted;
    }
};

struct Napping {
    std::array<std::atomic<long>, 3>* naps;
    sleet::task<> run(auto& ctx) {
        while (co_await ctx.sleep_for(2ms)) ++naps->at(ctx.task_index());
    }
};

} // namespace

TEST_CASE("a rebalance is safe beside a failure") {
    const auto job =
        sleet::start<Hop<Numbers, FailsAt, shuffle, tasks<4>>>(with<"sink">(GENERATE(range(0, 40'000, 2000))));
    for (int round = 0; round < 20; ++round) job.rebalance(config{}.executors("sink", 1 + round % 4));
    CHECK_THROWS_AS(job.wait(), sleet::task_error);
}

TEST_CASE("a rebalance does not wait for a component that it does not move") {
    using Two = topology<spout<"a", Numbers>, bolt<"stuck", Stuck, from<"a", shuffle>>, spout<"b", Numbers>,
                         bolt<"moved", Tally, tasks<4>, from<"b", shuffle>>>;
    std::latch entered{1};
    std::latch released{1};
    std::atomic<long> progress = 0;
    const auto job = sleet::start<Two>(with<"stuck">(&entered, &released), with<"moved">(&progress));
    entered.wait();
    job.rebalance(config{}.workers(2).executors("moved", 4));
    const long before = progress;
    CHECK(eventually([&] { return progress > before; }));
    released.count_down();
}

TEST_CASE("a sleeping task still wakes after it has moved") {
    std::array<std::atomic<long>, 3> naps{};
    const auto job = sleet::start<topology<spout<"s", Napping, tasks<3>>>>(with<"s">(&naps));
    for (int round = 0; round < 10; ++round) {
        job.rebalance(config{}.executors("s", 1 + (round + 1) % 3));
        for (const std::atomic<long>& count : naps) {
            const long before = count;
            REQUIRE(eventually([&] { return count > before + 1; }));
        }
    }
}

TEST_CASE("local_or_shuffle follows the workers, also after a rebalance") {
    std::atomic<int> phase = 0;
    std::atomic<long> pairs = 0;
    // Executors 0 to 3 are the sink's, and 4 and 5 the source's.
    const auto job = sleet::start<Hop<Sender, Senders, sleet::local_or_shuffle, executors<4>>>(
        config{}.workers(2).executors("source", 2), with<"source">(&phase), with<"sink">(&pairs));
    REQUIRE(eventually([&] { return pairs == 4; }));
    job.deactivate();
    job.rebalance(config{}.workers(5));
    phase = 1;
    job.activate();
    CHECK(eventually([&] { return pairs == 9; }));
    job.stop();
    job.wait();
    using Set = std::set<std::size_t>;
    for (std::size_t i = 0; const Senders& task : job.instances<"sink">()) {
        CHECK(task.by_phase.at(0) == Set{i % 2});
        CHECK(task.by_phase.at(1) == (i == 0 ? Set{0, 1} : Set{0})); // The first sender's worker has no sink.
        ++i;
    }
}

TEST_CASE("deactivate pauses the spouts until activate, and stop still ends them") {
    std::atomic<long> emitted = 0;
    std::atomic<long> received = 0;
    const auto job = sleet::start<Hop<Counting, Tally>>(config{}.executors("source", 2).tasks("source", 3),
                                                        with<"source">(&emitted), with<"sink">(&received));
    for (int round = 0; round < 3; ++round) {
        job.deactivate();
        const long paused_at = emitted;
        job.rebalance(config{}.executors("source", 1 + round));
        CHECK(eventually([&] { return received == paused_at; }));
        CHECK(settled(emitted) == paused_at);
        job.activate();
        CHECK(eventually([&] { return emitted > paused_at; }));
    }
    job.deactivate();
    job.stop();
    job.wait();
    CHECK(received == emitted);
}
