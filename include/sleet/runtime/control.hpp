#pragma once

#include <sleet/runtime/task_error.hpp>
#include <sleet/support/clock.hpp>

#include <cstddef>
#include <exception>
#include <mutex>
#include <stop_token>

namespace sleet::detail {

class task_core;

/// Stands in for the clock, the scheduler and chance when a job runs in a simulation.
class simulator {
public:
    virtual instant now() = 0;
    /// How many tuples the next batch may have.
    virtual std::size_t batch_size() = 0;
    virtual bool injects_fail() = 0;
    /// Lets the executors downstream of `waiting` take a step, or else time pass, but not beyond `deadline`.
    virtual void wait_in_place(task_core& waiting, instant deadline) = 0;

protected:
    ~simulator() = default;
};

/// What all of a job's tasks share: its clock, and the ways in which it is told to end. Any thread may use it.
class control {
public:
    explicit control(simulator* simulation) : simulation_(simulation) {}

    /// Null in a real job.
    [[nodiscard]] simulator* simulation() const { return simulation_; }

    [[nodiscard]] instant now() const { return simulation_ == nullptr ? clock::now() : simulation_->now(); }

    /// `alert(listener)` follows each new request. Set it before the job starts.
    void on_end(void (*alert)(void*), void* listener) {
        alert_ = alert;
        listener_ = listener;
    }

    void stop() {
        if (!stopping()) request(stop_);
    }

    [[gnu::cold, gnu::noinline]] void abort() {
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

    [[nodiscard]] bool has_failed() {
        const std::lock_guard lock{mutex_};
        return error_ != nullptr;
    }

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

    simulator* simulation_;
    std::recursive_mutex mutex_; ///< A user's stop callback may make another request.
    std::stop_source stop_;
    std::stop_source abort_;
    void (*alert_)(void*) = nullptr;
    void* listener_ = nullptr;
    std::exception_ptr error_;
};

} // namespace sleet::detail
