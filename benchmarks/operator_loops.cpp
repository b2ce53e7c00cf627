// Each operator's job as one loop over standard containers, which uses what it knows of the job.

#include "operator_workloads.hpp"
#include "workloads.hpp"

#include <array>
#include <deque>
#include <map>
#include <queue>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace bench {
namespace {

using Sums = std::unordered_map<std::uint64_t, std::uint64_t>;

std::int64_t wall_clock() {
    return std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}.count();
}

std::uint64_t lambdas(Events events) {
    std::uint64_t checksum = 0;
    for (std::size_t i = 0; i < events.count; ++i) {
        const Event event = events(i);
        if (event.value % 4 != 0) checksum += digest(event.key, 0, event.value);
        keep(checksum);
    }
    return checksum;
}

std::uint64_t batch(Events events) {
    std::uint64_t checksum = 0;
    std::vector<Event> items;
    for (std::size_t i = 0; i < events.count; ++i) {
        items.push_back(events(i));
        if (items.size() < 256 && i + 1 < events.count) continue;
        for (const Event& event : items) checksum += digest(event.key, 0, event.value);
        items.clear();
    }
    return checksum;
}

std::uint64_t reduce(Events events) {
    Sums sums;
    for (std::size_t i = 0; i < events.count; ++i) {
        const Event event = events(i);
        sums[event.key] += event.value;
    }
    std::uint64_t checksum = 0;
    for (const auto& [key, sum] : sums) checksum += digest(key, 0, sum);
    return checksum;
}

std::uint64_t keyed_with_expiry(Events events) {
    std::unordered_map<std::uint64_t, std::pair<std::uint64_t, std::int64_t>> states;
    std::uint64_t checksum = 0;
    for (std::size_t i = 0; i < events.count; ++i) {
        const Event event = events(i);
        auto& [sum, expiry] = states[event.key];
        const std::int64_t now = wall_clock();
        if (std::exchange(expiry, now + 3600 * second) < now) sum = 0;
        checksum += digest(event.key, 0, sum += event.value);
    }
    return checksum;
}

std::uint64_t keyed_in_time_order(Events events) {
    using Item = std::tuple<std::int64_t, std::size_t, std::uint64_t, std::uint64_t>;
    std::priority_queue<Item, std::vector<Item>, std::greater<>> waiting;
    Sums sums;
    std::uint64_t checksum = 0;
    const auto release = [&](std::int64_t watermark) {
        for (; !waiting.empty() && std::get<0>(waiting.top()) < watermark; waiting.pop()) {
            const auto [time, serial, key, value] = waiting.top();
            checksum += digest(key, 0, sums[key] += value);
        }
    };
    for (std::size_t i = 0; i < events.count; ++i) {
        const Event event = events(i);
        waiting.emplace(event.time.count(), i, event.key, event.value);
        release(event.time.count() - lag);
    }
    release(INT64_MAX);
    return checksum;
}

/// Calls `add(pane, event)` on the event's second, and `close(start, pane)` on each second that has ended.
template <class Pane>
void by_seconds(Events events, auto add, auto close) {
    std::array<Pane, 2> open;
    std::int64_t oldest = 0;
    const auto close_oldest = [&] {
        Pane& pane = open[static_cast<std::size_t>(oldest % 2)];
        close(oldest++ * second, pane);
        pane.clear();
    };
    for (std::size_t i = 0; i < events.count; ++i) {
        const Event event = events(i);
        if (event.time.count() - lag >= (oldest + 1) * second) close_oldest();
        add(open[static_cast<std::size_t>(event.time.count() / second % 2)], event);
    }
    for (int i = 0; i < 5; ++i) close_oldest();
}

constexpr auto add_value = [](Sums& sums, const Event& event) { sums[event.key] += event.value; };

std::uint64_t tumbling(Events events) {
    std::uint64_t checksum = 0;
    by_seconds<Sums>(events, add_value, [&](std::int64_t start, const Sums& sums) {
        for (const auto& [key, sum] : sums) checksum += digest(key, start, sum);
    });
    return checksum;
}

std::uint64_t sliding(Events events) {
    struct Ring {
        std::array<std::uint64_t, 4> sums{};
        std::int64_t last = 0;
    };
    std::unordered_map<std::uint64_t, Ring> recent;
    std::uint64_t checksum = 0;
    by_seconds<Sums>(events, add_value, [&](std::int64_t start, const Sums& sums) {
        const auto slot = static_cast<std::size_t>(start / second);
        for (const auto& [key, sum] : sums) {
            Ring& ring = recent[key];
            ring.sums[slot % 4] = sum;
            ring.last = start;
        }
        for (auto at = recent.begin(); at != recent.end();) {
            Ring& ring = at->second;
            checksum +=
                digest(at->first, start - 3 * second, ring.sums[0] + ring.sums[1] + ring.sums[2] + ring.sums[3]);
            ring.sums[(slot + 1) % 4] = 0;
            at = ring.last == start - 3 * second ? recent.erase(at) : std::next(at);
        }
    });
    return checksum;
}

std::uint64_t session(Events events) {
    struct Session {
        std::int64_t start;
        std::int64_t last;
        std::uint64_t sum;
    };
    constexpr std::int64_t gap = 300 * millisecond;
    std::unordered_map<std::uint64_t, std::vector<Session>> open;
    std::uint64_t checksum = 0;
    const auto sweep = [&](std::int64_t watermark) {
        for (auto at = open.begin(); at != open.end();) {
            std::erase_if(at->second, [&](const Session& old) {
                if (old.last + gap <= watermark) checksum += digest(at->first, old.start, old.sum);
                return old.last + gap <= watermark;
            });
            at = at->second.empty() ? open.erase(at) : std::next(at);
        }
    };
    std::int64_t swept = 0;
    for (std::size_t i = 0; i < events.count; ++i) {
        const Event event = events(i);
        Session joined{event.time.count(), event.time.count(), event.value};
        std::vector<Session>& own = open[event.key];
        std::erase_if(own, [&](const Session& other) {
            if (other.start >= joined.last + gap || joined.start >= other.last + gap) return false;
            joined = {std::min(joined.start, other.start), std::max(joined.last, other.last), joined.sum + other.sum};
            return true;
        });
        own.push_back(joined);
        if (event.time.count() > swept + gap) sweep((swept = event.time.count()) - lag);
    }
    sweep(INT64_MAX);
    return checksum;
}

std::uint64_t by_count(Events events) {
    std::unordered_map<std::uint64_t, std::pair<int, std::uint64_t>> open;
    std::uint64_t checksum = 0;
    for (std::size_t i = 0; i < events.count; ++i) {
        const Event event = events(i);
        auto& [count, sum] = open[event.key];
        sum += event.value;
        if (++count < 16) continue;
        checksum += digest(event.key, 0, sum);
        open.erase(event.key);
    }
    for (const auto& [key, rest] : open) checksum += digest(key, 0, rest.second);
    return checksum;
}

std::uint64_t sliding_by_count(Events events) {
    struct Latest {
        std::vector<std::uint64_t> values;
        std::size_t count = 0;
        std::uint64_t sum = 0;
    };
    std::unordered_map<std::uint64_t, Latest> open;
    std::uint64_t checksum = 0;
    for (std::size_t i = 0; i < events.count; ++i) {
        const Event event = events(i);
        Latest& latest = open[event.key];
        if (latest.count < 100) latest.values.push_back(0);
        latest.sum += event.value - std::exchange(latest.values[latest.count++ % 100], event.value);
        checksum += digest(event.key, 0, latest.sum);
    }
    return checksum;
}

std::uint64_t by_wall_clock(Events events) {
    Sums sums;
    std::uint64_t checksum = 0;
    std::int64_t current = 0;
    for (std::size_t i = 0; i <= events.count; ++i) {
        if (const std::int64_t now = wall_clock() / second; std::exchange(current, now) != now || i == events.count) {
            for (const auto& [key, sum] : sums) checksum += key * sum;
            sums.clear();
        }
        add_value(sums, events(i));
    }
    return checksum;
}

std::uint64_t join(Events events) {
    using Sides = std::unordered_map<std::uint64_t, std::array<std::vector<Event>, 2>>;
    std::uint64_t checksum = 0;
    by_seconds<Sides>(
        events, [](Sides& sides, const Event& event) { sides[event.key][event.value % 2].push_back(event); },
        [&](std::int64_t start, const Sides& pane) {
            for (const auto& [key, sides] : pane) {
                for (const Event& left : sides[0]) {
                    for (const Event& right : sides[1]) checksum += digest(key, start, left.value * right.value);
                }
            }
        });
    return checksum;
}

constexpr operator_contestant all[] = {{"filter and map", lambdas},
                                       {"batch", batch},
                                       {"reduce", reduce},
                                       {"reduce, combined", reduce},
                                       {"keyed with expiry", keyed_with_expiry},
                                       {"keyed by event time", keyed_in_time_order},
                                       {"tumbling", tumbling},
                                       {"sliding", sliding},
                                       {"session", session},
                                       {"tumbling by count", by_count},
                                       {"sliding by count", sliding_by_count},
                                       {"tumbling by wall clock", by_wall_clock},
                                       {"join", join}};

} // namespace

std::span<const operator_contestant> operators_by_hand() { return all; }

} // namespace bench
