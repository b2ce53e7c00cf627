// The workloads written by hand, with no library.

#include "contestants.hpp"
#include "job_workloads.hpp"
#include "pacing.hpp"
#include "workloads.hpp"

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace bench::reference {
namespace {

class blocking_queue {
public:
    void push(std::int64_t value) {
        {
            const std::scoped_lock lock{mutex_};
            values_.push_back(value);
        }
        filled_.notify_one();
    }

    std::int64_t pop() {
        std::unique_lock lock{mutex_};
        filled_.wait(lock, [&] { return !values_.empty(); });
        const std::int64_t value = values_.front();
        values_.pop_front();
        return value;
    }

private:
    std::mutex mutex_;
    std::condition_variable filled_;
    std::deque<std::int64_t> values_;
};

} // namespace

std::uint64_t hop_loop(std::size_t count) {
    Sum sink;
    for (std::size_t i = 0; i < count; ++i) sink.execute(i, sink);
    return sink.checksum;
}

/// Each counter has one writer, whose release hands the slots that it covers to the other thread's acquire.
std::uint64_t hop_ring(std::size_t count) {
    constexpr std::size_t publish_every = 16'384;
    constexpr std::size_t capacity = 16 * publish_every;
    std::vector<std::uint64_t> storage(capacity);
    alignas(128) std::atomic<std::size_t> written{0};
    alignas(128) std::atomic<std::size_t> read{0};

    const std::jthread producer{[&written, &read, count, slots = storage.data()] {
        for (std::size_t i = 0; i < count;) {
            slots[i % capacity] = i;
            if (++i % publish_every != 0) continue;
            written.store(i, std::memory_order_release);
            while (i + publish_every - read.load(std::memory_order_acquire) > capacity) std::this_thread::yield();
        }
        written.store(count, std::memory_order_release);
    }};

    Sum sink;
    for (std::size_t i = 0; i < count;) {
        const std::size_t last = std::min(written.load(std::memory_order_acquire), i + publish_every);
        if (last == i) std::this_thread::yield();
        for (const std::uint64_t* slot = &storage[i % capacity]; i < last; ++i) sink.execute(*slot++, sink);
        read.store(i, std::memory_order_release);
    }
    return sink.checksum;
}

std::uint64_t pipeline_loop(std::size_t count) {
    SumPairs sink;
    for (std::size_t i = 0; i < count; ++i) {
        Pair pair = Pairs{}(i);
        keep(pair.value);
        for (int map = 0; map < 4; ++map) pair = Scramble::apply(pair);
        sink.execute(pair, sink);
    }
    return sink.checksum;
}

std::uint64_t word_count_loop(std::size_t count) {
    const Sentences source;
    Count counter;
    SumTallies sink;
    emitter to_sink{[&](const Tally& tally) { sink.execute(tally, sink); }};
    emitter to_counter{[&](Word&& word) { counter.execute(std::move(word), to_sink); }};
    for (std::size_t i = 0; i < count; ++i) Split::execute(source(i), to_counter);
    return sink.checksum;
}

std::uint64_t keyed_loop(std::size_t count, KeyedPairs source) {
    SumByKey sink;
    for (std::size_t i = 0; i < count; ++i) sink.execute(source(i), sink);
    return sink.checksum();
}

/// It knows that campaigns are numbered from zero, and that no window is empty.
std::uint64_t yahoo_loop(std::size_t count) {
    const AdEvents source{count};
    const Campaigns lookup;
    std::vector<std::array<std::uint64_t, campaign_count>> windows;
    for (std::size_t i = 0; i < count; ++i) {
        const AdEvent event = source(i);
        if (!is_view(event)) continue;
        const CampaignView view = lookup.of(project(event));
        const auto window = static_cast<std::size_t>(view.time / campaign_window);
        if (window == windows.size()) windows.emplace_back();
        ++windows[window][view.campaign];
    }
    std::uint64_t checksum = 0;
    for (std::chrono::nanoseconds start{}; const auto& views : windows) {
        for (std::size_t campaign = 0; campaign < campaign_count; ++campaign) {
            if (views[campaign] > 0) checksum += digest(campaign, start.count(), views[campaign]);
        }
        start += campaign_window;
    }
    return checksum;
}

std::uint64_t spikes_loop(std::size_t count) {
    const Readings source;
    std::unordered_map<std::uint64_t, Detector> devices;
    SumSpikes sink;
    emitter to_sink{[&](const Spike& spike) { sink.execute(spike, sink); }};
    for (std::size_t i = 0; i < count; ++i) {
        const Reading reading = source(i);
        devices[reading.device].execute(reading, to_sink);
    }
    return sink.checksum;
}

paced_run paced_condition_variables(std::size_t count) {
    blocking_queue first;
    blocking_queue second;
    const std::jthread spout{[&] {
        pacer pace;
        for (std::size_t i = 0; i < count; ++i) first.push(pace.next());
    }};
    const std::jthread map{[&] {
        for (std::size_t i = 0; i < count; ++i) second.push(first.pop());
    }};
    paced_run seen;
    while (seen.nanoseconds.size() < count) {
        const std::int64_t sent = second.pop();
        seen.nanoseconds.push_back(stamp() - sent);
    }
    return seen;
}

} // namespace bench::reference
