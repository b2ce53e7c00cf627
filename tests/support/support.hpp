// Catch2, version 2 or 3, and the components that many tests share.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <sleet/sleet.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <mutex>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals; // NOLINT(*-global-names-in-headers)

namespace support {

using sleet::bolt;
using sleet::executors;
using sleet::from;
using sleet::shuffle;
using sleet::spout;
using sleet::tasks;
using sleet::topology;
using sleet::with;

inline constexpr int endless = std::numeric_limits<int>::max();

/// Polls for long enough that a busy machine makes no difference.
template <class Condition>
bool eventually(Condition condition) {
    const auto give_up = std::chrono::steady_clock::now() + 30s;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > give_up) return false;
        std::this_thread::sleep_for(100us);
    }
    return true;
}

/// Waits until `counter` has not moved for a while, and returns it.
template <class Counter>
auto settled(const Counter& counter) {
    for (auto before = counter.load();;) {
        std::this_thread::sleep_for(30ms);
        if (std::exchange(before, counter.load()) == before) return before;
    }
}

/// What `action` throws as an `Error`, or "" if it returns.
template <class Error, class Action>
std::string message_of(Action action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

inline std::vector<int> iota(int count) {
    std::vector<int> numbers(static_cast<std::size_t>(count));
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

/// A number from `least` to `most`, the same with every standard library.
inline int draw(std::mt19937& random, int least, int most) {
    return least + static_cast<int>(random() % static_cast<unsigned>(most - least + 1));
}

/// Each task emits 0 to `count` - 1.
struct Numbers {
    using output = int;
    int count = endless;
    int emitted = 0;

    sleet::task<> run(auto& ctx) {
        while (emitted < count && co_await ctx.ready()) ctx.emit(emitted++);
    }
};

struct Relay {
    using output = int;
    static void execute(int number, auto& ctx) { ctx.emit(number); }
};

template <class T = int>
struct Collect {
    std::vector<T> seen;
    void execute(T tuple, auto& /*ctx*/) { seen.push_back(std::move(tuple)); }
};

/// Counts its tuples, also in `*progress` if that is given.
struct Tally {
    std::atomic<long>* progress = nullptr;
    long count = 0;

    void execute(const auto& /*tuple*/, auto& /*ctx*/) {
        ++count;
        if (progress != nullptr) ++*progress;
    }
};

/// `Source` as "source", feeding `Sink` as "sink".
template <class Source, class Sink, class Grouping = shuffle, class... SinkOptions>
using Hop = topology<spout<"source", Source>, bolt<"sink", Sink, from<"source", Grouping>, SinkOptions...>>;

/// All that the tasks of a `Collect` saw, sorted.
auto gathered(const auto& instances) {
    decltype(instances[0].seen) all;
    for (const auto& task : instances) all.insert(all.end(), task.seen.begin(), task.seen.end());
    std::ranges::sort(all);
    return all;
}

long total(const auto& instances, auto member) {
    long sum = 0;
    for (const auto& task : instances) sum += task.*member;
    return sum;
}

/// Events from any thread, in order.
class Journal {
public:
    void note(std::string event) {
        const std::scoped_lock lock{mutex_};
        events_.push_back(std::move(event));
    }

    std::vector<std::string> events() {
        const std::scoped_lock lock{mutex_};
        return events_;
    }

private:
    std::mutex mutex_;
    std::vector<std::string> events_;
};

/// Takes the library's messages while it lives.
class CapturedLog : public Journal {
public:
    CapturedLog() {
        sleet::set_log_sink([this](sleet::log_level level, std::string_view text) {
            note(std::string{to_string(level)} + ": " + std::string{text});
        });
    }
    CapturedLog(const CapturedLog&) = delete;
    CapturedLog& operator=(const CapturedLog&) = delete;
    ~CapturedLog() { sleet::set_log_sink(nullptr); }
};

} // namespace support
