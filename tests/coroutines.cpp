#include "support/support.hpp"

#include <array>
#include <memory>
#include <optional>

using namespace support;

namespace {

/// No local variable, and an await in the condition: GCC 12 misplaces this frame.
struct NoLocals {
    using output = int;
    static sleet::task<> run(auto& ctx) {
        while (co_await ctx.ready()) ctx.emit(1);
    }
};

struct NestedNoLocals {
    long count = 0;

    sleet::task<bool> one(auto& ctx) {
        if (co_await ctx.next()) co_return ++count > 0;
        co_return false;
    }
    sleet::task<> run(auto& ctx) {
        for (bool more = true; more;) {
            auto step = one(ctx);
            more = co_await step;
        }
    }
};

/// Only the right side of `&&` should take a tuple.
struct ShortCircuit {
    long count = 0;
    sleet::task<> run(auto& ctx) {
        for (bool more = true; more;) {
            int wanted = 3;
            std::optional<int> number;
            while (wanted > 0 && (number = co_await ctx.next())) --wanted, ++count;
            more = wanted == 0;
        }
    }
};

struct Pairs {
    long count = 0;
    sleet::task<> run(auto& ctx) {
        while (const auto& first = co_await ctx.next()) {
            const auto& second = co_await ctx.next();
            if (second == *first + 1) count += 2;
        }
    }
};

struct Word {
    std::string text;
};

struct Writer {
    using output = Word;

    static sleet::task<std::size_t> write(Word word, auto& ctx) {
        co_await ctx.sleep_for(0s);
        const std::size_t size = word.text.size();
        ctx.emit(std::move(word));
        co_return size;
    }
    static sleet::task<> run(auto& ctx) {
        const std::string text(100, 'x');
        auto written = write(Word{text}, ctx);
        const std::size_t size = co_await written;
        while (co_await ctx.ready()) {
            ctx.emit(Word{std::to_string(size) + text});
            break;
        }
    }
};

struct Texts : Collect<std::string> {
    void execute(Word word, auto& /*ctx*/) { seen.push_back(std::move(word.text)); }
};

sleet::task<std::unique_ptr<long>> sum_to(long last) {
    if (last < 0) throw std::domain_error("negative");
    if (last == 0) co_return std::make_unique<long>(0);
    auto rest = sum_to(last - 1);
    auto sum = co_await rest;
    *sum += last;
    co_return sum;
}

struct Nesting {
    long deep = 0;
    long wide = 0;
    std::vector<std::string> errors;

    sleet::task<> run(auto& /*ctx*/) {
        auto recursion = sum_to(100'000);
        const auto sum = co_await recursion;
        deep = *sum;
        for (int i = 0; i < 500'000; ++i) {
            auto step = sum_to(0);
            const auto zero = co_await step;
            wide += *zero + 1;
        }
        auto failing = sum_to(-1);
        for (int attempt = 0; attempt < 2; ++attempt) {
            try {
                co_await failing;
            } catch (const std::exception& error) {
                errors.emplace_back(error.what());
            }
        }
    }
};

} // namespace

TEST_CASE("a coroutine with no locals and an await in its condition runs") {
    std::atomic<long> progress = 0;
    const auto job = sleet::start<Hop<NoLocals, Tally>>(with<"sink">(&progress));
    CHECK(eventually([&] { return progress > 1000; }));
}

TEST_CASE("awaits in conditions and in nested tasks take each tuple once") {
    const auto job =
        sleet::run<topology<spout<"source", Numbers>, bolt<"nested", NestedNoLocals, from<"source", shuffle>>,
                            bolt<"pairs", Pairs, from<"source", shuffle>>>>(with<"source">(10'000));
    CHECK(job.instances<"nested">()[0].count == 10'000);
    CHECK(job.instances<"pairs">()[0].count == 10'000);
}

TEST_CASE("next() on the right of && loses no tuple in silence") {
    const auto job = sleet::start<Hop<Numbers, ShortCircuit>>(with<"source">(100));
    const std::string error = message_of<sleet::task_error>([&] { job.wait(); });
    if (sleet::detail::awaits_eagerly) CHECK(error.ends_with("move the co_await into the loop's body"));
    else CHECK((error.empty() && job.instances<"sink">()[0].count == 100));
}

TEST_CASE("a temporary that owns memory can be emitted, and passed to a named task") {
    const auto job = sleet::run<Hop<Writer, Texts>>();
    const std::string text(100, 'x');
    CHECK(job.instances<"sink">()[0].seen == std::vector{text, "100" + text});
}

TEST_CASE("nested tasks return values and exceptions, and do not grow the stack") {
    const auto job = sleet::run<topology<spout<"s", Nesting>>>();
    const Nesting& task = job.instances<"s">()[0];
    CHECK(task.deep == 5'000'050'000);
    CHECK(task.wide == 500'000);
    CHECK(task.errors == std::vector<std::string>{"negative", "a sleet::task can be awaited only once"});
}

namespace {

template <class Word, std::size_t Count>
void check_overwrite() {
    CAPTURE(sizeof(Word), Count);
    std::optional<std::array<Word, Count>> result;
    std::mt19937_64 random{Count};
    for (int round = 0; round < 3; ++round) {
        std::array<Word, Count> value{};
        for (Word& word : value) word = static_cast<Word>(random());
        sleet::detail::overwrite(result, value);
        CHECK((result == value));
    }
}

template <class Word, std::size_t... Less>
void check_overwrites(std::index_sequence<Less...> /*counts*/) {
    (check_overwrite<Word, Less + 1>(), ...);
}

} // namespace

TEST_CASE("a staged result holds each new value whole, whatever its size") {
    check_overwrite<char, 7>();
    check_overwrites<std::uint32_t>(std::make_index_sequence<7>{});
    check_overwrites<std::uint64_t>(std::make_index_sequence<4>{});
}
