// A job's metrics as plain values.
#pragma once

#include <sleet/metrics/latency.hpp>
#include <sleet/plan/plan.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sleet {

/// Of one task, or summed over several.
struct figures {
    std::uint64_t emitted = 0;     ///< Calls of `emit`.
    std::uint64_t transferred = 0; ///< Tuples delivered by those.
    std::uint64_t executed = 0;
    std::uint64_t acked = 0; ///< A bolt's inputs, or a spout's ids.
    std::uint64_t failed = 0;
    std::uint64_t errors = 0;
    std::uint64_t queued = 0; ///< Tuples that are waiting for it now.

    std::chrono::nanoseconds busy{};      ///< Running, with the bolts that are chained to it.
    std::chrono::nanoseconds awaiting{};  ///< A bolt's sleeps and slow calls.
    std::chrono::nanoseconds crowded{};   ///< Ready, but behind a sibling task.
    std::chrono::nanoseconds held_back{}; ///< By back pressure, deactivation or the pending cap.

    latency execute_latency;
    latency complete_latency; ///< From a spout's emit to its ack.

    std::map<std::string, std::uint64_t> counters;
    std::map<std::string, double> gauges;

    figures& operator+=(const figures& more) {
        with_totals(more, [](auto& own, const auto& other) { own += other; });
        queued += more.queued;
        for (const auto& [name, value] : more.gauges) gauges[name] += value;
        return *this;
    }

    /// Leaves what happened since this was `earlier`.
    figures& operator-=(const figures& earlier) {
        with_totals(earlier, [](auto& own, const auto& other) {
            if constexpr (std::is_same_v<decltype(other), const latency&>) own -= other;
            else own -= std::min(own, other);
        });
        return *this;
    }

private:
    void with_totals(const figures& other, auto combine) {
        for (const auto count : {&figures::emitted, &figures::transferred, &figures::executed, &figures::acked,
                                 &figures::failed, &figures::errors})
            combine(this->*count, other.*count);
        for (const auto time : {&figures::busy, &figures::awaiting, &figures::crowded, &figures::held_back})
            combine(this->*time, other.*time);
        combine(execute_latency, other.execute_latency);
        combine(complete_latency, other.complete_latency);
        for (const auto& [name, value] : other.counters) combine(counters[name], value);
    }
};

struct component_metrics : figures {
    std::string_view name;
    bool is_spout = false;
    std::vector<figures> tasks;
    double capacity = 0; ///< Storm's: the share of the time that its busiest executor spent executing.
    double load = 0;     ///< The share of the time that its busiest task was neither held back nor out of input.
};

struct stream_metrics {
    std::string_view source;
    std::string_view stream;
    std::string_view target;
    std::string grouping;
    std::uint64_t transferred = 0;
};

struct error_report {
    std::chrono::nanoseconds uptime;
    std::string_view component;
    std::size_t task_index;
    std::string message; ///< Up to 1,000 bytes of it.
};

enum class job_status : unsigned char { active, inactive, stopping, ended, aborted, failed };

constexpr std::string_view to_string(job_status status) {
    constexpr std::string_view names[] = {"active", "inactive", "stopping", "ended", "aborted", "failed"};
    return names[static_cast<std::size_t>(status)];
}

struct metrics {
    sleet::plan plan;
    job_status status = job_status::active;
    std::chrono::nanoseconds uptime{};
    std::chrono::nanoseconds span{};             ///< What the figures cover: the uptime, unless they are from `since`.
    std::vector<component_metrics> components{}; ///< In the plan's order.
    std::vector<stream_metrics> streams{};
    std::vector<error_report> errors{}; ///< The latest 50, oldest first.

    const component_metrics& operator[](std::string_view component) const {
        return components[plan.index_of(component)];
    }

    /// What happened after an earlier reading of the same job.
    [[nodiscard]] metrics since(const metrics& earlier) const {
        metrics change = *this;
        change.span = uptime - earlier.uptime;
        for (std::size_t c = 0; c < components.size(); ++c) {
            for (std::size_t i = 0; i < components[c].tasks.size(); ++i)
                change.components[c].tasks[i] -= earlier.components.at(c).tasks.at(i);
        }
        for (std::size_t s = 0; s < streams.size(); ++s)
            change.streams[s].transferred -= earlier.streams.at(s).transferred;
        change.summarize();
        return change;
    }

    [[nodiscard]] double per_second(std::uint64_t count) const {
        return span.count() > 0 ? static_cast<double>(count) / std::chrono::duration<double>{span}.count() : 0;
    }

    /// The share of `span` that a time is.
    [[nodiscard]] double share(std::chrono::duration<double> time) const { return span.count() > 0 ? time / span : 0; }

    /// The component that limits the job, or nothing if each spends most of its time waiting for others.
    [[nodiscard]] std::string_view bottleneck() const {
        std::size_t host = 0;
        for (std::size_t c = 0; c < components.size(); ++c) {
            if (components[c].load > components[host].load) host = c;
        }
        if (components[host].load < 0.5) return {};
        const component_metrics* slowest = &components[host];
        for (std::size_t c = 0; c < components.size(); ++c) {
            if (plan.components()[c].host == host && own_time(components[c]) > own_time(*slowest))
                slowest = &components[c];
        }
        return slowest->name;
    }

    /// Of the tasks that one executor runs: of its component, or of a bolt that is chained to that.
    [[nodiscard]] double capacity(const component_metrics& component, const executor_plan& executor) const {
        std::chrono::nanoseconds busy{};
        std::chrono::nanoseconds awaiting{}; // Siblings wait side by side.
        for (std::size_t i = executor.first_task_index; i < executor.first_task_index + executor.tasks; ++i) {
            busy += component.tasks[i].busy;
            awaiting = std::max(awaiting, component.tasks[i].awaiting);
        }
        return std::min(share(busy + awaiting), 1.0);
    }

    /// Works out each component's figures from its tasks'.
    void summarize() {
        for (std::size_t c = 0; c < components.size(); ++c) {
            component_metrics& whole = components[c];
            const component_plan& host = plan.components()[plan.components()[c].host];
            static_cast<figures&>(whole) = {};
            whole.load = whole.capacity = 0;
            for (const figures& task : whole.tasks) {
                whole += task;
                if (host.name == whole.name)
                    whole.load = std::max(whole.load, share(task.busy + task.awaiting + task.crowded));
            }
            for (std::size_t e = 0; e < host.executors; ++e)
                whole.capacity = std::max(whole.capacity, capacity(whole, plan.executor(host.first_executor + e)));
        }
    }

private:
    [[nodiscard]] std::chrono::nanoseconds own_time(const component_metrics& component) const {
        std::chrono::nanoseconds time = component.busy + component.awaiting;
        for (const stream_metrics& each : streams) {
            if (each.source == component.name && each.grouping == "chained") time -= (*this)[each.target].busy;
        }
        return time;
    }
};

} // namespace sleet
