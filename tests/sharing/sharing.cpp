// A cache line that every executor writes would bound a job on many cores, however few this machine has.

#include "support/support.hpp"
#include "writers.hpp"

#include <sleet/metrics.hpp>

using namespace support;

namespace {

struct Roots {
    using output = int;
    using message_id = int;

    static sleet::task<> run(auto& ctx) {
        for (int id = 0; co_await ctx.ready(); ++id) ctx.emit_tracked(id, id);
    }
};

constexpr int each = 4;

/// Watches a running job for a while, and returns how many lines all its executors wrote.
template <class Source>
std::size_t lines_written_by_all() {
    using Wide = topology<spout<"source", Source, executors<each>>,
                          bolt<"relay", Relay, executors<each>, from<"source", shuffle>>,
                          bolt<"sink", Tally, executors<each>, from<"relay", sleet::fields<>>>>;
    const auto job = sleet::start<sleet::metered<Wide>>();
    const auto executed = [&] { return job.metrics()["sink"].executed; };
    while (executed() < 10'000) std::this_thread::sleep_for(10ms);
    writers::watch(true);
    const std::uint64_t first = executed();
    while (executed() < first + 300'000) std::this_thread::sleep_for(100ms);
    writers::watch(false);
    job.abort();
    job.wait();

    CHECK(writers::lines_written_by(each + 1) > 0); // It sees senders ring a receiver.
    return writers::lines_written_by(3 * each);
}

} // namespace

TEST_CASE("no cache line is written by all executors") { CHECK(lines_written_by_all<Numbers>() == 0); }

TEST_CASE("with acking, only the two lines that wake the acker are") { CHECK(lines_written_by_all<Roots>() <= 2); }
