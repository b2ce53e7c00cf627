#pragma once

#include <atomic>

namespace sleet::detail {

class task_core;

/// Whoever changes a running job. It gets to see a task between two calls into user code, on the task's executor.
class steward {
public:
    /// Returns true if it has handed the task to another executor.
    virtual bool attend(task_core& task) = 0;

    /// The task finished before it could be attended.
    virtual void release(task_core& task) = 0;

protected:
    ~steward() = default;
};

/// A steward's request to see a task. It is answered by `attend` or `release`, unless `post` refuses it.
///
/// Sequentially consistent, which costs nothing for the loads. The steward has a lock for everything else.
class summons {
public:
    /// False if the task has finished. Otherwise, alert it.
    bool post(steward& from) {
        void* seen = nullptr;
        return from_.compare_exchange_strong(seen, &from) || seen != this;
    }

    [[nodiscard]] bool is_pending() const { return from_.load() != nullptr; }

    steward* take() { return is_pending() ? static_cast<steward*>(from_.exchange(nullptr)) : nullptr; }

    /// Refuses all later requests.
    steward* take_last() { return static_cast<steward*>(from_.exchange(this)); }

private:
    std::atomic<void*> from_{nullptr}; ///< A steward, or `this` once the task has finished.
};

} // namespace sleet::detail
