#pragma once

#include <sleet/channel/channel.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/support/list.hpp>

#include <cstddef>

namespace sleet::detail {

/// What an executor lends a task for a turn.
struct shift {
    instant now;              ///< The last reading of the clock.
    bool alone = false;       ///< Whether the task has no siblings on this executor.
    std::size_t received = 0; ///< Tuples since the executor last rested.
    list<channel*> to_audit;  ///< Channels whose tripwires were set lately.
};

/// Work that a task does beside its coroutine, between calls into it: the bookkeeping of tracked tuples.
class duty {
public:
    instant due = never;     ///< When `tend` is needed even if nothing wakes the task.
    bool holds_back = false; ///< Whether a spout must wait for it.

    /// Returns true if it has more to do at once.
    virtual bool tend(shift& shift) = 0;

    /// The spout's `run` has returned. It is held back from now on, until nothing is pending.
    virtual void drain() {}

protected:
    ~duty() = default;
};

} // namespace sleet::detail
