// The paced workload's clock: 10,000 tuples a second, each stamped as it leaves the spout.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <thread>

namespace bench {

inline std::int64_t stamp() {
    return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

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

} // namespace bench
