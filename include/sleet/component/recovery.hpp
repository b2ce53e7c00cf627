// The failure policies. Each is asked while the exception is being handled, and returns false to end the job.
#pragma once

#include <sleet/graph/declarations.hpp>
#include <sleet/graph/reading.hpp>
#include <sleet/runtime/stage.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/runtime/task_error.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/support/log.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string_view>

namespace sleet::detail {

[[gnu::cold]] inline void report_recovery(const stage& culprit, std::string_view remedy) {
    log(log_level::warning, join({task_error{culprit.component, culprit.task_index}.what(), " (", remedy, ")"}));
}

template <class Policy>
struct recovery;

template <>
struct recovery<end_job> {
    static constexpr bool rebuilds = false;
};

template <>
struct recovery<skip_errors> {
    static constexpr bool rebuilds = false;

    /// A `run` that threw is called again, provided that it had got somewhere.
    static bool recover(task_core& task, stage& culprit, hook during, bool is_coroutine) {
        if (during < hook::work || during > hook::unblock) return false;
        try {
            throw;
        } catch (const broken_state&) {
            return false;
        } catch (...) { // NOLINT(bugprone-empty-catch): any other can be skipped.
        }
        if (during == hook::work && is_coroutine) {
            if (!task.is_midstream()) return false;
            task.restart(std::nullopt);
        }
        report_recovery(culprit, "skipped");
        return true;
    }
};

class restarter {
public:
    static constexpr bool rebuilds = true;

    restarter(std::size_t limit, std::chrono::milliseconds backoff) : limit_(limit), backoff_(bounded(backoff)) {}

    [[gnu::cold]] bool recover(task_core& task, stage& culprit, hook during, bool /*is_coroutine*/) {
        if (during == hook::build || during == hook::flush || during == hook::close || during == hook::abort)
            return false;
        const instant now = task.job().now();
        if (now >= forgiven_at_) restarts_ = 0;
        if (restarts_ == limit_) return false;
        const duration delay =
            bounded(std::chrono::duration<double>{backoff_} * (1U << std::min<std::size_t>(restarts_++, 4)));
        forgiven_at_ = now + delay + std::chrono::minutes{1};
        report_recovery(culprit, join({"restart ", decimal{restarts_}, " of ", decimal{limit_}}));
        if (&culprit == &task.stages.head()) {
            task.restart(delay);
            return true;
        }
        // A chained bolt is inside its sender's call, so both wait.
        culprit.call(hook::discard);
        while (!task.job().aborting() && task.job().now() < now + delay) task.wait_in_place(now + delay);
        task.stages.call(culprit, hook::rebuild);
        task.stages.wary |= culprit.object == nullptr;
        return true;
    }

private:
    std::size_t limit_;
    duration backoff_;
    std::size_t restarts_ = 0;
    instant forgiven_at_ = never;
};

template <std::size_t Limit, std::size_t Backoff>
struct recovery<restart_on_error<Limit, Backoff>> : restarter {
    recovery() : restarter(Limit, std::chrono::milliseconds{Backoff}) {}
};

} // namespace sleet::detail
