#pragma once

#include <sleet/runtime/task_error.hpp>

#include <mutex>
#include <optional>
#include <stop_token>

namespace sleet::detail {

/// The ways in which a job is told to end. Any thread may use it.
class control {
public:
    // These work on copies, because the job may end, and be destroyed, before they return.

    void stop() const { std::stop_source{stop_}.request_stop(); }

    void abort() const {
        std::stop_source stop = stop_;
        std::stop_source{abort_}.request_stop();
        stop.request_stop();
    }

    /// Aborts the job. Only the first error is kept: later ones tend to be its consequences.
    void fail(const task_error& error) {
        {
            const std::scoped_lock lock{mutex_};
            if (!error_) error_ = error;
        }
        abort();
    }

    /// True after an abort too.
    [[nodiscard]] bool stopping() const { return stop_.stop_requested() || aborting(); }
    [[nodiscard]] bool aborting() const { return abort_.stop_requested(); }
    [[nodiscard]] std::stop_token stop_token() const { return stop_.get_token(); }
    [[nodiscard]] std::stop_token abort_token() const { return abort_.get_token(); }

    /// For when the job has ended.
    [[nodiscard]] const std::optional<task_error>& error() const { return error_; }

private:
    std::stop_source stop_;
    std::stop_source abort_;
    std::mutex mutex_;
    std::optional<task_error> error_;
};

} // namespace sleet::detail
