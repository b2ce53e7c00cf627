// monitor   Finds its job's bottleneck from the metrics, gives that more executors, and serves the page meanwhile.

#include <sleet/operators/from_range.hpp>
#include <sleet/ui.hpp>

#include <chrono>
#include <exception>
#include <iostream>
#include <ranges>
#include <thread>

using namespace std::chrono_literals;

struct Store {
    sleet::counter odd;

    void open(auto& ctx) { odd = {ctx, "odd"}; }

    void execute(long number, auto&) const {
        if (number % 2 == 1) odd.add();
        std::this_thread::sleep_for(1ms);
    }
};

using Storing = sleet::topology<sleet::spout<"numbers", sleet::from_range<std::ranges::iota_view<long>>>,
                                sleet::bolt<"store", Store, sleet::tasks<8>, sleet::from<"numbers", sleet::shuffle>>>;

int main() try {
    const auto job = sleet::start<sleet::metered<Storing>>();
    const sleet::ui page{job, {.name = "storing", .port = 0}};
    std::cerr << page.url() << '\n';

    for (int round = 0; round < 2; ++round) {
        const sleet::metrics before = job.metrics();
        std::this_thread::sleep_for(500ms);
        const sleet::metrics lately = job.metrics().since(before);
        std::cout << lately.per_second(lately["store"].executed) << " a second, limited by " << lately.bottleneck()
                  << '\n';

        const auto result = job.rebalance(sleet::config{}.workers(2).executors("store", 8));
        std::cout << result.plan;
    }
} catch (const std::exception& error) {
    std::cerr << "monitor: " << error.what() << '\n';
    return 1;
}
