#include "support/support.hpp"

#include <sleet/testing.hpp>

using namespace support;
using namespace sleet::testing;

namespace {

using Numbered = std::vector<std::size_t>;

/// Sums what it holds at each tick, and refuses negative numbers.
struct Summing {
    using output = sleet::streams<int, sleet::stream<"errors", std::string>>;
    int sum;
    std::vector<sleet::held> handles{};

    void execute(int number, auto& ctx) {
        if (number == 13) throw std::runtime_error("unlucky");
        if (number < 0) {
            ctx.emit(sleet::to<"errors">, "negative");
            ctx.fail();
        } else {
            sum += number;
            handles.push_back(ctx.hold());
        }
    }
    void tick(auto& ctx) { flush(ctx); }
    void flush(auto& ctx) {
        if (!handles.empty()) ctx.emit_anchored(handles, std::exchange(sum, 0));
        for (sleet::held& handle : std::exchange(handles, {})) handle.ack();
    }
};

struct Routing {
    using output = std::string;
    static sleet::task<> run(auto& ctx) {
        while (auto tuple = co_await ctx.next()) {
            co_await ctx.sleep_for(1s);
            if (ctx.template came_from<"words">()) ctx.emit_direct(7, std::get<std::string>(*tuple));
        }
    }
};

struct Resending {
    using output = int;
    using message_id = std::unique_ptr<int>;
    int next;
    std::vector<int> acked{};
    std::vector<sleet::failure> failures{};

    sleet::task<> run(auto& ctx) {
        while (co_await ctx.ready()) ctx.emit_tracked(std::make_unique<int>(next), next), ++next;
    }
    void ack(std::unique_ptr<int> id, auto& /*ctx*/) { acked.push_back(*id); }
    void fail(std::unique_ptr<int> id, auto& ctx) {
        failures.push_back(ctx.failure());
        const int number = *id;
        ctx.emit_tracked(std::move(id), number);
    }
};

} // namespace

TEST_CASE("a bolt's harness shows its emits, acks and fails as the clock moves") {
    bolt_harness<Summing, int, sleet::tick_every_ms<1000>> harness{100};
    CHECK(harness.feed(1) == 0);
    harness.feed(-1);
    harness.feed(2);
    CHECK(harness.component().sum == 103);
    CHECK(harness.emitted<"errors">() == std::vector<std::string>{"negative"});
    CHECK(harness.failed() == Numbered{1});

    harness.advance(999ms);
    CHECK((harness.emitted().empty() && harness.acked().empty()));
    harness.advance(1ms);
    CHECK(harness.emitted() == std::vector{103});
    CHECK(harness.acked() == Numbered{0, 2});

    harness.feed(5);
    harness.finish();
    CHECK(harness.emitted() == std::vector{103, 5});
    CHECK(harness.acked() == Numbered{0, 2, 3});
}

TEST_CASE("a harness times tuples out, and passes exceptions on") {
    bolt_harness<Summing, int, sleet::tick_every_ms<1000>> harness{sleet::config{}.message_timeout(500ms), 0};
    harness.feed(1);
    harness.advance(500ms);
    CHECK(harness.failed() == Numbered{0});
    CHECK(message_of<sleet::task_error>([&] { harness.feed(13); }) == "subject task 0: unlucky");
}

TEST_CASE("a harness feeds a coroutine from several inputs, and records direct emits") {
    bolt_harness<Routing, input<"numbers", int>, input<"words", std::string>> harness;
    harness.feed<"words">("one");
    harness.feed(2);
    CHECK(harness.emitted().empty());
    harness.advance(2s);
    CHECK(harness.emitted() == std::vector<std::string>{"one"});
    CHECK(harness.targets() == Numbered{7});
    CHECK(harness.acked() == Numbered{0, 1});
}

TEST_CASE("a spout's harness pulls its tuples and answers them") {
    spout_harness<Resending> harness{sleet::config{}.max_spout_pending(3), 10};
    CHECK(harness.emitted().empty());
    CHECK(harness.pull() == 1);
    CHECK(harness.pull(5) == 2);
    harness.ack(0);
    harness.fail(2);
    CHECK(harness.emitted() == std::vector{10, 11, 12, 12});
    harness.ack(3);
    harness.advance(30s);
    CHECK(harness.emitted() == std::vector{10, 11, 12, 12, 11});
    harness.stop();
    CHECK(harness.component().acked == std::vector{10, 12});
    CHECK(harness.component().failures ==
          std::vector{sleet::failure::failed, sleet::failure::timed_out, sleet::failure::stopped});

    spout_harness<Numbers> finite{2};
    CHECK((finite.pull(5) == 2 && finite.has_ended()));
}
