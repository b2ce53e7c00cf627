#include "support/process.hpp"
#include "support/shapes.hpp"
#include "support/support.hpp"

#include <array>
#include <semaphore>

using namespace support;

TEST_CASE("nothing is lost, doubled or reordered, whatever the counts") {
    const unsigned seed = GENERATE(range(0U, 60U));
    CAPTURE(seed);
    std::mt19937 random{seed};
    const sleet::config counts = random_counts(random);
    const long items = draw(random, 0, 1 << draw(random, 0, 13));
    const auto job = sleet::run<Diamond>(counts, with<"source">(items));
    CHECK(job.instances<"source">().back().sent == items);
    check_diamond(job);
}

TEST_CASE("after stop, all that was emitted is processed") {
    const unsigned seed = GENERATE(range(100U, 120U));
    CAPTURE(seed);
    std::mt19937 random{seed};
    const auto job = sleet::start<Diamond>(random_counts(random), with<"source">(endless));
    std::this_thread::sleep_for(draw(random, 0, 5000) * 1us);
    job.stop();
    job.wait();
    check_diamond(job);
}

TEST_CASE("two jobs run in one process") {
    const auto endless_job = sleet::start<Diamond>(with<"source">(endless));
    check_diamond(sleet::run<Diamond>(with<"source">(5000)));
    endless_job.stop();
    endless_job.wait();
    check_diamond(endless_job);
}

namespace {

/// Emits three tuples at a time, and blocks in a system call until they have arrived.
struct Bursts {
    using output = int;
    std::counting_semaphore<>* arrived;
    int rounds;
    int stuck = 0;

    void burst(auto& ctx) {
        std::mt19937 random{1};
        for (int round = 0; round < rounds && stuck == 0; ++round) {
            for (int i = 0; i < 3; ++i) {
                // Uneven gaps, so that some tuple is sent just as the receiver gives up looking.
                const auto due = std::chrono::steady_clock::now() + draw(random, 0, 20'000) * 1ns;
                while (std::chrono::steady_clock::now() < due) {}
                ctx.emit(i);
            }
            if (!arrived->try_acquire_for(20s)) ++stuck;
        }
    }
};

struct BlockedSpout : Bursts {
    sleet::task<> run(auto& ctx) {
        burst(ctx);
        co_return;
    }
};

struct BusyBolt : Bursts {
    void execute(int /*number*/, auto& ctx) { burst(ctx); }
};

struct Signal {
    std::counting_semaphore<>* arrived;
    void execute(int number, auto& /*ctx*/) const {
        if (number == 2) arrived->release();
    }
};

} // namespace

TEST_CASE("a sender that blocks or stays busy does not hold its tuples back") {
    std::counting_semaphore<> arrived{0};
    const Bursts bursts{&arrived, 2000};
    sleet::config settings;
    if (GENERATE(false, true)) settings.spin_wait(200us);
    const auto spout_job =
        sleet::run<Hop<BlockedSpout, Signal>>(settings, with<"source">(bursts), with<"sink">(&arrived));
    CHECK(spout_job.instances<"source">()[0].stuck == 0);

    using Busy = topology<spout<"source", Numbers>, bolt<"busy", BusyBolt, from<"source", shuffle>>,
                          bolt<"sink", Signal, from<"busy", shuffle>>>;
    const auto bolt_job = sleet::run<Busy>(settings, with<"source">(1), with<"busy">(bursts), with<"sink">(&arrived));
    CHECK(bolt_job.instances<"busy">()[0].stuck == 0);
}

namespace {

struct Sleeper {
    using output = int;
    static sleet::task<> run(auto& ctx) {
        for (int i = 0; i < 1000; ++i) ctx.emit(i);
        co_await ctx.sleep_for(std::chrono::hours::max());
    }
};

struct Pausing {
    std::chrono::steady_clock::duration slept{};
    sleet::task<> run(auto& ctx) {
        const auto began = std::chrono::steady_clock::now();
        co_await ctx.sleep_for(20ms);
        slept = std::chrono::steady_clock::now() - began;
    }
};

struct AwaitsWake {
    sleet::waker* handle;
    std::atomic<long>* wakes;
    sleet::task<> run(auto& ctx) {
        *handle = ctx.waker();
        do {
            ++*wakes;
        } while (co_await ctx.woken());
    }
};

} // namespace

TEST_CASE("an idle topology is never scheduled, and stop wakes its sleeping spout") {
    using Idle = topology<spout<"idle-a", Sleeper>, bolt<"idle-b", Tally, executors<3>, from<"idle-a", shuffle>>>;
    std::atomic<long> progress = 0;
    const auto job = sleet::start<Idle>(sleet::config{}.spin_wait(GENERATE(0ms, 5ms)), with<"idle-b">(&progress));
    REQUIRE(eventually([&] { return progress == 1000; }));
    const std::multiset<std::string> names{"idle-a-0", "idle-b-0", "idle-b-1", "idle-b-2"};
    CHECK(eventually([&] { return threads_named("idle-") == names; }));
    CHECK(eventually([] {
        const long before = context_switches("idle-");
        std::this_thread::sleep_for(300ms);
        return before > 0 && context_switches("idle-") == before;
    }));
    job.stop();
    job.wait();
}

TEST_CASE("a sender is swamped if waking others takes most of its time, however dear a wake-up is") {
    const sleet::detail::duration call = GENERATE(4us, 15us, 40us, 60us);
    const int percent = GENERATE(10, 40, 60, 100);
    CAPTURE(call.count(), percent);
    std::mt19937 random{1};
    sleet::detail::wake_cost cost;
    sleet::detail::wake_budget budget;
    sleet::detail::instant now;
    int overdrawn = 0;
    for (int wakes = 0; wakes < 2000; ++wakes) {
        cost.observe(draw(random, 0, 9) == 0 ? 4ms : call); // The waker sometimes loses its core.
        now += 3 * call * 100 / percent;
        if (budget.charge(now, cost.value()) && wakes >= 1000) ++overdrawn;
    }
    CHECK(overdrawn == (percent > 50 ? 1000 : 0));
    CHECK_FALSE(budget.charge(now + 50ms, cost.value()));
}

TEST_CASE("a swamped sender asks its receivers to nap, until it rests") {
    sleet::detail::run_queue sender;
    std::array<sleet::detail::run_queue, 8> receivers;
    const auto flood = [&] {
        for (std::size_t i = 0; i < 1000; ++i) sender.owe(receivers.at(i % receivers.size()));
        return sender.is_swamped();
    };
    REQUIRE(eventually(flood));
    CHECK(receivers.back().asked_nap.load() >= receivers.size() * sleet::detail::wake_cost::least);
    sender.pay();
    CHECK_FALSE(sender.is_swamped());
}

TEST_CASE("sleep_for lasts at least as long as asked, for every task of an executor") {
    const auto job = sleet::run<topology<spout<"s", Pausing, tasks<50>>>>();
    for (const Pausing& task : job.instances<"s">()) CHECK(task.slept >= 20ms);
}

TEST_CASE("a waker resumes its task from another thread, and is harmless after the job") {
    sleet::waker handle;
    std::atomic<long> wakes = 0;
    {
        const auto job = sleet::start<topology<spout<"s", AwaitsWake>>>(with<"s">(&handle, &wakes));
        REQUIRE(eventually([&] { return wakes == 1; }));
        CHECK(settled(wakes) == 1);
        handle.wake();
        CHECK(eventually([&] { return wakes == 2; }));
    }
    handle.wake();
    CHECK(wakes == 2);
}

namespace {

/// Task 0 is always busy. The others note that they ran, and that no sibling ran at the same time.
struct Siblings {
    std::atomic<int> inside = 0;
    std::atomic<int> overlaps = 0;
    std::array<std::atomic<long>, 4> calls{};

    void call(std::size_t task) {
        if (++inside > 1) ++overlaps;
        ++calls.at(task);
        --inside;
    }
    [[nodiscard]] bool all_ran() const {
        return std::ranges::all_of(calls, [](const auto& count) { return count > 1000; });
    }
};

struct SilentSpout {
    Siblings* siblings;
    sleet::task<> run(auto& ctx) {
        while (co_await ctx.ready()) siblings->call(ctx.task_index());
    }
};

struct SlowFirstTask {
    Siblings* siblings;
    void execute(int /*number*/, auto& ctx) const {
        siblings->call(ctx.task_index());
        if (ctx.task_index() == 0) std::this_thread::sleep_for(50us);
    }
};

/// Each task feeds only the task of the same index, so that none waits for another's receiver.
struct OwnLane {
    using output = int;
    static sleet::task<> run(auto& ctx) {
        while (co_await ctx.ready()) ctx.emit_direct(ctx.task_index(), 0);
    }
};

} // namespace

TEST_CASE("tasks of one executor never overlap, and a busy one does not starve the others") {
    Siblings siblings;
    SECTION("spouts that never emit") {
        const auto job = sleet::start<topology<spout<"s", SilentSpout, tasks<4>>>>(with<"s">(&siblings));
        CHECK(eventually([&] { return siblings.all_ran(); }));
    }
    SECTION("bolts whose queues never empty") {
        const auto job = sleet::start<Hop<OwnLane, SlowFirstTask, sleet::direct, tasks<4>>>(
            sleet::config{}.executors("source", 4), with<"sink">(&siblings));
        CHECK(eventually([&] { return siblings.all_ran(); }));
    }
    CHECK(siblings.overlaps == 0);
}
