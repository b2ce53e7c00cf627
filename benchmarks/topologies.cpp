// The headline workloads, a tuple at a time. Add others elsewhere: in a large file GCC stops inlining.

#include "contestants.hpp"
#include "pacing.hpp"
#include "parts.hpp"
#include "workloads.hpp"

#include <sleet/metrics.hpp>

namespace bench::with_sleet {
namespace {

struct Stamps {
    pacer pace;
    std::int64_t operator()(std::size_t /*index*/) { return pace.next(); }
};

struct Forward {
    using output = std::int64_t;
    static void execute(std::int64_t sent, auto& ctx) { ctx.emit(sent); }
};

struct Stopwatch {
    paced_run seen;
    void execute(std::int64_t sent, auto& /*ctx*/) { seen.nanoseconds.push_back(stamp() - sent); }
};

template <class Spout, template <class> class Wrap = std::type_identity_t>
std::uint64_t count_words(std::size_t count, layout threads) {
    using WordCount = sleet::topology<sleet::spout<"source", Spout>,
                                      sleet::bolt<"split", Split, sleet::from<"source", sleet::shuffle>>,
                                      sleet::bolt<"count", Count, sleet::from<"split", sleet::fields<&Word::text>>>,
                                      sleet::bolt<"sink", SumTallies, sleet::from<"count", sleet::shuffle>>>;
    return checksum_of<Wrap<WordCount>>(count, sleet::config{}
                                                   .executors("source", threads.spouts)
                                                   .executors("split", threads.splits)
                                                   .executors("count", threads.counts));
}

} // namespace

std::uint64_t hop(std::size_t count, hop_layout threads) {
    return checksum_of<Hop<Source<Numbers>, Sum>>(count, sleet::config{}
                                                             .executors("source", threads.spouts)
                                                             .executors("sink", threads.sinks)
                                                             .tasks("sink", threads.sink_tasks));
}

std::uint64_t pipeline(std::size_t count) {
    return checksum_of<Pipeline<Source<Pairs>, Scramble, SumPairs, sleet::shuffle>>(count);
}

std::uint64_t chained(std::size_t count) {
    return checksum_of<Pipeline<Source<Pairs>, Scramble, SumPairs, sleet::chained>>(count);
}

std::uint64_t word_count(std::size_t count, layout threads) { return count_words<Source<Sentences>>(count, threads); }

std::uint64_t metered_word_count(std::size_t count, layout threads) {
    return count_words<Source<Sentences>, sleet::metered>(count, threads);
}

std::uint64_t tracked_word_count(std::size_t count, layout threads) {
    return count_words<TrackedSource<Sentences>>(count, threads);
}

std::uint64_t keyed(std::size_t count, std::size_t tasks, KeyedPairs input) {
    using Keyed = sleet::topology<
        sleet::spout<"source", Source<KeyedPairs>>,
        sleet::bolt<"sum", SumByKey, sleet::executors<2>, sleet::from<"source", sleet::fields<&Pair::key>>>>;
    const auto job = sleet::run<Keyed>(sleet::config{}.tasks("sum", tasks), sleet::with<"source">(count, input));
    std::uint64_t checksum = 0;
    for (const SumByKey& task : job.instances<"sum">()) checksum += task.checksum();
    return checksum;
}

paced_run paced(std::size_t count) {
    using Paced = sleet::topology<sleet::spout<"source", Source<Stamps>>,
                                  sleet::bolt<"map", Forward, sleet::from<"source", sleet::shuffle>>,
                                  sleet::bolt<"sink", Stopwatch, sleet::from<"map", sleet::shuffle>>>;
    const auto job = sleet::run<Paced>(sleet::with<"source">(count));
    return job.instances<"sink">()[0].seen;
}

} // namespace bench::with_sleet
