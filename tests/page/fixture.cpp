// Jobs for the page's test. They sleep where others would work, so they leave the processor to the browser.
//
//     fixture [OPTIONS]           A shop, which `enrich` holds back. It is also the README's picture.
//     fixture hostile [OPTIONS]   Names and errors that look like markup.

#include <sleet/main.hpp>

#include <chrono>
#include <cstddef>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>

namespace {

using namespace std::chrono_literals;

struct Order {
    int id;
    int shop;
};

struct Orders {
    using output = int;
    using message_id = int;

    sleet::task<> run(auto& ctx) {
        for (int id = 0; co_await ctx.ready(); ++id) ctx.emit_tracked(id, id);
    }
    void ack(int /*id*/, auto& /*ctx*/) {}
};

struct Clock {
    using output = double;

    sleet::task<> run(auto& ctx) {
        while (co_await ctx.ready()) {
            ctx.emit(1.0);
            co_await ctx.sleep_for(50ms);
        }
    }
};

struct Parse {
    using output = sleet::streams<Order, sleet::stream<"errors", int>>;

    void execute(int id, auto& ctx) {
        if (id % 16 == 15) ctx.emit(sleet::to<"errors">, id);
        else ctx.emit(Order{id, id % 61});
    }
};

struct Enrich {
    using output = sleet::streams<Order, sleet::stream<"large", Order>>;
    sleet::counter hits;

    void open(auto& ctx) { hits = {ctx, "cache hits"}; }
    void execute(double /*price*/, auto& /*ctx*/) {}

    void execute(const Order& order, auto& ctx) {
        const bool is_cached = order.id % 5 != 0;
        if (is_cached) hits.add();
        std::this_thread::sleep_for(is_cached ? 1ms : 8ms);
        if (order.id % 2048 == 100) throw std::runtime_error("order " + std::to_string(order.id) + " has no address");
        ctx.emit(order);
        if (order.id % 7 == 0) ctx.emit(sleet::to<"large">, order);
    }
};

struct Windows {
    using output = Order;
    std::map<int, Order> latest;
    sleet::gauge open_windows;

    void open(auto& ctx) { open_windows = {ctx, "open windows"}; }
    void execute(const Order& order, auto& /*ctx*/) { latest[order.shop] = order; }

    void tick(auto& ctx) {
        open_windows.set(static_cast<double>(latest.size()));
        for (const auto& entry : latest) ctx.emit(entry.second);
        latest.clear();
    }
};

struct Store {
    void execute(const Order& /*order*/, auto& /*ctx*/) { std::this_thread::sleep_for(500us); }
};

struct Rejects {
    void execute(int /*id*/, auto& /*ctx*/) {}
};

using Shop = sleet::topology<
    sleet::spout<"orders", Orders>, sleet::spout<"prices", Clock>,
    sleet::bolt<"parse", Parse, sleet::from<"orders", sleet::chained>>,
    sleet::bolt<"enrich", Enrich, sleet::executors<2>, sleet::tasks<6>, sleet::skip_errors,
                sleet::from<"parse", sleet::shuffle>, sleet::from<"prices", sleet::all>>,
    sleet::bolt<"windows", Windows, sleet::executors<2>, sleet::tasks<4>, sleet::tick_every_ms<250>,
                sleet::from<"enrich", sleet::fields<&Order::shop>>>,
    sleet::bolt<"store", Store, sleet::from<"windows", sleet::global>, sleet::from<"enrich", sleet::shuffle, "large">>,
    sleet::bolt<"rejects", Rejects, sleet::from<"parse", sleet::shuffle, "errors">>>;

struct Thrower {
    using output = sleet::streams<sleet::stream<"<b>stream</b>", double>>;
    std::size_t seen = 0;

    void open(auto& ctx) {
        sleet::counter{ctx, "__proto__"}.add(7);
        sleet::gauge{ctx, "<i>gauge</i>"}.set(2.5);
    }

    void execute(double value, auto& ctx) {
        if (seen++ == 0) throw std::runtime_error("</li><img src=x onerror=\"alert(1)\"> &amp; \xff");
        ctx.emit(sleet::to<"<b>stream</b>">, value);
    }
};

struct Sink {
    void execute(double /*value*/, auto& /*ctx*/) {}
};

using Hostile = sleet::topology<
    sleet::spout<"constructor", Clock>,
    sleet::bolt<"<script>alert(1)</script>", Thrower, sleet::skip_errors, sleet::from<"constructor", sleet::shuffle>>,
    sleet::bolt<"a=\"b\" & 'c'=1", Sink, sleet::tasks<4>,
                sleet::from<"<script>alert(1)</script>", sleet::shuffle, "<b>stream</b>">>>;

} // namespace

int main(int argc, char** argv) {
    if (argc > 1 && std::string_view{argv[1]} == "hostile") return sleet::main<Hostile>(argc - 1, argv + 1);
    return sleet::main<Shop>(argc, argv, sleet::config{}.workers(2).max_spout_pending(64));
}
