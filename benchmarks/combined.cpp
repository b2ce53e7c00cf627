// Word count and keyed with sleet's keyed operators. Each core runs a spout, and combines its tuples before they leave.

#include "contestants.hpp"
#include "parts.hpp"
#include "workloads.hpp"

#include <sleet/operators/reduce.hpp>

namespace bench::with_sleet {
namespace {

using sleet::bolt;
using sleet::executors;
using sleet::from;

std::uint64_t checksum_of_totals(const auto& job, auto digest) {
    std::uint64_t checksum = 0;
    for (const auto& task : job.template instances<"sink">()) {
        for (const auto& [key, total] : task.totals) checksum += digest(key, total.result());
    }
    return checksum;
}

} // namespace

std::uint64_t combined_word_count(std::size_t count) {
    using WordCount = sleet::topology<
        sleet::spout<"source", Source<Sentences>, executors<2>>, bolt<"split", Split, from<"source", sleet::chained>>,
        bolt<"sink", sleet::count_by<&Word::text>, executors<2>, from<"split", sleet::fields<&Word::text>>>>;
    const auto running_counts = [](const std::string& word, std::uint64_t n) { return n * (n + 1) / 2 * word.size(); };
    return checksum_of_totals(sleet::run<WordCount>(sleet::with<"source">(count)), running_counts);
}

std::uint64_t combined_keyed(std::size_t count, KeyedPairs input) {
    using Sums = sleet::reduce<sleet::sum<&Pair::value>, sleet::by_key<&Pair::key>>;
    using Keyed = sleet::topology<sleet::spout<"source", Source<KeyedPairs>, executors<2>>,
                                  bolt<"sink", Sums, executors<2>, from<"source", sleet::fields<&Pair::key>>>>;
    return checksum_of_totals(sleet::run<Keyed>(sleet::with<"source">(count, input)), digest_of_sum);
}

} // namespace bench::with_sleet
