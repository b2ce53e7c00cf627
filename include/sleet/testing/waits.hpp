#pragma once

#include <sleet/runtime/assembly.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/support/join.hpp>
#include <sleet/support/text.hpp>

#include <cstddef>
#include <string>

namespace sleet::detail {

inline std::string describe_senders(assembly& parts, std::size_t component) {
    std::string senders;
    for (const wiring::edge& edge : parts.wires().edges()) {
        if (edge.target != component) continue;
        for (const task_core* const task : parts.tasks(parts.layout().components()[edge.source].host)) {
            if (!task->has_finished())
                senders += join({senders.empty() ? "" : ", ", edge.kind.source, " task ", decimal{task->index}});
        }
    }
    return senders;
}

inline std::string describe_wait(assembly& parts, const task_core& task) {
    using enum awaited;
    if (const channel* const full = task.output.blocker()) {
        return join({"waits for room in ", full->kind().target, " task ", decimal{full->receiver().index}});
    }
    if (task.awaits() == input || task.awaits() == event)
        return "waits for input from " + describe_senders(parts, task.stages.head().component_index);
    if (task.awaits() == wake || task.awaits() == answer) return "waits for its waker";
    if (task.awaits() == time || task.awaits() == backoff) return "sleeps";
    if (task.bookkeeping != nullptr && task.bookkeeping->holds_back) return "waits for acks";
    return task.is_spout() && !task.active ? "waits to be activated" : "is running";
}

/// A line for each task that has not finished.
inline std::string describe_waits(assembly& parts) {
    std::string lines;
    for (std::size_t c = 0; c < parts.acker(); ++c) {
        for (const task_core* const task : parts.tasks(c)) {
            if (task->has_finished()) continue;
            lines += join({"\n", task->stages.head().component, " task ", decimal{task->index}, " ",
                           describe_wait(parts, *task)});
        }
    }
    return lines;
}

} // namespace sleet::detail
