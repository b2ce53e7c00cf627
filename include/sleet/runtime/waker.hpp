#pragma once

#include <sleet/channel/runnable.hpp>

#include <memory>
#include <mutex>
#include <utility>

namespace sleet {
namespace detail {

/// What a task shares with its wakers, which may outlive it.
class wake_slot {
public:
    explicit wake_slot(runnable& task) : task_(&task) {}

    [[gnu::noinline]] void signal() {
        const std::lock_guard lock{mutex_};
        signalled_ = true;
        if (task_ != nullptr) task_->wake();
    }

    bool consume() {
        const std::lock_guard lock{mutex_};
        return std::exchange(signalled_, false);
    }

    void detach() {
        const std::lock_guard lock{mutex_};
        task_ = nullptr;
    }

private:
    std::mutex mutex_;
    runnable* task_;
    bool signalled_ = false;
};

} // namespace detail

/// Ends one task's `co_await ctx.woken()`: the current one, or else the next. It is safe on any thread, also after
/// the job is gone.
class waker {
public:
    /// Wakes nothing.
    waker() = default;
    explicit waker(std::shared_ptr<detail::wake_slot> slot) : slot_(std::move(slot)) {}

    void wake() const {
        if (slot_) slot_->signal();
    }

    bool operator==(const waker&) const = default;

private:
    std::shared_ptr<detail::wake_slot> slot_;
};

} // namespace sleet
