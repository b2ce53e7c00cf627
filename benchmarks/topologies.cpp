// The workloads written with sleet, at its default settings.

#include "contestants.hpp"
#include "pacing.hpp"
#include "workloads.hpp"

#include <sleet/metrics.hpp>

namespace bench::with_sleet {
namespace {

/// Its tasks share out `make(0)` to `make(count - 1)`.
template <class Make>
struct Source {
    using output = decltype(Make{}(0));
    std::size_t count;
    Make make{};

    sleet::task<> run(auto& ctx) {
        const std::size_t last = count * (ctx.task_index() + 1) / ctx.task_count();
        for (std::size_t i = count * ctx.task_index() / ctx.task_count(); i < last && co_await ctx.ready(); ++i) {
            ctx.emit(make(i));
        }
    }
};

/// Each sentence is a root, and the job ends only when all are acked.
struct TrackedSource {
    using output = std::string;
    using message_id = std::size_t;
    std::size_t count;
    Sentences make{};

    sleet::task<> run(auto& ctx) {
        for (std::size_t i = ctx.task_index(); i < count && co_await ctx.ready(); i += ctx.task_count())
            ctx.emit_tracked(i, make(i));
    }
    static void fail(std::size_t /*id*/, auto& /*ctx*/) { throw std::runtime_error("a sentence failed"); }
};

struct Numbers {
    std::uint64_t operator()(std::size_t index) const { return index; }
};

struct Pairs {
    Pair operator()(std::size_t index) const { return nth_pair(index); }
};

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

template <class Grouping>
using Pipeline = sleet::topology<
    sleet::spout<"source", Source<Pairs>>, sleet::bolt<"a", Scramble, sleet::from<"source", Grouping>>,
    sleet::bolt<"b", Scramble, sleet::from<"a", Grouping>>, sleet::bolt<"c", Scramble, sleet::from<"b", Grouping>>,
    sleet::bolt<"d", Scramble, sleet::from<"c", Grouping>>, sleet::bolt<"sink", SumPairs, sleet::from<"d", Grouping>>>;

template <class Topology>
std::uint64_t checksum_of(std::size_t count, const sleet::config& settings = {}) {
    const auto job = sleet::run<Topology>(settings, sleet::with<"source">(count));
    return job.template instances<"sink">()[0].checksum;
}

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

std::uint64_t hop(std::size_t count) {
    return checksum_of<sleet::topology<sleet::spout<"source", Source<Numbers>>,
                                       sleet::bolt<"sink", Sum, sleet::from<"source", sleet::shuffle>>>>(count);
}

std::uint64_t pipeline(std::size_t count) { return checksum_of<Pipeline<sleet::shuffle>>(count); }

std::uint64_t chained(std::size_t count) { return checksum_of<Pipeline<sleet::chained>>(count); }

std::uint64_t word_count(std::size_t count, layout threads) { return count_words<Source<Sentences>>(count, threads); }

std::uint64_t metered_word_count(std::size_t count, layout threads) {
    return count_words<Source<Sentences>, sleet::metered>(count, threads);
}

std::uint64_t tracked_word_count(std::size_t count, layout threads) {
    return count_words<TrackedSource>(count, threads);
}

std::uint64_t keyed(std::size_t count, std::size_t tasks) {
    using Keyed = sleet::topology<
        sleet::spout<"source", Source<KeyedPairs>>,
        sleet::bolt<"sum", SumByKey, sleet::executors<2>, sleet::from<"source", sleet::fields<&Pair::key>>>>;
    const auto job = sleet::run<Keyed>(sleet::config{}.tasks("sum", tasks), sleet::with<"source">(count));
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
