#pragma once

#include <sleet/job.hpp>
#include <sleet/testing/simulated_crew.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace sleet::testing {

/// A whole topology on the calling thread, under a virtual clock that skips ahead whenever every task waits. It runs
/// only inside its members, and its destructor aborts it. Those that run it throw `task_error` or `deadlock_error`.
template <class Topology>
class simulation {
public:
    template <detail::with_result... Arguments>
    explicit simulation(const scenario& story, const config& given, const Arguments&... arguments)
        : crew_(detail::launch<Topology, detail::simulated_crew>({story}, given, arguments...)) {}

    template <detail::with_result... Arguments>
    explicit simulation(const scenario& story, const Arguments&... arguments)
        : simulation(story, config{}, arguments...) {}

    /// Runs the job to its end.
    void run() {
        run_until([] { return false; });
    }

    /// Runs until `done()`, which is asked between steps, or to the end.
    template <class Done>
    void run_until(Done done) {
        crew_->run(detail::never, done);
    }

    /// Lets virtual time pass, unless the job ends first.
    template <class Rep, class Period>
    void run_for(std::chrono::duration<Rep, Period> span) {
        crew_->run(crew_->time() + detail::bounded(span), [] { return false; });
    }

    [[nodiscard]] bool has_ended() const { return crew_->has_ended(); }
    [[nodiscard]] std::chrono::nanoseconds elapsed() const { return crew_->time() - detail::simulated_crew::epoch; }

    /// A line for each step and each injected event. The same scenario gives the same trace.
    [[nodiscard]] std::string trace() const { return crew_->trace(); }

    // These are as a job's.

    void stop() { crew_->job.stop(); }
    void abort() { crew_->job.abort(); }
    void rebalance(const config& changes) { crew_->rebalance(changes); }
    void deactivate() { crew_->set_active(false); }
    void activate() { crew_->set_active(true); }
    [[nodiscard]] auto metrics() const { return Topology::graph::read(*crew_); }
    [[nodiscard]] sleet::plan plan() const { return crew_->layout(); }
    [[nodiscard]] std::uint64_t error_count(std::string_view component) const { return crew_->error_count(component); }

    template <name Component>
    [[nodiscard]] auto instances() const& {
        return detail::instances_of<Topology, Component, true>(*crew_);
    }

    template <name Component>
    void instances() const&& = delete; // They would outlive a temporary simulation.

private:
    std::unique_ptr<detail::simulated_crew> crew_;
};

} // namespace sleet::testing
