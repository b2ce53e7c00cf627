// Each function processes `count` inputs and returns the workload's checksum.
#pragma once

#include "pacing.hpp"
#include "workloads.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace bench {

/// Threads for the word count's spout, split and count. The sink has one.
struct layout {
    std::size_t spouts;
    std::size_t splits;
    std::size_t counts;
};

struct hop_layout {
    std::size_t spouts = 1;
    std::size_t sinks = 1;
    std::size_t sink_tasks = sinks;
};

/// What a paced run saw.
struct paced_run {
    std::vector<std::int64_t> nanoseconds; ///< Until the sink, for each tuple that was timed.
    std::uint64_t checksum = 0;
};

namespace reference {
std::uint64_t hop_loop(std::size_t count);
std::uint64_t hop_ring(std::size_t count);
std::uint64_t pipeline_loop(std::size_t count);
std::uint64_t word_count_loop(std::size_t count);
std::uint64_t keyed_loop(std::size_t count, KeyedPairs source = {});
std::uint64_t yahoo_loop(std::size_t count);
std::uint64_t spikes_loop(std::size_t count);
paced_run paced_condition_variables(std::size_t count);
} // namespace reference

namespace with_sleet {
std::uint64_t hop(std::size_t count, hop_layout threads = {});
std::uint64_t pipeline(std::size_t count);
std::uint64_t chained(std::size_t count);
std::uint64_t word_count(std::size_t count, layout threads);
std::uint64_t metered_word_count(std::size_t count, layout threads);
std::uint64_t tracked_word_count(std::size_t count, layout threads);
std::uint64_t keyed(std::size_t count, std::size_t tasks, KeyedPairs input = {});
paced_run paced(std::size_t count);

std::uint64_t combined_word_count(std::size_t count);
std::uint64_t combined_keyed(std::size_t count, KeyedPairs input = {});

std::uint64_t block_hop(std::size_t count);
std::uint64_t block_pipeline(std::size_t count);
std::uint64_t block_chained(std::size_t count);

std::uint64_t yahoo(std::size_t count);
std::uint64_t spikes(std::size_t count);

paced_run scheduled_pipeline(const schedule& plan);
paced_run scheduled_hop(const schedule& plan, std::chrono::nanoseconds spin);

/// One feature, which carries the numbers below `count` to sinks that add them up `copies` times.
struct feature {
    const char* name;
    std::uint64_t (*run)(std::size_t count);
    std::uint64_t copies = 1;
    std::uint64_t (*loop)(std::size_t count) = nullptr;
};
std::span<const feature> features();

/// The total length of the files' lines.
std::uint64_t line_lengths(const std::vector<std::string>& paths);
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

/// oneTBB's flow graph: a message for each tuple, or for each `batch_size` inputs.
namespace with_tbb {
std::uint64_t hop(std::size_t count);
std::uint64_t pipeline(std::size_t count);
std::uint64_t batched_pipeline(std::size_t count, std::size_t batch_size, std::size_t buffers);
std::uint64_t word_count(std::size_t count, layout threads, std::size_t batch_size);
std::uint64_t keyed(std::size_t count, std::size_t tasks, std::size_t batch_size);
} // namespace with_tbb

} // namespace bench
