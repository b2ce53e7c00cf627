// Orders go to a store that is often busy. Those that fail are sent again, and one that can never be stored gives up.
//
//     orders -+-- default --> check --> store
//             +-- gave_up --> report

#include <sleet/operators/replaying.hpp>
#include <sleet/sleet.hpp>

#include <exception>
#include <iostream>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

struct Orders { // It knows nothing of acks.
    using output = int;
    int count;

    sleet::task<> run(auto& ctx) {
        for (int order = 0; order < count && co_await ctx.ready(); ++order) ctx.emit(order);
    }
};

struct Check {
    using output = int;
    std::set<int> tried;

    void execute(int order, auto& ctx) {
        if (order == 7) throw std::runtime_error("order 7 has no address");
        if (order % 3 == 0 && tried.insert(order).second) ctx.fail(); // Busy: try again later.
        else ctx.emit(order);
    }
};

struct Store {
    std::vector<int> batch;
    std::vector<sleet::held> handles;
    std::set<int> stored; // A set, since a replay may bring an order twice.

    void execute(int order, auto& ctx) {
        batch.push_back(order);
        handles.push_back(ctx.hold());
        if (batch.size() == 4 || ctx.flushed()) flush(ctx);
    }

    void flush(auto&) {
        for (const int order : std::exchange(batch, {})) stored.insert(order);
        for (sleet::held& handle : std::exchange(handles, {})) handle.ack();
    }

    void unblock(auto& ctx) { flush(ctx); }
};

struct Report {
    void execute(int order, auto&) { std::cout << "gave up on order " << order << '\n'; }
};

using Shop =
    sleet::topology<sleet::spout<"orders", sleet::replaying<Orders, 2, 10>>, // Two retries, after 10 and 20 ms.
                    sleet::bolt<"check", Check, sleet::skip_errors, sleet::from<"orders", sleet::shuffle>>,
                    sleet::bolt<"store", Store, sleet::from<"check", sleet::global>>,
                    sleet::bolt<"report", Report, sleet::from<"orders", sleet::global, "gave_up">>>;

int main() try {
    const auto job = sleet::run<Shop>(sleet::config{}.max_spout_pending(100), sleet::with<"orders">(10));
    std::cout << "stored " << job.instances<"store">()[0].stored.size() << " orders\n";
} catch (const std::exception& error) {
    std::cerr << "replay: " << error.what() << '\n';
    return 1;
}
