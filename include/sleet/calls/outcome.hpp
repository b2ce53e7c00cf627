// The result of a call that ends on another thread.
#pragma once

#include <sleet/runtime/waker.hpp>
#include <sleet/support/clock.hpp>

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace sleet {

class timeout_error : public std::runtime_error {
public:
    timeout_error() : std::runtime_error("a call timed out") {}
};

/// A call's value, or its exception.
template <class Result>
struct outcome {
    std::optional<std::conditional_t<std::is_void_v<Result>, std::monostate, Result>> value;
    std::exception_ptr error;
    bool timed_out = false; ///< The error is then a `timeout_error`.

    /// Takes the value, or throws the error.
    Result get() {
        if (error) std::rethrow_exception(error);
        if constexpr (!std::is_void_v<Result>) return std::move(*value);
    }
};

namespace detail {

/// What the calls of one coroutine share. Its mutex guards them too.
struct call_desk {
    std::mutex mutex;
    std::condition_variable changed;
    std::vector<std::uint64_t> ended; ///< The numbers of the calls that the task has not heard of.
    waker task;
};

/// One call. Whoever settles it first decides its outcome.
template <class Result>
class call_state {
public:
    call_state(std::shared_ptr<call_desk> desk, std::uint64_t number, instant deadline)
        : desk_(std::move(desk)), number_(number), deadline_(deadline) {}

    [[nodiscard]] instant deadline() const { return deadline_; }

    void settle(outcome<Result> result) {
        const std::lock_guard lock{desk_->mutex};
        if (std::exchange(phase_, phase::settled) == phase::settled) return;
        outcome_.emplace(std::move(result));
        desk_->ended.push_back(number_);
        desk_->changed.notify_all();
        desk_->task.wake();
    }

    void fail(std::exception_ptr error) { settle({std::nullopt, std::move(error)}); }
    void time_out() { settle({std::nullopt, std::make_exception_ptr(timeout_error{}), true}); }

    /// Settles it with a blocking function's result, unless it is too late to start.
    void run(auto function) {
        if (const std::lock_guard lock{desk_->mutex}; phase_ == phase::waiting) phase_ = phase::running;
        else return;
        outcome<Result> result;
        try {
            if constexpr (std::is_void_v<Result>) function(), result.value.emplace();
            else result.value.emplace(function());
        } catch (...) {
            result.error = std::current_exception();
        }
        settle(std::move(result));
    }

    /// Once it is settled, the outcome is the task's alone.
    outcome<Result>* result() {
        const std::lock_guard lock{desk_->mutex};
        return outcome_ ? &*outcome_ : nullptr;
    }

    /// Blocks until it is settled or due.
    void wait() {
        std::unique_lock lock{desk_->mutex};
        const auto settled = [this] { return phase_ == phase::settled; };
        if (deadline_ == never) desk_->changed.wait(lock, settled);
        else desk_->changed.wait_until(lock, deadline_, settled);
    }

    /// Keeps a function from starting. Returns true if it has started, and should be waited for.
    bool cancel() {
        const std::lock_guard lock{desk_->mutex};
        if (phase_ == phase::waiting) phase_ = phase::settled;
        return phase_ == phase::running;
    }

private:
    enum class phase : unsigned char { waiting, running, settled };

    std::shared_ptr<call_desk> desk_;
    std::uint64_t number_;
    instant deadline_;
    phase phase_ = phase::waiting;
    std::optional<outcome<Result>> outcome_;
};

} // namespace detail

/// The callback that ends a call. It may be copied, called on any thread, and outlive the job. Only the first use
/// counts, and if every copy is dropped unused, the call fails.
template <class Result>
class reply {
public:
    explicit reply(std::shared_ptr<detail::call_state<Result>> call) : link_(std::make_shared<link>(std::move(call))) {}

    template <class... Value>
    void operator()(Value&&... value) const {
        outcome<Result> result;
        result.value.emplace(std::forward<Value>(value)...);
        link_->call->settle(std::move(result));
    }

    void fail(std::exception_ptr error) const { link_->call->fail(std::move(error)); }

private:
    struct link {
        std::shared_ptr<detail::call_state<Result>> call;

        explicit link(std::shared_ptr<detail::call_state<Result>> to) : call(std::move(to)) {}
        link(const link&) = delete;
        link& operator=(const link&) = delete;
        ~link() {
            if (call->result() == nullptr)
                call->fail(std::make_exception_ptr(std::runtime_error("a call's reply was dropped")));
        }
    };

    std::shared_ptr<link> link_;
};

} // namespace sleet
