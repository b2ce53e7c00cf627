// How blocks are delivered, handed on and tracked.

#include "support/support.hpp"

#include <sleet/metrics.hpp>
#include <sleet/testing.hpp>

#include <array>
#include <list>
#include <ranges>
#include <span>

using namespace support;
using sleet::chained;
using sleet::global;
using sleet::testing::simulation;

namespace {

/// Owns memory, so that the sanitizers see a tuple that is destroyed twice or never.
struct Box {
    std::shared_ptr<int> number;

    Box(int value) : number(std::make_shared<int>(value)) {} // NOLINT(*-explicit-*): ranges of int are emitted.
    [[nodiscard]] int get() const { return *number; }
};

/// Emits 0 to `count` - 1 in pieces of random sizes and kinds.
struct Pieces {
    using output = Box;
    int count;
    unsigned seed;

    sleet::task<> run(auto& ctx) {
        std::mt19937 random{seed};
        for (int next = 0; next < count && co_await ctx.ready();) {
            const int end = std::min(count, next + draw(random, 0, 1 << draw(random, 0, 11)));
            emit(std::views::iota(next, end), draw(random, 0, 4), ctx);
            next = end;
        }
    }

    static void emit(auto numbers, int kind, auto& ctx) {
        std::vector<Box> boxes(numbers.begin(), numbers.end());
        if (kind == 0) ctx.emit_range(numbers);
        if (kind == 1) ctx.emit_range(numbers | std::views::filter([](int) { return true; }));
        if (kind == 2) ctx.emit_range(std::list<Box>(boxes.begin(), boxes.end()));
        if (kind == 3) ctx.emit_range(boxes);
        if (!std::ranges::equal(boxes, numbers, {}, &Box::get)) throw std::logic_error("a named range was changed");
        if (kind == 4) ctx.emit_range(std::move(boxes));
    }
};

struct AddOne {
    using output = Box;

    static void execute(std::span<Box> block, auto& ctx) {
        if (block.empty()) throw std::logic_error("an empty block");
        for (Box& box : block) box = box.get() + 1;
        if (block[0].get() % 3 == 0) { // In two parts, the first of which must leave the second alone.
            ctx.hand_on(block.first(block.size() / 2));
            block = block.subspan(block.size() / 2);
        }
        ctx.hand_on(block);
        if (!block.empty()) throw std::logic_error("the span was left as it was");
    }
};

struct Unbox {
    std::vector<int> seen;

    void execute(std::span<const Box> block, auto& /*ctx*/) {
        for (const Box& box : block) seen.push_back(box.get());
    }
};

struct UnboxEach {
    std::vector<int> seen;
    void execute(Box box, auto& /*ctx*/) { seen.push_back(*std::exchange(box.number, nullptr)); }
};

using Blocks = sleet::metered<topology<
    spout<"source", Pieces>, bolt<"inline", AddOne, from<"source", chained>>,
    bolt<"each", UnboxEach, from<"source", chained>>, bolt<"first", AddOne, from<"inline", shuffle>>,
    bolt<"second", AddOne, from<"first", global>>, bolt<"third", AddOne, from<"second", chained>>,
    bolt<"dealt", Unbox, tasks<3>, from<"third", shuffle>>, bolt<"copied", Unbox, tasks<2>, from<"second", sleet::all>>,
    bolt<"keyed", UnboxEach, tasks<4>, from<"third", sleet::fields<&Box::get>>>>>;

std::vector<int> from_on(int first, int count) {
    const auto numbers = std::views::iota(first, first + count);
    return {numbers.begin(), numbers.end()};
}

void check_blocks(const auto& job, int count) {
    REQUIRE(job.template instances<"each">()[0].seen == from_on(0, count));
    for (const Unbox& task : job.template instances<"copied">()) REQUIRE(task.seen == from_on(3, count));
    REQUIRE(gathered(job.template instances<"dealt">()) == from_on(4, count));
    REQUIRE(gathered(job.template instances<"keyed">()) == from_on(4, count));
    for (const Unbox& task : job.template instances<"dealt">()) {
        REQUIRE(std::ranges::is_sorted(task.seen));
        REQUIRE(std::abs(3 * std::ssize(task.seen) - count) < 3);
    }
    const sleet::metrics reading = job.metrics();
    for (const char* const name : {"inline", "first", "third"}) {
        REQUIRE(reading[name].executed == static_cast<std::uint64_t>(count));
        REQUIRE(reading[name].emitted == static_cast<std::uint64_t>(count));
    }
}

} // namespace

TEST_CASE("blocks deliver as single emits would, by every kind of edge") {
    for (unsigned seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        const int count = static_cast<int>(seed * seed / 3);
        simulation<Blocks> job{{.seed = seed, .rebalances = 0.02}, with<"source">(count, seed)};
        job.run();
        check_blocks(job, count);
    }
    check_blocks(sleet::run<Blocks>(with<"source">(50'000, 1U)), 50'000);
}

namespace {

/// Knows where the first bolt saw it.
struct Traveller {
    int number;
    std::shared_ptr<int> token;
    const void* seen_at = nullptr;
};

struct Travellers {
    using output = Traveller;
    std::shared_ptr<int> token;

    sleet::task<> run(auto& ctx) {
        for (int next = 0; co_await ctx.ready(); next += 5000) emit(next, ctx);
    }

    void emit(int first, auto& ctx) const {
        ctx.emit_range(std::views::iota(first, first + 5000) |
                       std::views::transform([this](int number) { return Traveller{number, token}; }));
    }
};

struct Stamp {
    using output = Traveller;

    static void execute(std::span<Traveller> block, auto& ctx) {
        for (Traveller& each : block) each.seen_at = &each;
        ctx.hand_on(block);
    }
};

struct Arrivals {
    std::atomic<long>* unmoved;
    int next = 0;

    void execute(const Traveller& traveller, auto& /*ctx*/) {
        if (traveller.number != next++ || !traveller.token) throw std::logic_error("a tuple is wrong");
        if (traveller.seen_at == &traveller) ++*unmoved;
    }
};

} // namespace

TEST_CASE("a block that is handed on stays where it is, and each tuple is destroyed once") {
    using Relayed = topology<spout<"source", Travellers>, bolt<"a", Stamp, from<"source", shuffle>>,
                             bolt<"b", Stamp, from<"a", shuffle>>, bolt<"sink", Arrivals, from<"b", shuffle>>>;
    const bool aborts = GENERATE(false, true);
    const auto token = std::make_shared<int>();
    std::atomic<long> unmoved = 0;
    {
        const auto job = sleet::start<sleet::metered<Relayed>>(with<"source">(token), with<"sink">(&unmoved));
        CHECK(eventually([&] { return unmoved > 5000; }));
        if (aborts) job.abort();
        else job.stop();
        REQUIRE_NOTHROW(job.wait());
        if (!aborts) CHECK(job.instances<"sink">()[0].next % 5000 == 0);
    }
    CHECK(token.use_count() == 1);
}

namespace {

/// Id `i` is the root of the `i` numbers from `100 * i`.
struct Families {
    using output = int;
    using message_id = int;
    std::vector<int> acked;
    std::vector<int> failed;

    sleet::task<> run(auto& ctx) {
        for (int id = 1; id < 40 && co_await ctx.ready(); ++id) emit(id, ctx);
    }
    static void emit(int id, auto& ctx) {
        ctx.track(id, [&] { ctx.emit_range(std::views::iota(100 * id, 101 * id)); });
    }
    void ack(int id, auto& /*ctx*/) { acked.push_back(id); }
    void fail(int id, auto& /*ctx*/) { failed.push_back(id); }
};

/// Fails the ids that `Divisor` divides, by their last number: the even ones by throwing.
template <int Divisor>
struct Picky {
    using output = int;
    std::size_t longest = 0;
    std::size_t refused = 0;

    void execute(std::span<int> block, auto& ctx) {
        longest = std::max(longest, block.size());
        if (const int id = block.back() / 100; id % Divisor == 0 && block.back() == 101 * id - 1) {
            refused += block.size();
            if (id % 2 == 0) throw std::runtime_error("as planned");
            ctx.fail();
        }
        ctx.hand_on(block);
    }
};

} // namespace

TEST_CASE("a tracked block has one family, and fails only that") {
    using Tracked =
        topology<spout<"source", Families>, bolt<"a", Picky<5>, sleet::skip_errors, from<"source", shuffle>>,
                 bolt<"b", Picky<7>, sleet::skip_errors, from<"a", chained>>,
                 bolt<"c", Picky<9>, sleet::skip_errors, tasks<2>, from<"b", shuffle>>>;
    const CapturedLog quiet;
    std::size_t longest = 0;
    for (unsigned seed = 0; seed < 50; ++seed) {
        CAPTURE(seed);
        simulation<sleet::metered<Tracked>> job{{.seed = seed, .stalls = 0}};
        job.run();
        const Families& source = job.instances<"source">()[0];
        REQUIRE(source.acked.size() + source.failed.size() == 39);
        for (const int id : source.failed) REQUIRE((id % 5 == 0 || id % 7 == 0 || id % 9 == 0));
        for (const int id : source.acked) REQUIRE((id % 5 != 0 && id % 7 != 0 && id % 9 != 0));
        const auto figures = job.metrics()["a"];
        REQUIRE(figures.failed == job.instances<"a">()[0].refused);
        REQUIRE(figures.acked + figures.failed == 39 * 40 / 2);
        longest = std::max(longest, job.instances<"a">()[0].longest);
    }
    CHECK(longest > 1);
}

namespace {

/// One fills a block.
struct Large {
    int id;
    std::array<char, 40'000> padding{};
};

struct Enlarge {
    using output = Large;
    static void execute(int id, auto& ctx) { ctx.emit(Large{id}); }
};

struct EmitAndClear {
    using output = Large;

    static void execute(std::span<Large> block, auto& ctx) {
        for (Large& each : block) {
            ctx.emit(std::move(each)); // NOLINT(*-move-const-arg)
            each.id = -1;              // NOLINT(*-use-after-move)
        }
    }
};

struct PassOn {
    using output = Large;
    static void execute(std::span<Large> block, auto& ctx) { ctx.hand_on(block); }
};

struct Ids {
    std::vector<int> seen;
    void execute(const Large& large, auto& /*ctx*/) { seen.push_back(large.id); }
};

} // namespace

TEST_CASE("a chained bolt cannot give away a block that its sender still has") {
    simulation<topology<spout<"source", Numbers>, bolt<"large", Enlarge, from<"source", chained>>,
                        bolt<"clear", EmitAndClear, from<"large", shuffle>>,
                        bolt<"pass", PassOn, from<"clear", chained>>, bolt<"sink", Ids, from<"pass", shuffle>>>>
        job{{}, with<"source">(200)};
    job.run();
    CHECK(job.instances<"sink">()[0].seen == iota(200));
}
