#include "support/support.hpp"

#include <functional>
#include <memory>
#include <ranges>
#include <variant>

using namespace support;

namespace {

struct Mixed {
    using output = sleet::streams<int, sleet::stream<"words", std::string>>;
    static sleet::task<> run(auto& ctx) {
        ctx.emit(1);
        ctx.emit(sleet::to<"words">, "two");
        co_return;
    }
};

struct Overloads {
    std::vector<std::string> seen;
    void execute(long number, auto& ctx) {
        seen.push_back(std::to_string(number) + (ctx.template came_from<"mixed">() ? " mixed" : " numbers"));
    }
    void execute(std::string&& word, auto& ctx) {
        seen.push_back(std::move(word) + (ctx.template came_from<"mixed", "words">() ? " mixed" : " numbers"));
    }
};

struct Visiting {
    Overloads inner;
    std::vector<std::string>& seen = inner.seen;

    sleet::task<> run(auto& ctx) {
        while (auto tuple = co_await ctx.next()) {
            static_assert(std::is_same_v<decltype(tuple), std::optional<std::variant<int, std::string>>>);
            std::visit([&](auto& value) { inner.execute(std::move(value), ctx); }, *tuple);
        }
    }
};

template <sleet::name Name, class Bolt>
using ThreeInputs = bolt<Name, Bolt, from<"mixed", shuffle>, from<"mixed", shuffle, "words">, from<"numbers", shuffle>>;

} // namespace

TEST_CASE("a bolt of either form takes several inputs, and knows which one a tuple came by") {
    auto job = sleet::run<topology<spout<"mixed", Mixed>, spout<"numbers", Numbers>, ThreeInputs<"plain", Overloads>,
                                   ThreeInputs<"coroutine", Visiting>>>(with<"numbers">(1));
    for (auto seen : {job.instances<"plain">()[0].seen, job.instances<"coroutine">()[0].seen}) {
        std::ranges::sort(seen);
        CHECK(seen == std::vector<std::string>{"0 numbers", "1 mixed", "two mixed"});
    }
}

namespace {

class Built final {
public:
    Built(std::vector<int> given, std::string_view label, std::atomic<int>& shared)
        : own(std::move(given)), view(label), count_(&shared) {}
    Built(Built&&) = delete;

    sleet::task<> run(auto& ctx) {
        own.push_back(static_cast<int>(ctx.task_index()));
        identity = std::string{ctx.component()} + " " + std::to_string(ctx.task_index()) + "/" +
                   std::to_string(ctx.task_count()) + " #" + std::to_string(ctx.task_id());
        turn = ++ctx.template shared<std::atomic<int>>(100);
        ++*count_;
        co_return;
    }

    std::vector<int> own;
    std::string_view view;
    std::string identity;
    int turn = 0;
    double open = 0; // Data may have a hook's name.

private:
    std::atomic<int>* count_;
};

} // namespace

TEST_CASE("each task is built from its own copy of the arguments, which lives as long as it does") {
    std::atomic<int> shared = 0;
    const std::string label(100, 'x');
    const auto job = sleet::run<topology<spout<"b", Built, executors<2>>, spout<"a", Numbers>>>(
        sleet::config{}.tasks("b", 3), with<"a">(0), with<"b">(std::vector{7}, std::string{label}, std::ref(shared)));
    const auto built = job.instances<"b">();
    STATIC_REQUIRE(std::ranges::random_access_range<decltype(built)>);
    REQUIRE(built.size() == 3);
    CHECK(shared == 3);
    CHECK(built[2].own == std::vector{7, 2});
    CHECK(built[2].view == label);
    CHECK(built[2].identity == "b 2/3 #4");
    CHECK(std::set{built[0].turn, built[1].turn, built[2].turn} == std::set{101, 102, 103});
}

namespace {

struct Census {
    std::atomic<long> alive = 0;
    std::atomic<long> copies = 0;
    std::atomic<long> misaligned = 0;
};

template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) Counted {
    Census* census;
    std::unique_ptr<int> value;
    std::array<char, Size> padding{};

    Counted(Census* of, int number) : census(of), value(std::make_unique<int>(number)) { born(); }
    Counted(Counted&& other) noexcept : census(other.census), value(std::move(other.value)) { born(); }
    Counted& operator=(Counted&&) = delete;
    ~Counted() { --census->alive; }

    void born() {
        ++census->alive;
        const volatile auto address = reinterpret_cast<std::uintptr_t>(this); // Or the compiler assumes the answer.
        if (address % Alignment != 0) ++census->misaligned;
    }
};

template <class Tuple>
struct Maker {
    using output = Tuple;
    Census* census;
    int count;

    sleet::task<> run(auto& ctx) {
        for (int i = 0; i < count && co_await ctx.ready(); ++i) ctx.emit(Tuple{census, i});
    }
};

template <class Tuple>
struct Passer {
    using output = Tuple;
    static sleet::task<> run(auto& ctx) {
        while (auto tuple = co_await ctx.next()) {
            co_await ctx.ready();
            ctx.emit(std::move(*tuple));
        }
    }
};

struct Unwrap : Collect<> {
    int throw_at = -1;
    void execute(const auto& tuple, auto& /*ctx*/) {
        if (*tuple.value == throw_at) throw std::runtime_error("enough");
        seen.push_back(*tuple.value);
    }
};

template <class Tuple>
void check_lifetimes(int count) {
    using Line = topology<spout<"source", Maker<Tuple>>, bolt<"pass", Passer<Tuple>, tasks<2>, from<"source", shuffle>>,
                          bolt<"sink", Unwrap, from<"pass", shuffle>>>;
    Census census;
    const auto finished = sleet::run<Line>(with<"source">(&census, count));
    CHECK(gathered(finished.template instances<"sink">()) == iota(count));
    CHECK(census.alive == 0);

    for (const int throw_at : {-1, 0, count / 3}) {
        const auto job = sleet::start<Line>(with<"source">(&census, endless), with<"sink">(Unwrap{{}, throw_at}));
        if (throw_at < 0) {
            CHECK(eventually([&] { return census.alive > 0; }));
            job.abort();
        }
        CHECK(message_of<sleet::task_error>([&] { job.wait(); }) == (throw_at < 0 ? "" : "sink task 0: enough"));
        CHECK(census.alive == 0);
    }
    CHECK(census.misaligned == 0);
}

} // namespace

TEST_CASE("any movable type is a tuple, and each one made is destroyed, also after an abort") {
    SECTION("move-only, with no default constructor") { check_lifetimes<Counted<1, 8>>(20'000); }
    SECTION("over-aligned, and larger than a block") { check_lifetimes<Counted<100'000, 256>>(300); }
}

namespace {

struct Copied {
    Census* census;
    explicit Copied(Census* of, int /*number*/) : census(of) {}
    Copied(const Copied& other) : census(other.census) { ++census->copies; }
    Copied(Copied&&) = default;
};

} // namespace

TEST_CASE("a tuple is copied only where it goes to more than one place") {
    Census census;
    sleet::run<Hop<Maker<Copied>, Tally>>(with<"source">(&census, 100));
    CHECK(census.copies == 0);
    sleet::run<topology<spout<"source", Maker<Copied>>, bolt<"one", Tally, from<"source", sleet::chained>>,
                        bolt<"three", Tally, tasks<3>, from<"source", sleet::all>>>>(with<"source">(&census, 100));
    CHECK(census.copies == 300);
}
