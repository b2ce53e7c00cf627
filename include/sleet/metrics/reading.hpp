// Gathers a running job's metrics, from any thread.
#pragma once

#include <sleet/metrics/instruments.hpp>
#include <sleet/metrics/meters.hpp>
#include <sleet/runtime/crew.hpp>

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace sleet::detail {

/// Call this before the job starts.
inline void attach_meters(assembly& parts) {
    meter_board::of(parts).start(parts);
    for (std::size_t c = 0; c < parts.layout().components().size(); ++c) {
        for (task_core* const task : parts.tasks(c))
            task->stages.watcher = &parts.keep<task_meter>(meter_board::of(parts));
    }
}

inline job_status status_of(crew& job) {
    const bool over = job.is_over();
    const bool failed = job.job.has_failed();
    const std::lock_guard lock{job.mutex};
    if (over && job.job.aborting() && !job.drained) return failed ? job_status::failed : job_status::aborted;
    if (over || job.job.stopping()) return over ? job_status::ended : job_status::stopping;
    return job.active ? job_status::active : job_status::inactive;
}

/// Channels count for themselves. The ackers' traffic shows only at the ackers.
inline void read_channels(assembly& parts, metrics& all) {
    for (const wiring::edge& edge : parts.wires().edges()) {
        std::vector<figures>& senders = all.components[edge.source].tasks;
        std::vector<figures>& receivers = all.components[edge.target].tasks;
        const bool is_stream = edge.kind.edge < all.streams.size();
        const auto deliver = [&](std::size_t sender, std::uint64_t count) {
            if (is_stream) all.streams[edge.kind.edge].transferred += count;
            if (is_stream || edge.source == parts.acker()) senders[sender].transferred += count;
        };
        for (std::size_t i = 0; edge.count == 0 && i < std::min(senders.size(), receivers.size()); ++i)
            deliver(i, receivers[i].executed);
        for (std::size_t i = 0; i < edge.count; ++i) {
            const std::uint64_t taken = edge.channels[i].taken();
            const std::uint64_t sent = edge.channels[i].observe_sent();
            figures& receiver = receivers[i % receivers.size()];
            deliver(i / receivers.size(), sent);
            if (all.status < job_status::ended && edge.source != parts.acker())
                receiver.queued += sent - std::min(sent, taken);
            if (edge.target == parts.acker()) receiver.acked = receiver.executed += taken;
            if (edge.source == parts.acker()) senders[i / receivers.size()].emitted += sent;
        }
    }
}

/// `groupings` describe the graph's edges.
inline metrics read_metrics(crew& job, std::vector<std::string> groupings) {
    assembly& parts = job.parts();
    meter_board& board = meter_board::of(parts);
    const job_status status = status_of(job);
    metrics all{job.layout(), status};
    const instant now = parts.job().now();
    instant last_change = board.started;
    for (std::size_t c = 0; c < all.plan.components().size(); ++c) {
        const component_plan& part = all.plan.components()[c];
        component_metrics& whole = all.components.emplace_back();
        whole.name = part.name;
        whole.is_spout = c < parts.acker() && parts.graph().components[c].is_spout;
        whole.tasks.resize(part.tasks);
        for (std::size_t i = 0; i < part.tasks; ++i) {
            figures& task = whole.tasks[i];
            task.errors = parts.stages(c)[i]->errors.load(std::memory_order_relaxed);
            if (c < parts.acker()) board.stages[c][i]->read(task);
            last_change = std::max(
                last_change, static_cast<task_meter*>(parts.tasks(part.host)[i]->stages.watcher)->read(task, now));
            if (part.host == c) continue;
            // A chained bolt has a share of its host's time, which only samples can tell.
            task.busy = std::min(task.busy, std::chrono::duration_cast<duration>(task.execute_latency.total()));
            task.awaiting = task.crowded = {};
        }
        parts.shared<instruments>(c).read(whole.tasks);
    }
    for (std::size_t e = 0; e < groupings.size(); ++e) {
        const edge_shape& edge = parts.graph().edges[e];
        all.streams.push_back(
            {edge.source_name, edge.stream_name, all.components[edge.target].name, std::move(groupings[e])});
    }
    read_channels(parts, all);
    all.span = all.uptime = (status < job_status::ended ? now : last_change) - board.started;
    all.summarize();
    const std::lock_guard lock{board.mutex};
    all.errors.assign(board.errors.begin(), board.errors.end());
    return all;
}

} // namespace sleet::detail
