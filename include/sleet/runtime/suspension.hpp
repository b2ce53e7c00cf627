#pragma once

#include <sleet/support/clock.hpp>

namespace sleet::detail {

enum class awaited : unsigned char {
    start,
    room,    ///< In its channels, and leave to go on.
    time,    ///< The deadline, and then room.
    wake,    ///< Its waker or the deadline, and room.
    answer,  ///< Its waker or the deadline, and nothing else.
    input,   ///< A tuple or the end, and room.
    event,   ///< Input, its waker or the deadline, and room.
    backoff, ///< The deadline for a restart.
    drain    ///< A tracked spout's last verdict.
};

/// What a task's coroutine is waiting for, or last waited for.
struct suspension {
    awaited what = awaited::start;
    instant deadline = never;
    bool is_firm = false; ///< Whether the deadline ends the wait even if there is input.

    [[nodiscard]] bool is_for_input() const { return what == awaited::input || what == awaited::event; }

    /// Whether the coroutine has asked if it may go on.
    [[nodiscard]] bool wants_verdict() const {
        return what == awaited::room || what == awaited::time || what == awaited::wake;
    }

    /// Whether the coroutine may have gone on before the deadline, and still care about it.
    [[nodiscard]] bool has_time_limit() const {
        return deadline != never && what != awaited::time && what != awaited::backoff;
    }
};

} // namespace sleet::detail
