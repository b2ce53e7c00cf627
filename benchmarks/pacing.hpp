// The clocks of the latency workloads.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <thread>

namespace bench {

inline std::int64_t stamp() {
    return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

/// 10,000 tuples a second, each stamped as it leaves the spout.
class pacer {
public:
    /// Blocks in a system call until the next tuple is due, as a spout that reads a socket would.
    std::int64_t next() {
        due_ += std::chrono::microseconds{100};
        std::this_thread::sleep_until(due_);
        return stamp();
    }

private:
    std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now();
};

/// When each tuple is due, whether or not the job keeps up.
struct schedule {
    std::size_t count;
    double per_second;
    std::size_t timed_every;                  ///< So that reading the clock is not the sink's main work.
    bool busy = false;                        ///< Whether the spout waits without sleeping.
    std::int64_t start = stamp() + 5'000'000; ///< The job has started by then.

    [[nodiscard]] std::int64_t due(std::size_t index) const {
        return start + static_cast<std::int64_t>(static_cast<double>(index) * 1e9 / per_second);
    }

    /// Waits until that tuple is due, and returns the last that is due by then.
    [[nodiscard]] std::size_t wait_for(std::size_t index) const {
        const std::int64_t time = due(index);
        std::int64_t now = stamp();
        for (; now < time; now = stamp()) {
            if (!busy) std::this_thread::sleep_for(std::chrono::nanoseconds{time - now});
        }
        return static_cast<std::size_t>(static_cast<double>(now - start) * per_second / 1e9);
    }
};

} // namespace bench
