// Plans and metrics as JSON.
#pragma once

#include <sleet/metrics/snapshot.hpp>
#include <sleet/report/json.hpp>

#include <array>
#include <cstddef>
#include <vector>

namespace sleet::detail {

inline json plan_json(const plan& layout) {
    std::vector<json> components;
    std::vector<json> executors;
    for (const component_plan& part : layout.components()) {
        components.push_back(json::object({{"name", part.name},
                                           {"executors", part.executors},
                                           {"tasks", part.tasks},
                                           {"first_task_id", part.first_task_id},
                                           {"host", layout.components()[part.host].name}}));
    }
    for (std::size_t number = 0; number < layout.executor_count(); ++number) {
        const executor_plan each = layout.executor(number);
        executors.push_back(json::object({{"component", each.component},
                                          {"worker", each.worker},
                                          {"first_task_id", each.first_task_id},
                                          {"tasks", each.tasks}}));
    }
    return json::object({{"workers", layout.worker_count()},
                         {"executors", layout.executor_count()},
                         {"tasks", layout.task_count()},
                         {"components", components},
                         {"placement", executors}});
}

/// Totals are from `all`. Rates and latencies are from `lately`, which `recent` measured.
inline json figures_json(const figures& all, const figures& lately, const metrics& recent, std::size_t tasks) {
    const auto spread = [](const latency& of) {
        return json::object(
            {{"samples", of.count()}, {"mean", of.mean()}, {"p50", of.percentile(0.5)}, {"p99", of.percentile(0.99)}});
    };
    return json::object({{"emitted", all.emitted},
                         {"transferred", all.transferred},
                         {"executed", all.executed},
                         {"acked", all.acked},
                         {"failed", all.failed},
                         {"errors", all.errors},
                         {"queued", all.queued},
                         {"emit_rate", recent.per_second(lately.emitted)},
                         {"execute_rate", recent.per_second(lately.executed)},
                         {"held_back", tasks == 0 ? 0 : recent.share(lately.held_back) / static_cast<double>(tasks)},
                         {"execute_latency", spread(lately.execute_latency)},
                         {"complete_latency", spread(lately.complete_latency)}});
}

inline json component_json(std::size_t index, const metrics& all, const metrics& recent) {
    const component_metrics& total = all.components[index];
    const component_metrics& lately = recent.components[index];
    const component_plan& part = all.plan.components()[index];
    const component_plan& host = all.plan.components()[part.host];
    std::vector<json> executors;
    for (std::size_t e = 0; e < host.executors; ++e) {
        const executor_plan each = all.plan.executor(host.first_executor + e);
        std::array<figures, 2> sums;
        for (std::size_t i = each.first_task_index; i < each.first_task_index + each.tasks; ++i) {
            sums[0] += total.tasks[i];
            sums[1] += lately.tasks[i];
        }
        executors.push_back(figures_json(sums[0], sums[1], recent, each.tasks)
                                .add("worker", each.worker)
                                .add("first_task_id", part.first_task_id + each.first_task_index)
                                .add("tasks", each.tasks)
                                .add("capacity", recent.capacity(lately, each)));
    }
    json counters = json::object();
    json gauges = json::object();
    for (const auto& [name, value] : total.counters) counters.add(name, value);
    for (const auto& [name, value] : total.gauges) gauges.add(name, value);
    return figures_json(total, lately, recent, part.tasks)
        .add("name", total.name)
        .add("is_spout", total.is_spout)
        .add("host", host.name)
        .add("tasks", part.tasks)
        .add("capacity", lately.capacity)
        .add("counters", counters)
        .add("gauges", gauges)
        .add("executors", executors);
}

/// What the page shows.
inline json metrics_json(const metrics& all, const metrics& recent) {
    std::vector<json> components;
    std::vector<json> streams;
    std::vector<json> errors;
    components.reserve(all.components.size());
    errors.reserve(all.errors.size());
    for (std::size_t c = 0; c < all.components.size(); ++c) components.push_back(component_json(c, all, recent));
    for (std::size_t s = 0; s < all.streams.size(); ++s) {
        const stream_metrics& each = all.streams[s];
        streams.push_back(json::object({{"source", each.source},
                                        {"stream", each.stream},
                                        {"target", each.target},
                                        {"grouping", each.grouping},
                                        {"transferred", each.transferred},
                                        {"rate", recent.per_second(recent.streams[s].transferred)}}));
    }
    for (const error_report& each : all.errors)
        errors.push_back(json::object({{"uptime", each.uptime},
                                       {"component", each.component},
                                       {"task_index", each.task_index},
                                       {"message", each.message}}));
    return json::object({{"status", to_string(all.status)},
                         {"uptime", all.uptime},
                         {"workers", all.plan.worker_count()},
                         {"executors", all.plan.executor_count()},
                         {"tasks", all.plan.task_count()},
                         {"bottleneck", recent.bottleneck()},
                         {"components", components},
                         {"streams", streams},
                         {"errors", errors}});
}

} // namespace sleet::detail
