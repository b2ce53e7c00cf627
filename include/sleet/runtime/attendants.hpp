// What the layers above can attach to a task. One that has neither pays for neither.
#pragma once

#include <sleet/runtime/stage.hpp>
#include <sleet/support/clock.hpp>

namespace sleet::detail {

/// What a task with watermarks adds to its turns.
class timekeeper {
public:
    /// Reads the senders' watermarks, then acts as `pass`. Call it only between inputs.
    virtual void receive() = 0;
    /// Moves each stage's watermark on.
    virtual void pass() = 0;

protected:
    ~timekeeper() = default;
};

enum class activity : unsigned char {
    running,
    awaiting, ///< A bolt that sleeps, or waits for a call.
    queued,   ///< Behind a sibling.
    held,     ///< By back pressure, deactivation or the pending cap.
    starved   ///< Of input, or finished.
};

/// What a metered task tells of itself.
class observer {
public:
    virtual void begins(activity next, instant now) = 0;
    /// Called while the exception is being handled.
    virtual void throws(const stage& culprit, instant now) = 0;

protected:
    ~observer() = default;
};

} // namespace sleet::detail
