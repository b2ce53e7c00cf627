#pragma once

#include <sleet/system/thread.hpp>

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace sleet::detail {

/// The threads on which one task's blocking calls run. They are started as needed, and joined when this is destroyed.
class call_pool {
public:
    call_pool() = default;
    call_pool(const call_pool&) = delete;
    call_pool& operator=(const call_pool&) = delete;

    ~call_pool() {
        {
            const std::lock_guard lock{mutex_};
            closing_ = true;
        }
        has_work_.notify_all();
        for (std::thread& thread : threads_) thread.join();
    }

    /// `work` must not throw. With `most` threads busy it waits for its turn, until it is no longer `wanted`.
    void submit(std::function<void()> work, std::function<bool()> wanted, std::size_t most, std::string_view label) {
        std::unique_lock lock{mutex_};
        while (!queue_.empty() && !queue_.front().wanted()) queue_.pop_front();
        queue_.push_back({std::move(work), std::move(wanted)});
        const bool short_handed = queue_.size() + busy_ > threads_.size() && threads_.size() < most;
        lock.unlock();
        has_work_.notify_one();
        if (short_handed)
            threads_.push_back(
                system::start_thread(label, "call", [](void* self) { static_cast<call_pool*>(self)->serve(); }, this));
    }

private:
    struct order {
        std::function<void()> work;
        std::function<bool()> wanted;
    };

    void serve() {
        std::unique_lock lock{mutex_};
        for (;;) {
            has_work_.wait(lock, [this] { return closing_ || !queue_.empty(); });
            if (closing_) return;
            std::function<void()> work = std::move(queue_.front().work);
            queue_.pop_front();
            ++busy_;
            lock.unlock();
            std::exchange(work, nullptr)();
            lock.lock();
            --busy_;
        }
    }

    std::mutex mutex_;
    std::condition_variable has_work_;
    std::deque<order> queue_;
    std::size_t busy_ = 0;
    bool closing_ = false;
    std::vector<std::thread> threads_; ///< Used by the task alone.
};

} // namespace sleet::detail
