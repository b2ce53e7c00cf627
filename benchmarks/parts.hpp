// What the topologies have in common. Their spout is "source", and their last bolt "sink".
#pragma once

#include <sleet/sleet.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace bench::with_sleet {

/// Its tasks share out `make(0)` to `make(count - 1)`.
template <class Make>
struct Source {
    using output = decltype(Make{}(0));
    std::size_t count;
    Make make{};
    std::size_t last = 0; ///< As a local, Clang 19 would divide again after each `co_await`, to keep the frame small.

    sleet::task<> run(auto& ctx) {
        last = count * (ctx.task_index() + 1) / ctx.task_count();
        for (std::size_t i = count * ctx.task_index() / ctx.task_count(); i < last && co_await ctx.ready(); ++i) {
            ctx.emit(make(i));
        }
    }
};

/// Each tuple is a root, and the job ends only when all are acked.
template <class Make>
struct TrackedSource {
    using output = decltype(Make{}(0));
    using message_id = std::size_t;
    std::size_t count;
    Make make{};

    sleet::task<> run(auto& ctx) {
        for (std::size_t i = ctx.task_index(); i < count && co_await ctx.ready(); i += ctx.task_count())
            ctx.emit_tracked(i, make(i));
    }
    static void fail(std::size_t /*id*/, auto& /*ctx*/) { throw std::runtime_error("a tuple failed"); }
};

template <class Spout, class Sink, class Grouping = sleet::shuffle>
using Hop = sleet::topology<sleet::spout<"source", Spout>, sleet::bolt<"sink", Sink, sleet::from<"source", Grouping>>>;

template <class Spout, class Map, class Sink, class Grouping>
using Pipeline = sleet::topology<
    sleet::spout<"source", Spout>, sleet::bolt<"a", Map, sleet::from<"source", Grouping>>,
    sleet::bolt<"b", Map, sleet::from<"a", Grouping>>, sleet::bolt<"c", Map, sleet::from<"b", Grouping>>,
    sleet::bolt<"d", Map, sleet::from<"c", Grouping>>, sleet::bolt<"sink", Sink, sleet::from<"d", Grouping>>>;

/// Of all the tasks of a job that has ended.
template <sleet::name Sink = "sink">
std::uint64_t checksum_in(const auto& job) {
    std::uint64_t checksum = 0;
    for (const auto& task : job.template instances<Sink>()) checksum += task.checksum;
    return checksum;
}

template <class Topology>
std::uint64_t checksum_of(std::size_t count, const sleet::config& settings = {}) {
    return checksum_in(sleet::run<Topology>(settings, sleet::with<"source">(count)));
}

} // namespace bench::with_sleet
