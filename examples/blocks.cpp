// The code of docs/blocks.md: a million samples are scaled in place, a block at a time, and summed.

#include <sleet/sleet.hpp>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <iostream>
#include <numeric>
#include <span>
#include <vector>

struct Samples {
    using output = int;
    std::span<const int> rest;

    sleet::task<> run(auto& ctx) {
        while (!rest.empty() && co_await ctx.ready()) {
            const std::size_t count = std::min<std::size_t>(rest.size(), 4096);
            ctx.emit_range(rest.first(count));
            rest = rest.subspan(count);
        }
    }
};

struct Amplify {
    using output = int;

    void execute(std::span<int> block, auto& ctx) {
        for (int& sample : block) sample *= 3;
        ctx.hand_on(block);
    }
};

struct Total {
    std::int64_t sum = 0;

    void execute(std::span<const int> block, auto&) { sum = std::accumulate(block.begin(), block.end(), sum); }
};

using Amplifier = sleet::topology<sleet::spout<"samples", Samples>,
                                  sleet::bolt<"amplify", Amplify, sleet::from<"samples", sleet::shuffle>>,
                                  sleet::bolt<"total", Total, sleet::from<"amplify", sleet::shuffle>>>;

int main() try {
    std::vector<int> samples(1'000'000);
    std::iota(samples.begin(), samples.end(), 0);
    const auto job = sleet::run<Amplifier>(sleet::with<"samples">(std::span<const int>{samples}));
    std::cout << job.instances<"total">()[0].sum << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
