#pragma once

#include <sleet/component/chain.hpp>
#include <sleet/component/instances.hpp>
#include <sleet/component/with.hpp>
#include <sleet/graph/topology.hpp>
#include <sleet/plan/config.hpp>
#include <sleet/plan/layers.hpp>
#include <sleet/plan/plan.hpp>
#include <sleet/runtime/engine.hpp>
#include <sleet/support/log.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

namespace sleet {
namespace detail {

template <class Topology>
constexpr config layers_for(const config& given) {
    if constexpr (Topology::well_wired) {
        return gather_layers(typename Topology::graph::declarations{}, Topology::graph::shape, given);
    } else {
        return {};
    }
}

/// Makes a `Crew` for the topology, and starts it.
template <class Topology, class Crew, class... Arguments>
std::unique_ptr<Crew> launch(const typename Crew::options& how, const config& given, const Arguments&... arguments) {
    if constexpr (Topology::well_wired) {
        using graph = typename Topology::graph;
        const auto recipes = make_recipes<graph>(std::make_index_sequence<graph::components.size()>{}, arguments...);
        std::unique_ptr<Crew> made{new Crew(blueprint_of<graph>::value, layers_for<Topology>(given), how)};
        if constexpr (graph::is_metered) graph::attach(made->parts());
        made->start(recipes);
        return made;
    } else {
        return nullptr;
    }
}

} // namespace detail

/// Which task would run on which executor in which worker. Usable in constant expressions.
template <class Topology>
[[nodiscard]] constexpr plan plan_for(const config& given = {}) {
    return plan{Topology::graph::shape, detail::layers_for<Topology>(given)};
}

/// What a rebalance did.
struct rebalanced {
    /// A component that got fewer executors than were asked for, because it has no more tasks.
    struct clamp {
        std::string_view component;
        std::size_t asked;
        std::size_t given;
    };

    sleet::plan plan;
    std::vector<clamp> clamped;
};

/// A started topology. Any thread may call its members, except that a task may not call those that block. Its
/// destructor stops it and joins its threads, and logs an error that `wait` never reported.
template <class Topology>
class job {
public:
    explicit job(std::unique_ptr<detail::engine> engine) : engine_(std::move(engine)) {}

    /// Blocks until the job has ended. Throws `task_error` if a component threw.
    void wait() const { engine().wait(); }

    /// Asks the spouts to end. What was emitted is processed, and every component is closed.
    void stop() const { engine().job.stop(); }

    /// Asks every task to end at once. Tuples in flight are destroyed, and nothing more is flushed or closed.
    void abort() const { engine().job.abort(); }

    /// Changes the number of workers and of executors, and blocks until each task that moves has left the call that
    /// it is in. Anything else in `changes` is a `config_error`, and then nothing changes.
    rebalanced rebalance(const config& changes) const { // NOLINT(modernize-use-nodiscard)
        rebalanced result{engine().rebalance(changes), {}};
        for (const component_plan& part : result.plan.components()) {
            const std::size_t asked = settings{changes, part.name}.get(detail::keys::executors, part.executors);
            if (asked <= part.executors) continue;
            result.clamped.push_back({part.name, asked, part.executors});
            detail::log(log_level::warning,
                        detail::join({"`", part.name, "` gets ", detail::decimal{part.executors}, " executors, not ",
                                      detail::decimal{asked}, ": it has no more tasks"}));
        }
        return result;
    }

    /// Holds every spout at its next `ready`, and blocks until none is between two of those. Bolts go on, and so do
    /// ticks, acks and `stop`.
    void deactivate() const { engine().set_active(false); }

    void activate() const { engine().set_active(true); }

    /// The plan in force.
    [[nodiscard]] sleet::plan plan() const { return engine().layout(); }

    /// How many exceptions the component's tasks have thrown so far.
    [[nodiscard]] std::uint64_t error_count(std::string_view component) const {
        return engine().error_count(component);
    }

    /// A component's objects, in task order. Throws `std::logic_error` until the job has ended.
    template <name Component>
    [[nodiscard]] auto instances() & {
        return detail::instances_of<Topology, Component, false>(engine());
    }

    template <name Component>
    [[nodiscard]] auto instances() const& {
        return detail::instances_of<Topology, Component, true>(engine());
    }

    template <name Component>
    auto instances() const&& { // NOLINT(modernize-use-nodiscard)
        SLEET_REFUSE("the instances of [component] would outlive this temporary job; store the job in a variable first",
                     Component);
        return instances<Component>();
    }

    void metrics() const {
        static_assert(
            sizeof(Topology) == 0,
            "sleet: this job keeps no metrics; include <sleet/metrics.hpp>, and start sleet::metered<Topology>");
    }

protected:
    [[nodiscard]] detail::engine& engine() const {
        if (!engine_) throw std::logic_error("the job was moved from");
        return *engine_;
    }

private:
    std::unique_ptr<detail::engine> engine_;
};

/// Builds the components on the calling thread, and starts the executors.
template <class Topology, detail::with_result... Arguments>
[[nodiscard("a job stops when it is destroyed; keep it, or call sleet::run")]] job<Topology>
start(const config& given, const Arguments&... arguments) {
    return job<Topology>{detail::launch<Topology, detail::engine>({}, given, arguments...)};
}

template <class Topology, detail::with_result... Arguments>
[[nodiscard("a job stops when it is destroyed; keep it, or call sleet::run")]] job<Topology>
start(const Arguments&... arguments) {
    return start<Topology>(config{}, arguments...);
}

template <class Topology, class... Others>
job<Topology> start(const Others&... /*others*/) {
    static_assert(sizeof...(Others) == 0, "sleet: a job takes an optional config, and then each component's arguments "
                                          "wrapped in sleet::with<\"name\">(...)");
    return job<Topology>{nullptr};
}

/// Starts the topology, waits for it, and returns the finished job.
template <class Topology, class... Arguments>
job<Topology> run(const Arguments&... arguments) {
    job<Topology> finished = start<Topology>(arguments...);
    finished.wait();
    return finished;
}

} // namespace sleet
