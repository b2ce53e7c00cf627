// The user code and the inputs of two standard jobs.
#pragma once

#include "operator_workloads.hpp"
#include "workloads.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <unordered_map>
#include <utility>
#include <vector>

namespace bench {

// The Yahoo streaming benchmark's shape, without its JSON, Kafka and Redis.

inline constexpr std::size_t campaign_count = 100;
inline constexpr std::size_t ad_count = 10 * campaign_count;
inline constexpr std::chrono::seconds campaign_window{10};

struct AdEvent {
    enum class kind : std::uint8_t { view, click, purchase };
    std::uint64_t user;
    std::uint64_t page;
    std::uint64_t ad;
    std::chrono::nanoseconds time;
    std::uint32_t address;
    std::uint8_t ad_type;
    kind type;
};

struct AdView {
    std::uint64_t ad;
    std::chrono::nanoseconds time;
};

struct CampaignView {
    std::uint64_t campaign;
    std::chrono::nanoseconds time;
};

inline std::uint64_t ad_id(std::size_t number) { return digest(number, 0, 1); }
inline bool is_view(const AdEvent& event) { return event.type == AdEvent::kind::view; }
inline AdView project(const AdEvent& event) { return {event.ad, event.time}; }

class Campaigns {
public:
    using output = CampaignView;

    Campaigns() {
        for (std::size_t ad = 0; ad < ad_count; ++ad) by_ad_[ad_id(ad)] = ad % campaign_count;
    }
    [[nodiscard]] CampaignView of(AdView view) const { return {by_ad_.at(view.ad), view.time}; }
    void execute(AdView view, auto& ctx) const { ctx.emit(of(view)); }

private:
    std::unordered_map<std::uint64_t, std::uint64_t> by_ad_;
};

/// Ads and kinds are uniform.
inline const std::vector<AdEvent>& ad_events() {
    static const auto made = generated(1U << 20U, [random = std::mt19937_64{seed_for(3)}]() mutable {
        return AdEvent{random(),
                       random(),
                       ad_id(random() % ad_count),
                       {},
                       static_cast<std::uint32_t>(random()),
                       static_cast<std::uint8_t>(random() % 5),
                       static_cast<AdEvent::kind>(random() % 3)};
    });
    return made;
}

/// Two partitions that cover the same time, one after the other. Each has 100,000 events a second, in order.
struct AdEvents {
    std::size_t count = 0;
    cycle<AdEvent, ad_events> events{};

    AdEvent operator()(std::size_t index) const {
        AdEvent event = events(index);
        event.time = std::chrono::microseconds{10 * (index < count / 2 ? index : index - count / 2)};
        return event;
    }
};

// Spike detection. Values are integers, so that no checksum depends on rounding.

struct Reading {
    std::uint64_t device;
    std::int64_t value;
};

struct Spike {
    Reading reading;
    std::int64_t average;
};

/// For one device. It reports a reading that is more than 3% from the average of the last 100, itself included.
class Detector {
public:
    using output = Spike;

    void execute(Reading reading, auto& ctx) {
        sum_ += reading.value - std::exchange(latest_[seen_++ % latest_.size()], reading.value);
        const auto size = static_cast<std::int64_t>(std::min(seen_, latest_.size()));
        if (100 * std::abs(reading.value * size - sum_) > 3 * sum_) ctx.emit(Spike{reading, sum_ / size});
    }

private:
    std::size_t seen_ = 0;
    std::int64_t sum_ = 0;
    std::array<std::int64_t, 100> latest_{};
};

struct SumSpikes {
    std::uint64_t checksum = 0;
    void execute(const Spike& spike, auto& /*ctx*/) {
        checksum += digest(spike.reading.device, spike.average, static_cast<std::uint64_t>(spike.reading.value));
    }
};

/// Uniform over 1,000 devices. One reading in 100 is a spike.
inline const std::vector<Reading>& readings() {
    static const auto made = generated(1U << 22U, [random = std::mt19937_64{seed_for(4)}]() mutable {
        const std::int64_t level = random() % 100 == 0 ? 22'000 : 20'000;
        return Reading{random() % 1000, level + static_cast<std::int64_t>(random() % 400)};
    });
    return made;
}

using Readings = cycle<Reading, readings>;

} // namespace bench
