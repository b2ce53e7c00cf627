#pragma once

#include <sleet/runtime/task_error.hpp>

#include <exception>
#include <mutex>
#include <stop_token>

namespace sleet::detail {

/// The ways in which a job is told to end. Any thread may use it.
class control {
public:
    /// `alert(listener)` follows each new request. Set it before the job starts.
    void on_end(void (*alert)(void*), void* listener) {
        alert_ = alert;
        listener_ = listener;
    }

    void stop() {
        if (!stopping()) request(stop_);
    }

    void abort() {
        const std::lock_guard lock{mutex_};
        request(abort_);
        request(stop_);
    }

    /// Aborts the job. Only the first error is kept: later ones tend to be its consequences.
    void fail(const task_error& error) {
        const std::lock_guard lock{mutex_};
        if (!error_) error_ = std::make_exception_ptr(error);
        abort();
    }

    /// True after an abort too.
    [[nodiscard]] bool stopping() const { return stop_.stop_requested() || aborting(); }
    [[nodiscard]] bool aborting() const { return abort_.stop_requested(); }
    [[nodiscard]] std::stop_token stop_token() const { return stop_.get_token(); }
    [[nodiscard]] std::stop_token abort_token() const { return abort_.get_token(); }

    /// Waits for requests that are under way, so the job may be destroyed as soon as one has ended it.
    void rethrow() {
        const std::lock_guard lock{mutex_};
        if (error_) std::rethrow_exception(error_);
    }

private:
    [[gnu::cold, gnu::noinline]] void request(std::stop_source& source) {
        const std::lock_guard lock{mutex_};
        if (source.request_stop() && alert_ != nullptr) alert_(listener_);
    }

    std::recursive_mutex mutex_; ///< A user's stop callback may make another request.
    std::stop_source stop_;
    std::stop_source abort_;
    void (*alert_)(void*) = nullptr;
    void* listener_ = nullptr;
    std::exception_ptr error_;
};

} // namespace sleet::detail
