// Seeded, disordered input for the operators that go by event time.
#pragma once

#include "support/support.hpp"

#include <sleet/operators.hpp>
#include <sleet/testing.hpp>

namespace support {

using millis = std::chrono::milliseconds;

struct Event {
    int key;
    millis time;
    int id; ///< Unique.

    auto operator<=>(const Event&) const = default;
};

using ByKey = sleet::by_key<&Event::key>;
using ByTime = sleet::by_time<&Event::time>;
using KeyFields = sleet::fields<&Event::key>;

/// Times drift up from `start` with some silences, and stray back by up to 30 ms.
inline std::vector<Event> make_events(std::mt19937& random, std::int64_t start, int count) {
    std::vector<Event> events;
    const int keys = draw(random, 1, 12);
    for (int id = 0; id < count; ++id) {
        start += draw(random, 0, 40) == 0 ? draw(random, 0, 90) : draw(random, 0, 2);
        events.push_back({draw(random, 1, keys), millis{start - draw(random, 0, 30)}, id});
    }
    return events;
}

struct Judged {
    std::vector<Event> punctual;
    std::vector<Event> late;
};

/// With the events dealt round `tasks` spout tasks. Both lists are sorted.
inline Judged judge(const std::vector<Event>& events, std::size_t tasks, millis lag) {
    Judged all;
    for (std::size_t i = 0; i < events.size(); ++i) {
        bool late = false;
        for (std::size_t j = i % tasks; j < i; j += tasks)
            late |= events[j].time > events[i].time && events[j].time - events[i].time > lag;
        (late ? all.late : all.punctual).push_back(events[i]);
    }
    std::ranges::sort(all.punctual);
    std::ranges::sort(all.late);
    return all;
}

/// Deals its events round its tasks, tracked, and counts the answers.
struct TrackedEvents {
    using output = Event;
    using message_id = int;
    std::vector<Event> events;
    std::chrono::nanoseconds pause{};
    long acks = 0;
    long fails = 0;

    sleet::task<> run(auto& ctx) {
        for (std::size_t i = ctx.task_index(); i < events.size(); i += ctx.task_count()) {
            if (pause.count() > 0) co_await ctx.sleep_for(pause);
            const bool go_on = co_await ctx.ready();
            if (!go_on) break;
            ctx.emit_tracked(events[i].id, events[i]);
        }
    }
    void ack(int /*id*/, auto& /*ctx*/) { ++acks; }
    void fail(int /*id*/, auto& /*ctx*/) { ++fails; }
};

/// An aggregate that shows exactly which events it was given.
struct Ids {
    std::vector<int> ids;

    void add(const Event& event) { ids.push_back(event.id); }
    void merge(const Ids& later) { ids.insert(ids.end(), later.ids.begin(), later.ids.end()); }
    [[nodiscard]] std::vector<int> result() const {
        std::vector<int> sorted = ids;
        std::ranges::sort(sorted);
        return sorted;
    }
};

} // namespace support
