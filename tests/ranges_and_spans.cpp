// Which ranges `emit_range` takes, and which overloads of `execute` get a span.

#include "support/support.hpp"

#include <sleet/operators/replaying.hpp>
#include <sleet/testing.hpp>

#include <any>
#include <array>
#include <ranges>
#include <span>

using namespace support;
using sleet::chained;
using sleet::testing::simulation;

namespace {

struct Spread {
    using output = int;

    static void execute(std::span<const int> counts, auto& ctx) {
        ctx.emit_range(std::views::iota(0, counts[0]) | std::views::transform([](int number) {
                           return number < 3000 ? number : throw std::out_of_range("too far");
                       }));
    }
};

} // namespace

TEST_CASE("the elements before one that throws are emitted") {
    const CapturedLog quiet;
    sleet::testing::bolt_harness<Spread, int, sleet::skip_errors> harness;
    harness.feed(4000);
    CHECK(harness.emitted() == iota(3000));
    CHECK(harness.failed().size() == 1);
}

namespace {

struct Brittle {
    int number;

    explicit Brittle(int from) : number(from) {}
    Brittle(const Brittle& other) : number(other.number != 300 ? other.number : throw std::out_of_range("brittle")) {}
    Brittle& operator=(const Brittle&) = delete;
    ~Brittle() = default;
};

struct Copier {
    using output = Brittle;
    std::string error;

    sleet::task<> run(auto& ctx) {
        const std::vector<int> numbers = iota(400);
        const std::vector<Brittle> all(numbers.begin(), numbers.end());
        error = message_of<std::out_of_range>([&] { ctx.emit_range(all); });
        co_return;
    }
};

struct Numbered {
    std::vector<int> seen;
    void execute(const Brittle& tuple, auto& /*ctx*/) { seen.push_back(tuple.number); }
};

} // namespace

TEST_CASE("the elements before one whose copy throws are delivered") {
    const auto job = sleet::run<Hop<Copier, Numbered>>();
    CHECK(job.instances<"source">()[0].error == "brittle");
    CHECK(job.instances<"sink">()[0].seen == iota(300));
}

namespace {

/// Refers to elements, but does not say that it is a view.
struct Slice {
    std::string* first;
    [[nodiscard]] std::string* begin() const { return first; }
    [[nodiscard]] std::string* end() const { return first + 1; }
};

struct Words {
    using output = std::string;
    std::string kept = "kept";

    sleet::task<> run(auto& ctx) {
        ctx.emit_range(Slice{&kept});
        ctx.emit_range(std::array<std::string, 2>{"a", "b"});
        co_return;
    }
};

struct Letters {
    using output = char;

    static sleet::task<> run(auto& ctx) {
        ctx.emit_range({'x', 'y'});
        co_return;
    }
};

/// Either `execute` could take a letter.
struct Overloaded {
    std::string seen;

    void execute(std::span<const char> letters, auto& /*ctx*/) { seen.append(letters.begin(), letters.end()); }
    void execute(const auto& word, auto& /*ctx*/) { seen += word + '.'; }
};

} // namespace

TEST_CASE("only a temporary container is emptied, and a span's execute comes before a generic one") {
    simulation<
        topology<spout<"plain", Words>, spout<"replayed", sleet::replaying<Words>>, spout<"letters", Letters>,
                 bolt<"sink", Overloaded, from<"plain", shuffle>, from<"replayed", shuffle>, from<"letters", shuffle>>>>
        job{{.stalls = 0}};
    job.run();
    CHECK(job.instances<"plain">()[0].kept == "kept");
    CHECK(job.instances<"replayed">()[0].spout.kept == "kept");
    std::string seen = job.instances<"sink">()[0].seen;
    std::ranges::sort(seen);
    CHECK(seen == "......aabbeekkppttxy");
}

namespace {

/// As a JSON value is, it is also made of any range of its kind.
struct Nested {
    bool is_list = false;

    Nested() = default;
    Nested(std::span<const Nested> /*items*/) : is_list(true) {} // NOLINT(*-explicit-*)
};

template <class Parameter>
struct TakesOne {
    bool got_single = false;

    void execute(const Parameter& tuple, auto& /*ctx*/) {
        if constexpr (std::is_same_v<Parameter, Nested>) got_single = !tuple.is_list;
        else got_single = tuple.type() == typeid(Nested);
    }
};

struct OneNested {
    using output = Nested;

    static sleet::task<> run(auto& ctx) {
        ctx.emit(Nested{});
        co_return;
    }
};

} // namespace

TEST_CASE("a parameter that a span merely converts to gets single tuples") {
    const auto job =
        sleet::run<topology<spout<"source", OneNested>, bolt<"nested", TakesOne<Nested>, from<"source", chained>>,
                            bolt<"any", TakesOne<std::any>, from<"source", chained>>>>();
    CHECK(job.instances<"nested">()[0].got_single);
    CHECK(job.instances<"any">()[0].got_single);
}
