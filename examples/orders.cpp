// orders   Looks up a slow price for each of 1,000 orders, stores them in batches, and totals them by shop.
//
//     ids => valid --shuffle--> price --+--global--> batch => store
//                                       +--fields--> takings

#include <sleet/operators.hpp>

#include <chrono>
#include <cstddef>
#include <exception>
#include <iostream>
#include <ranges>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

struct Order {
    std::string shop;
    int cents;
};

Order look_up(int id) {
    std::this_thread::sleep_for(10ms);
    return {id % 2 == 0 ? "north" : "south", id};
}

struct Price {
    using output = Order;

    sleet::task<> run(auto& ctx) {
        return sleet::call_each(ctx, {.in_flight = 100, .timeout = 10s}, [](int id) { return look_up(id); });
    }
};

int main() try {
    std::size_t stored = 0;
    const auto store = [&](const std::vector<Order>& batch) { stored += batch.size(); };

    using Orders = sleet::topology<
        sleet::spout<"ids", sleet::from_range<std::ranges::iota_view<int, int>>>,
        sleet::bolt<"valid", sleet::filter<[](int id) { return id != 0; }>, sleet::from<"ids", sleet::chained>>,
        sleet::bolt<"price", Price, sleet::from<"valid", sleet::shuffle>>,
        sleet::bolt<"batch", sleet::batch<Order, 64, 20ms>, sleet::from<"price", sleet::global>>,
        sleet::bolt<"store", sleet::sink<sleet::given<decltype(store)>>, sleet::from<"batch", sleet::chained>>,
        sleet::bolt<"takings", sleet::reduce<sleet::sum<&Order::cents>, sleet::by_key<&Order::shop>>,
                    sleet::from<"price", sleet::fields<&Order::shop>>>>;

    const auto job = sleet::run<Orders>(sleet::with<"ids">(std::views::iota(0, 1001)), sleet::with<"store">(store));

    const auto& takings = job.instances<"takings">()[0].totals;
    std::cout << stored << " stored; north took " << takings.find("north")->value.result() << '\n';
} catch (const std::exception& error) {
    std::cerr << "orders: " << error.what() << '\n';
    return 1;
}
