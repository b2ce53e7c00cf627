// Each function processes `count` inputs and returns the workload's checksum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace bench {

/// Threads for the word count's spout, split and count. The sink has one.
struct layout {
    std::size_t spouts;
    std::size_t splits;
    std::size_t counts;
};

/// What a paced run saw.
struct paced_run {
    std::vector<std::int64_t> nanoseconds; ///< From the spout to the sink, for each tuple.
};

namespace reference {
std::uint64_t hop_loop(std::size_t count);
std::uint64_t hop_ring(std::size_t count);
std::uint64_t pipeline_loop(std::size_t count);
std::uint64_t word_count_loop(std::size_t count);
std::uint64_t keyed_loop(std::size_t count);
paced_run paced_condition_variables(std::size_t count);
} // namespace reference

namespace with_sleet {
std::uint64_t hop(std::size_t count);
std::uint64_t pipeline(std::size_t count);
std::uint64_t chained(std::size_t count);
std::uint64_t word_count(std::size_t count, layout threads);
std::uint64_t metered_word_count(std::size_t count, layout threads);
std::uint64_t tracked_word_count(std::size_t count, layout threads);
std::uint64_t keyed(std::size_t count, std::size_t tasks);
paced_run paced(std::size_t count);
} // namespace with_sleet

/// What sleet costs when it is not moving tuples. Each gives samples in milliseconds.
namespace overhead {
/// Of 16 busy tasks.
struct rebalances {
    std::vector<double> calls;
    std::vector<double> gaps; ///< For each task that moved, between two of its tuples.
};
rebalances rebalance(std::size_t rounds);
std::vector<double> tiny_job(std::size_t rounds);
std::vector<double> idle_cpu_per_second();
std::vector<double> simulated_hour(std::size_t rounds);
} // namespace overhead

/// oneTBB's flow graph: a message for each tuple, or for each vector of them if `batched`.
namespace with_tbb {
std::uint64_t hop(std::size_t count);
std::uint64_t pipeline(std::size_t count);
std::uint64_t word_count(std::size_t count, layout threads, bool batched);
std::uint64_t keyed(std::size_t count, std::size_t tasks, bool batched);
} // namespace with_tbb

} // namespace bench
