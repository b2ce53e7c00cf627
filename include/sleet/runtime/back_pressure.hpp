// What a task does when it reaches the limit of an outgoing channel.
#pragma once

#include <sleet/channel/channel.hpp>
#include <sleet/channel/outbox.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/runtime/trace.hpp>

#include <algorithm>
#include <cstddef>

namespace sleet::detail {

/// Ends the task's quantum if the channel is full, and waits if it is far past that. False if the job is aborting.
inline bool yield_to_pressure(task_core& task, channel& to) {
    const control& job = task.job();
    if (job.aborting()) return false;
    const outbox::pressure pressure = task.output.gauge(to, job.now());
    if (pressure != outbox::pressure::low) task.calls.interrupt();
    // This cannot deadlock: the graph has no cycle, and the receivers have other threads.
    while (pressure == outbox::pressure::severe && !job.aborting() && !task.output.clear(job.now()))
        task.wait_in_place(never);
    return true;
}

/// Moves the channel's limit on. False means that the job is aborting, and the tuple is to be dropped.
[[gnu::noinline]] inline bool make_room(channel& to) {
    auto& task = static_cast<task_core&>(to.sender());
    if (!yield_to_pressure(task, to)) return false;
    std::size_t slots = std::min(to.flow.size() / 2, to.kind().limits.stride);
    if (simulator* const simulation = task.job().simulation()) {
        slots = std::min(slots, simulation->batch_size());
        if (task.is_spout()) task.calls.interrupt();
    }
    if (to.kind().traced) trace(event::emit, to);
    to.extend(to.kind().traced ? 1 : slots);
    return true;
}

/// Sends `tuples` without a copy, if they are the input's lent ones and the channel has room for them all.
inline bool try_hand_on(task_core& task, batch tuples, channel& to) {
    const channel_kind& kind = to.kind();
    if (kind.traced || !task.input.can_hand_on(tuples, kind.slot) || !yield_to_pressure(task, to)) return false;
    if (static_cast<std::size_t>(tuples.last - tuples.first) > to.flow.size() * kind.slot.size) return false;
    task.input.hand_on(to);
    return true;
}

} // namespace sleet::detail
