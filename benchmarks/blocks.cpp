// Hop and the pipeline, a block at a time.

#include "contestants.hpp"
#include "parts.hpp"
#include "workloads.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace bench::with_sleet {
namespace {

template <class Make>
struct RangeSource {
    using output = decltype(Make{}(0));
    static constexpr std::size_t step = 4096;
    std::size_t count;

    sleet::task<> run(auto& ctx) {
        for (std::size_t i = step * ctx.task_index(); i < count && co_await ctx.ready(); i += step * ctx.task_count())
            ctx.emit_range(std::views::iota(i, std::min(i + step, count)) | std::views::transform(Make{}));
    }
};

struct ScrambleBlocks {
    using output = Pair;
    static void execute(std::span<Pair> block, auto& ctx) {
        Scramble::apply_to(block);
        ctx.hand_on(block);
    }
};

template <class Sink, class Tuple>
struct SumBlocks {
    std::uint64_t checksum = 0;
    void execute(std::span<const Tuple> block, auto& /*ctx*/) { checksum += checksum_of_block<Sink>(block); }
};

template <class Grouping>
using Blocks = Pipeline<RangeSource<Pairs>, ScrambleBlocks, SumBlocks<SumPairs, Pair>, Grouping>;

} // namespace

std::uint64_t block_hop(std::size_t count) {
    return checksum_of<Hop<RangeSource<Numbers>, SumBlocks<Sum, std::uint64_t>>>(count);
}

std::uint64_t block_pipeline(std::size_t count) { return checksum_of<Blocks<sleet::shuffle>>(count); }

/// A chain on each core.
std::uint64_t block_chained(std::size_t count) {
    return checksum_of<Blocks<sleet::chained>>(count, sleet::config{}.executors("source", 2));
}

} // namespace bench::with_sleet
