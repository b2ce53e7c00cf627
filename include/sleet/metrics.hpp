// The core, with metrics.
#pragma once

#include <sleet/grouping/names.hpp>
#include <sleet/metrics/instruments.hpp>
#include <sleet/metrics/reading.hpp>
#include <sleet/sleet.hpp>

namespace sleet {
namespace detail {

class controls;

template <class Graph>
struct metered_graph : Graph {
    static constexpr bool is_metered = true;
    using meter = stage_meter;

    static void attach(assembly& parts) { attach_meters(parts); }
    static metrics read(crew& job) { return read_metrics(job, grouping_names<Graph>()); }
};

} // namespace detail

/// The same topology, but its jobs keep metrics.
template <class Topology>
struct metered : Topology {
    using graph = detail::metered_graph<typename Topology::graph>;
};

template <class Topology>
class job<metered<Topology>> : public job<Topology> {
public:
    using job<Topology>::job;

    /// From any thread, also after the end.
    [[nodiscard]] sleet::metrics metrics() const { return metered<Topology>::graph::read(this->engine()); }

private:
    friend detail::controls;
};

} // namespace sleet
