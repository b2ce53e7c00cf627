// A topology whose components do as their tuples say, for host.py.

#include <sleet/main.hpp>

#include <chrono>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

namespace {

struct Order {
    std::string what;
    int amount;
};

struct Source {
    using output = Order;
    using message_id = int;
    int count = 0;

    sleet::task<> run(auto& ctx) {
        for (int id = 0; id < count && co_await ctx.ready(); ++id) ctx.emit_tracked(id, Order{"new", id});
    }
    static void ack(int id, auto& /*ctx*/) { std::cout << "acked " << id << '\n'; }
    static void fail(int id, auto& ctx) { ctx.emit_tracked(id, Order{"again", id}); }
};

struct Twice {
    using output = Order;
    static void execute(const Order& order, auto& ctx) {
        for (int i = 0; i < 2; ++i) ctx.emit(order);
    }
};

struct Worker {
    using output = std::string;
    std::vector<sleet::held> kept;

    void execute(const Order& order, auto& ctx) {
        if (order.what == "fail") ctx.fail();
        if (order.what == "throw") throw std::runtime_error("as told");
        if (order.what == "sleep") std::this_thread::sleep_for(std::chrono::milliseconds{order.amount});
        for (int i = 0; order.what == "print" && i < order.amount; ++i) std::cout << "end\n{\"command\": \"ack\"}\n";
        if (order.what == "hold") kept.push_back(ctx.hold());
        else ctx.emit(order.what);
    }

    void tick(auto& ctx) {
        ctx.emit_anchored(kept, "tick");
        for (sleet::held& handle : std::exchange(kept, {})) handle.ack();
    }
    static void flush(auto& ctx) { ctx.emit("flushed"); }
    static void close(auto& ctx) { ctx.emit("closed"); }
};

struct Sink {
    static void execute(const auto& /*tuple*/, auto& /*ctx*/) {}
};

using Orders = sleet::topology<
    sleet::spout<"source", Source>, sleet::bolt<"twice", Twice, sleet::from<"source", sleet::chained>>,
    sleet::bolt<"worker", Worker, sleet::tick_every_ms<3'600'000>, sleet::from<"twice", sleet::fields<&Order::what>>>,
    sleet::bolt<"sink", Sink, sleet::from<"worker", sleet::shuffle>>>;

} // namespace

int main(int argc, char** argv) {
    return sleet::main<Orders>(argc, argv, [](const std::vector<std::string>& own) {
        std::cout << "Before the task starts" << std::endl; // NOLINT(performance-avoid-endl)
        return sleet::with<"source">(own.empty() ? 0 : std::stoi(own[0]));
    });
}
