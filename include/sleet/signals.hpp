#pragma once

#include <sleet/job.hpp>
#include <sleet/system/signals.hpp>

namespace sleet {

/// While it lives, Ctrl-C or SIGTERM stops the job, a second one aborts it, and a third acts as it did before.
/// A process has one at a time.
class stop_on_signals {
public:
    template <class Topology>
    explicit stop_on_signals(const job<Topology>& running)
        : watch_([&running](int count) { count == 1 ? running.stop() : running.abort(); }) {}

private:
    detail::system::signal_watch watch_;
};

} // namespace sleet
