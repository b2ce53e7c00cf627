#include "support/support.hpp"

#include <array>
#include <optional>
#include <tuple>

using namespace support;
using sleet::detail::hash;

namespace {

/// Multiples of three go nowhere, and the rest to the first and the last task.
struct Ends {
    std::size_t last = 0;
    void prepare(const sleet::route& route) { last = route.tasks - 1; }
    [[nodiscard]] std::vector<std::size_t> choose(int number, std::size_t /*tasks*/) const {
        return number % 3 == 0 ? std::vector<std::size_t>{} : std::vector<std::size_t>{0, last};
    }
};

struct Itself {
    static int choose(int number, std::size_t /*tasks*/) { return number; }
};

static_assert(sleet::grouping<Ends, int> && sleet::grouping<Itself, int> && !sleet::grouping<int, int>);
static_assert(sleet::grouping<shuffle, int> && sleet::grouping<sleet::all, int> &&
              sleet::grouping<sleet::fields<>, int>);

template <sleet::name Name, class Grouping>
using Sink = bolt<Name, Collect<>, executors<2>, tasks<5>, from<"source", Grouping>>;

constexpr auto hot_key = [](int /*number*/) { return 7; };

using Every =
    topology<spout<"source", Numbers>, Sink<"shuffle", shuffle>, Sink<"none", sleet::none>, Sink<"all", sleet::all>,
             Sink<"global", sleet::global>, Sink<"fields", sleet::fields<[](int number) { return number % 10; }>>,
             Sink<"partial", sleet::partial_key<hot_key>>, Sink<"ends", Ends>>;

std::vector<std::size_t> sizes(const auto& instances) {
    std::vector<std::size_t> each;
    for (const auto& task : instances) each.push_back(task.seen.size());
    return each;
}

using Sizes = std::vector<std::size_t>;

} // namespace

TEST_CASE("each grouping delivers as it says") {
    const auto job = sleet::run<Every>(with<"source">(1002));

    CHECK(gathered(job.instances<"shuffle">()) == iota(1002));
    CHECK(sizes(job.instances<"shuffle">()) == Sizes{201, 201, 200, 200, 200});
    CHECK(gathered(job.instances<"none">()) == iota(1002));
    for (const auto& task : job.instances<"all">()) CHECK(task.seen == iota(1002));
    CHECK(sizes(job.instances<"global">()) == Sizes{1002, 0, 0, 0, 0});
    CHECK(sizes(job.instances<"ends">()) == Sizes{668, 0, 0, 0, 668});

    CHECK(gathered(job.instances<"fields">()) == iota(1002));
    std::set<std::pair<int, const void*>> homes;
    for (const auto& task : job.instances<"fields">()) {
        for (const int number : task.seen) homes.emplace(number % 10, &task);
    }
    CHECK(homes.size() == 10);

    Sizes partial = sizes(job.instances<"partial">());
    std::ranges::sort(partial);
    CHECK(partial == Sizes{0, 0, 0, 501, 501});
}

TEST_CASE("a grouping that picks a task that does not exist fails the sender") {
    CHECK(message_of<sleet::task_error>([] { sleet::run<Hop<Numbers, Tally, Itself, tasks<3>>>(); }) ==
          "source task 0: a tuple was sent to task 3 of `sink`, which has 3 tasks");
}

namespace {

struct Dealer {
    using output = sleet::streams<sleet::stream<"picked", int>, sleet::stream<"unheard", std::string>>;
    static sleet::task<> run(auto& ctx) {
        for (int i = 0; i < 6; ++i) {
            ctx.emit_direct(sleet::to<"picked">, static_cast<std::size_t>(i / 2) % ctx.task_count("sink"), i);
            ctx.emit(sleet::to<"unheard">, "a stream may have no subscriber");
        }
        co_return;
    }
};

} // namespace

TEST_CASE("with a direct grouping the sender picks the task") {
    using Direct =
        topology<spout<"source", Dealer>, bolt<"sink", Collect<>, tasks<2>, from<"source", sleet::direct, "picked">>>;
    const auto job = sleet::run<Direct>();
    CHECK(job.instances<"sink">()[0].seen == std::vector{0, 1, 4, 5});
    CHECK(job.instances<"sink">()[1].seen == std::vector{2, 3});
}

namespace {

struct Where {
    using output = int;
    std::set<std::thread::id> threads;
    std::size_t index = 0;
    std::size_t count = 0;

    void execute(int number, auto& ctx) {
        threads.insert(std::this_thread::get_id());
        index = ctx.task_index();
        count = ctx.task_count();
        ctx.emit(number);
    }
};

} // namespace

TEST_CASE("a chained bolt has a task on the thread of each of its sender's") {
    using Chain =
        topology<spout<"source", Numbers>, bolt<"head", Where, executors<2>, tasks<3>, from<"source", shuffle>>,
                 bolt<"tail", Where, from<"head", sleet::chained>>,
                 bolt<"sink", Collect<>, from<"tail", sleet::global>>>;
    const auto job = sleet::run<Chain>(with<"source">(300));
    CHECK(job.plan().executor_count() == 4);
    CHECK(job.plan().task_count() == 8);
    REQUIRE(job.instances<"tail">().size() == 3);
    for (std::size_t i = 0; i < 3; ++i) {
        const Where& tail = job.instances<"tail">()[i];
        CHECK(tail.threads == job.instances<"head">()[i].threads);
        CHECK((tail.index == i && tail.count == 3));
    }
    CHECK(gathered(job.instances<"sink">()) == iota(300));
}

namespace {

struct Narrow {
    std::int8_t number;
    const char* text;
};

struct Wide {
    std::string text;
    std::int64_t number;
};

struct Both {
    using output = sleet::streams<Narrow, sleet::stream<"wide", Wide>>;
    static sleet::task<> run(auto& ctx) {
        for (std::int8_t number = -100; number < 100; ++number) {
            ctx.emit({number, "key"});
            ctx.emit(sleet::to<"wide">, {"key", number});
        }
        co_return;
    }
};

struct Meet {
    std::multiset<std::int64_t> narrow, wide;
    void execute(const Narrow& tuple, auto& /*ctx*/) { narrow.insert(tuple.number); }
    void execute(const Wide& tuple, auto& /*ctx*/) { wide.insert(tuple.number); }
};

enum class Colour : std::uint8_t { red = 3 };

struct Nested {
    Wide wide;
    std::optional<double> weight;
};

/// Equal whatever its case.
struct Initial {
    char letter;
    friend int sleet_key(const Initial& initial) { return initial.letter | ' '; }
};

struct WithArray {
    int numbers[2];
};

} // namespace

TEST_CASE("equal keys meet across subscriptions, whatever the string type or integer width") {
    using Join = topology<spout<"source", Both>,
                          bolt<"meet", Meet, tasks<7>, from<"source", sleet::fields<&Narrow::text, &Narrow::number>>,
                               from<"source", sleet::fields<>, "wide">>>;
    const auto job = sleet::run<Join>();
    for (const Meet& task : job.instances<"meet">()) {
        CHECK(!task.narrow.empty());
        CHECK(task.narrow == task.wide);
    }
}

TEST_CASE("the hash depends on a key's value alone") {
    const char padded[8] = "abc";
    CHECK(hash(padded) == hash(std::string{"abc"}));
    CHECK(hash(std::u8string{u8"abc"}) == hash(std::string_view{"abc"}));
    CHECK(hash(-0.0) == hash(0));
    CHECK(hash(1.5F) == hash(1.5));
    CHECK(hash(Colour::red) == hash(3U));
    CHECK(hash(1s) == hash(1000ms));
    CHECK(hash(std::pair{1, "a"}) == hash(1, "a"));
    CHECK(hash(Nested{{"a", 1}, 2.0}) == hash(std::tuple{"a", 1, 2}));
    CHECK(hash(std::vector{1, 2}) == hash(std::array{1L, 2L}));
    CHECK(hash(std::variant<int, std::string>{"a"}) == hash("a"));
    CHECK(hash(Initial{'A'}) == hash(Initial{'a'}));
    CHECK(hash(1, 2) != hash(2, 1));
    CHECK(hash("ab", "c") != hash("a", "bc"));
    STATIC_REQUIRE(!sleet::detail::hashable<int*>);
    STATIC_REQUIRE(!sleet::detail::hashable<WithArray>);
}

TEST_CASE("the hash is the same on every compiler and run") {
    CHECK(hash(42) == 0x6300d7b0acb5532eU);
    CHECK(hash("dog") == 0x9c8e97ef101aa8e0U);
    CHECK(hash("my dog has fleas, and so has yours") == 0x5feab9579949975fU);
}

TEST_CASE("every byte of a string counts") {
    std::set<std::uint64_t> hashes;
    std::size_t strings = 0;
    for (std::size_t size = 0; size < 50; ++size) {
        for (std::size_t changed = 0; changed <= size; ++changed, ++strings) {
            std::string text(size, '\0');
            if (changed < size) text[changed] = 'x';
            hashes.insert(hash(text) >> 32U);
        }
    }
    CHECK(hashes.size() == strings);
}

TEST_CASE("patterned keys spread evenly") {
    const std::size_t task_count = GENERATE(2U, 3U, 16U, 100U);
    const auto check_spread = [&](auto key_of) {
        constexpr std::size_t each = 400;
        std::vector<std::size_t> shares(task_count);
        for (std::uint64_t i = 0; i < each * task_count; ++i) ++shares[sleet::fields<>::choose(key_of(i), task_count)];
        const auto [least, most] = std::ranges::minmax(shares);
        CHECK((least > each * 3 / 4 && most < each * 5 / 4)); // Five standard deviations of a random choice.
    };
    for (unsigned shift = 0; shift <= 48; ++shift) {
        CAPTURE(task_count, shift);
        check_spread([&](std::uint64_t i) { return i << shift; });
    }
    for (const std::uint64_t stride : {3U, 10U, 100U, 1000U, 86'400U, 1'000'000'000U}) {
        CAPTURE(task_count, stride);
        check_spread([&](std::uint64_t i) { return i * stride; });
        check_spread([&](std::uint64_t i) { return "user-" + std::to_string(i * stride); });
        check_spread([&](std::uint64_t i) { return static_cast<double>(i) / static_cast<double>(stride); });
    }
    check_spread([](std::uint64_t i) { return std::pair{i / 64, i % 64}; });
    check_spread([](std::uint64_t i) { return std::pair{i, i}; });
}
