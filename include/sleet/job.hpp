#pragma once

#include <sleet/component/instances.hpp>
#include <sleet/component/chain.hpp>
#include <sleet/component/with.hpp>
#include <sleet/graph/topology.hpp>
#include <sleet/plan/config.hpp>
#include <sleet/plan/layers.hpp>
#include <sleet/plan/plan.hpp>
#include <sleet/runtime/engine.hpp>

#include <memory>
#include <stdexcept>
#include <utility>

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

} // namespace detail

/// Which task would run on which executor in which worker. Usable in constant expressions.
template <class Topology>
[[nodiscard]] constexpr plan plan_for(const config& given = {}) {
    return plan{Topology::graph::shape, detail::layers_for<Topology>(given)};
}

/// A started topology. Any thread may call its members. Its destructor stops it and joins its threads, and logs an
/// error that `wait` never reported.
template <class Topology>
class job {
    using graph = typename Topology::graph;

public:
    explicit job(std::unique_ptr<detail::engine> engine) : engine_(std::move(engine)) {}

    /// Blocks until the job has ended. Throws `task_error` if a component threw.
    void wait() const { engine().wait(); }

    /// Asks the spouts to end. What was emitted is processed, and every component is closed.
    void stop() const { engine().stop(); }

    /// Asks every task to end at once. Tuples in flight are destroyed, and nothing more is flushed or closed.
    void abort() const { engine().abort(); }

    [[nodiscard]] sleet::plan plan() const { return engine().layout(); }

    /// A component's objects, in task order. Throws `std::logic_error` until the job has ended.
    template <name Component>
    [[nodiscard]] auto instances() & {
        return view<Component, false>();
    }

    template <name Component>
    [[nodiscard]] auto instances() const& {
        return view<Component, true>();
    }

    template <name Component>
    void instances() const&& = delete; // The view would outlive a temporary job: give the job a name first.

private:
    [[nodiscard]] detail::engine& engine() const {
        if (!engine_) throw std::logic_error("the job was moved from");
        return *engine_;
    }

    template <name Component, bool IsConst>
    [[nodiscard]] auto view() const {
        constexpr std::size_t index = graph::shape.find(Component.view());
        if constexpr (index == detail::missing) {
            SLEET_REFUSE("instances<...> names the unknown component [component]; correct the name", Component);
        } else {
            using type = typename graph::template component<index>;
            return instances_view<std::conditional_t<IsConst, const type, type>>{engine().instances(index)};
        }
    }

    std::unique_ptr<detail::engine> engine_;
};

/// Builds the components on the calling thread, and starts the executors.
template <class Topology, detail::with_result... Arguments>
[[nodiscard("a job stops when it is destroyed; keep it, or call sleet::run")]] job<Topology>
start(const config& given, const Arguments&... arguments) {
    if constexpr (Topology::well_wired) {
        using graph = typename Topology::graph;
        const auto recipes =
            detail::make_recipes<graph>(std::make_index_sequence<graph::components.size()>{}, arguments...);
        auto engine = std::unique_ptr<detail::engine>{new detail::engine(detail::blueprint_of<graph>::value, detail::layers_for<Topology>(given))};
        engine->start(recipes);
        return job<Topology>{std::move(engine)};
    } else {
        return job<Topology>{nullptr};
    }
}

template <class Topology, detail::with_result... Arguments>
[[nodiscard("a job stops when it is destroyed; keep it, or call sleet::run")]] job<Topology>
start(const Arguments&... arguments) {
    return start<Topology>(config{}, arguments...);
}

/// Starts the topology, waits for it, and returns the finished job.
template <class Topology, class... Arguments>
job<Topology> run(const Arguments&... arguments) {
    job<Topology> finished = start<Topology>(arguments...);
    finished.wait();
    return finished;
}

} // namespace sleet
