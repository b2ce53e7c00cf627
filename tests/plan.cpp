#include "support/process.hpp"
#include "support/support.hpp"

#include <sstream>

#include <sched.h>

using namespace support;
using sleet::config;
using sleet::plan_for;

namespace {

struct Tracked : Numbers {
    using message_id = int;
};

using Three = topology<spout<"spout", Tracked>, bolt<"split", Relay, from<"spout", shuffle>>,
                       bolt<"count", Tally, from<"split", shuffle>>>;

constexpr config alike(int workers, int executor_count, int task_count) {
    config counts;
    counts.workers(workers);
    for (const char* name : {"spout", "split", "count"}) counts.executors(name, executor_count).tasks(name, task_count);
    return counts;
}

constexpr bool totals(const sleet::plan& plan, std::size_t executor_count, std::size_t task_count) {
    return plan.executor_count() == executor_count && plan.task_count() == task_count;
}

// Observed in Storm.
static_assert(totals(plan_for<Three>(alike(1, 2, 0)), 1, 1));
static_assert(totals(plan_for<Three>(alike(1, 2, 1)), 4, 4));
static_assert(totals(plan_for<Three>(alike(2, 2, 1)), 5, 5));
static_assert(totals(plan_for<Three>(alike(2, 2, 2)), 8, 8));
static_assert(totals(plan_for<Three>(alike(2, 2, 4)), 8, 14));

/// Notes where it runs.
struct Located {
    using output = int;
    std::string thread;
    std::size_t id = 0;
    std::vector<std::size_t> cpus;

    void open(auto& ctx) {
        std::getline(std::ifstream{"/proc/thread-self/comm"}, thread);
        id = ctx.task_id();
        cpus = allowed_cpus();
    }

    static std::vector<std::size_t> allowed_cpus() {
        cpu_set_t allowed;
        sched_getaffinity(0, sizeof allowed, &allowed);
        std::vector<std::size_t> numbers;
        for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
            if (CPU_ISSET(cpu, &allowed)) numbers.push_back(cpu);
        }
        return numbers;
    }
};

struct Waiting : Located {
    static sleet::task<> run(auto& ctx) { co_await ctx.sleep_for(1h); }
};

struct Idle : Located {
    static void execute(int /*number*/, auto& /*ctx*/) {}
};

using Colours = topology<spout<"blue-spout", Waiting, executors<2>>,
                         bolt<"green-bolt", Idle, executors<2>, tasks<4>, from<"blue-spout", shuffle>>,
                         bolt<"yellow-bolt", Idle, executors<6>, from<"green-bolt", shuffle>>>;

constexpr sleet::plan declared = plan_for<Colours>();
static_assert(totals(declared, 10, 12) && declared.worker_count() == 1);
static_assert(plan_for<Colours>(config{}.workers(2)).executors_in(0) == 5);
static_assert(plan_for<Colours>(config{}.workers(2)).executors_in(1) == 5);
static_assert(totals(plan_for<Colours>(config{}.workers(2).ackers(2)), 12, 14));
static_assert(totals(plan_for<Colours>(config{}.max_task_parallelism(3)), 7, 8));
static_assert(totals(plan_for<Three>(config{}.workers(3).ackers(0)), 3, 3));

} // namespace

TEST_CASE("tasks are split over executors as in Storm") {
    const auto split = [](int task_count, int executor_count) {
        const auto plan =
            plan_for<Colours>(config{}.executors("blue-spout", executor_count).tasks("blue-spout", task_count));
        std::vector<std::size_t> sizes;
        while (sizes.size() < plan.component("blue-spout").executors)
            sizes.push_back(plan.executor(sizes.size()).tasks);
        return sizes;
    };
    CHECK(split(5, 3) == std::vector<std::size_t>{2, 2, 1});
    CHECK(split(10, 4) == std::vector<std::size_t>{3, 3, 2, 2});
    CHECK(split(2, 9) == std::vector<std::size_t>{1, 1});
}

TEST_CASE("task ids follow Java's order of the names") {
    using Names = topology<spout<"a", Tracked>, spout<"\uFF21", Numbers>, spout<"\U0001F600", Numbers>,
                           spout<"Z", Numbers>, spout<"9", Numbers>>;
    const auto plan = plan_for<Names>();
    for (std::size_t id = 1; const char* name : {"9", "Z", "__acker", "a", "\U0001F600", "\uFF21"})
        CHECK(plan.task(name, 0).task_id == id++);
}

TEST_CASE("a plan prints as a table") {
    using Chained =
        topology<spout<"spout", Tracked, executors<2>, tasks<3>>, bolt<"inline", Tally, from<"spout", sleet::chained>>>;
    std::ostringstream table;
    table << plan_for<Chained>(config{}.workers(2).ackers(1));
    CHECK(table.str() == "worker  executor  component  task ids\n"
                         "0       0         __acker    1\n"
                         "0       2         spout      7\n"
                         "0       2         inline     4 (chained)\n"
                         "1       1         spout      5-6\n"
                         "1       1         inline     2-3 (chained)\n"
                         "2 workers, 3 executors, 7 tasks\n");
}

TEST_CASE("the plan is what runs") {
    const unsigned seed = GENERATE(range(0U, 20U));
    CAPTURE(seed);
    std::mt19937 random{seed};
    const int workers = draw(random, 1, 4);
    const int ackers = draw(random, 0, 2);
    config counts = config{}.workers(workers).ackers(ackers);

    // The oracle deals a component's tasks out one at a time, to learn how many each executor gets.
    struct Expected {
        std::string thread;
        std::size_t id, worker;
    };
    std::map<std::string, std::vector<Expected>> expected;
    std::multiset<std::string> threads;
    std::size_t next_id = 1;
    for (const std::string name : {"__acker", "blue-spout", "green-bolt", "yellow-bolt"}) {
        const int executor_count = name == "__acker" ? ackers : draw(random, 1, 5);
        const int task_count = name == "__acker" ? ackers : draw(random, 1, 9);
        if (name != "__acker") counts.executors(name, executor_count).tasks(name, task_count);
        std::map<int, int> shares;
        for (int task = 0; task < task_count; ++task) ++shares[task % executor_count];
        for (auto [executor, share] : shares) {
            const std::string thread = name + "-" + std::to_string(executor);
            while (share-- > 0)
                expected[name].push_back({thread, next_id++, threads.size() % static_cast<std::size_t>(workers)});
            threads.insert(thread);
        }
    }

    const auto job = sleet::start<Colours>(counts);
    CHECK(job.plan() == plan_for<Colours>(counts));
    CHECK(totals(job.plan(), threads.size(), next_id - 1));
    std::multiset<std::string> running;
    for (const char* prefix : {"__acker", "blue", "green", "yellow"}) running.merge(threads_named(prefix));
    CHECK(running == threads);
    job.stop();
    job.wait();

    const auto compare = [&](const std::string& name, const auto& instances) {
        REQUIRE(instances.size() == expected[name].size());
        for (std::size_t i = 0; i < instances.size(); ++i) {
            const sleet::placement place = job.plan().task(name, i);
            const sleet::executor_plan executor = job.plan().executor(place.executor);
            CHECK(instances[i].thread == expected[name][i].thread);
            CHECK((instances[i].id == expected[name][i].id && place.task_id == instances[i].id));
            CHECK((place.worker == expected[name][i].worker && executor.worker == place.worker));
            CHECK((executor.component == name && i - executor.first_task_index < executor.tasks));
        }
    };
    compare("blue-spout", job.instances<"blue-spout">());
    compare("green-bolt", job.instances<"green-bolt">());
    compare("yellow-bolt", job.instances<"yellow-bolt">());
    CHECK(eventually([] {
        return threads_named("yellow").empty() && threads_named("green").empty() && threads_named("blue").empty() &&
               threads_named("__").empty();
    }));
}

TEST_CASE("on request, each worker is pinned to its share of the CPUs") {
    const std::vector<std::size_t> all = Located::allowed_cpus();
    const bool pinned = GENERATE(false, true);
    const auto job = sleet::start<Colours>(config{}.workers(2).pin_workers(pinned));
    job.stop();
    job.wait();
    const auto half = all.begin() + std::ssize(all) / 2;
    const bool splits = pinned && all.size() > 1;
    CHECK(job.instances<"blue-spout">()[0].cpus == (splits ? std::vector(all.begin(), half) : all));
    CHECK(job.instances<"blue-spout">()[1].cpus == (splits ? std::vector(half, all.end()) : all));
}

TEST_CASE("a component with no tasks may be planned, but not fed") {
    CHECK(message_of<sleet::config_error>([] { sleet::run<Three>(config{}.tasks("count", 0)); }) ==
          "`split` feeds `count`, which has no tasks");
    const auto empty = sleet::run<Three>(alike(1, 2, 0));
    CHECK(empty.instances<"spout">().empty());
    const auto starved = sleet::run<Three>(config{}.tasks("spout", 0));
    CHECK(starved.instances<"count">()[0].count == 0);
}
