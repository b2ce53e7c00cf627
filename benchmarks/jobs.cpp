// The two standard jobs, laid out for two cores.

#include "contestants.hpp"
#include "job_workloads.hpp"
#include "parts.hpp"

#include <sleet/operators/event_time.hpp>
#include <sleet/operators/functions.hpp>
#include <sleet/operators/keyed.hpp>
#include <sleet/operators/window.hpp>

namespace bench::with_sleet {
namespace {

using sleet::bolt;
using sleet::executors;
using sleet::fields;
using sleet::from;

using Windows = sleet::window<sleet::tumbling<campaign_window>, sleet::count, sleet::by_key<&CampaignView::campaign>,
                              sleet::by_time<&CampaignView::time>>;

struct SumWindows {
    std::uint64_t checksum = 0;
    void execute(const Windows::result& views, auto& /*ctx*/) {
        checksum += digest(views.key, views.start.count(), views.value);
    }
};

using Yahoo = sleet::topology<sleet::spout<"source", Source<AdEvents>, executors<2>>,
                              bolt<"views", sleet::filter<is_view>, from<"source", sleet::chained>>,
                              bolt<"project", sleet::map<project>, from<"views", sleet::chained>>,
                              bolt<"campaigns", Campaigns, from<"project", sleet::chained>>,
                              bolt<"timed", sleet::event_time<&CampaignView::time>, from<"campaigns", sleet::chained>>,
                              bolt<"windows", Windows, from<"timed", fields<&CampaignView::campaign>>>,
                              bolt<"sink", SumWindows, from<"windows", sleet::chained>>>;

using Spikes = sleet::topology<sleet::spout<"source", Source<Readings>>,
                               bolt<"detect", sleet::keyed<Detector, sleet::by_key<&Reading::device>>, executors<2>,
                                    from<"source", fields<&Reading::device>>>,
                               bolt<"sink", SumSpikes, from<"detect", sleet::chained>>>;

} // namespace

std::uint64_t yahoo(std::size_t count) {
    return checksum_in(sleet::run<Yahoo>(sleet::with<"source">(count, AdEvents{count})));
}

std::uint64_t spikes(std::size_t count) { return checksum_of<Spikes>(count); }

} // namespace bench::with_sleet
