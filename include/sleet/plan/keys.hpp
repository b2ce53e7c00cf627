// The keys that sleet itself reads, and what they may hold.
#pragma once

#include <sleet/plan/setting.hpp>
#include <sleet/support/text.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace sleet::detail {

inline constexpr std::int64_t max_executors = 16'384;
inline constexpr std::int64_t max_tasks = 1'000'000;

struct known_key {
    enum class kind : unsigned char { count, seconds, flag };
    enum class scope : unsigned char { topology, component, both };

    std::string_view name;
    kind holds;
    scope applies_to;
    std::string_view preset; ///< Its value in the defaults.
    std::int64_t least = 0;  ///< A count, or nanoseconds.
    std::int64_t most = 0;

    constexpr operator std::string_view() const { return name; }

    constexpr void check(const setting& given) const {
        if (given.layer() == layer::defaults) return;
        if (applies_to == (given.component().empty() ? scope::component : scope::topology)) {
            given.refuse(applies_to == scope::topology ? "can be set only for the whole topology"
                                                       : "can be set only for a component");
        }
        if (given.value() == "null") return;
        if (holds == kind::flag) (void)given.as<bool>();
        if (holds == kind::seconds && given.as<std::chrono::nanoseconds>().count() < least)
            given.refuse(least > 0 ? "is not positive" : "is negative");
        if (holds != kind::count) return;
        if (const auto count = given.as<std::int64_t>(); count < least || count > most) {
            given.refuse(join({"is not between ", decimal{least}, " and ", decimal{most}}));
        }
    }
};

namespace keys {
using enum known_key::kind;
using enum known_key::scope;

inline constexpr known_key workers{"topology.workers", count, topology, "1", 1, max_executors};
inline constexpr known_key executors{"sleet.executors", count, component, "1", 1, max_executors};
inline constexpr known_key tasks{"topology.tasks", count, both, "null", 0, max_tasks};
inline constexpr known_key max_task_parallelism{"topology.max.task.parallelism", count, both, "null", 1, INT32_MAX};
inline constexpr known_key ackers{"topology.acker.executors", count, topology, "null", 0, max_executors};
inline constexpr known_key max_spout_pending{"topology.max.spout.pending", count, both, "null", 1, INT32_MAX};
inline constexpr known_key message_timeout{"topology.message.timeout.secs", seconds, topology, "30", 1};
inline constexpr known_key tick_period{"topology.tick.tuple.freq.secs", seconds, both, "null", 1};
inline constexpr known_key debug{"topology.debug", flag, both, "false"};
inline constexpr known_key pin_workers{"sleet.pin.workers", flag, topology, "false"};
inline constexpr known_key spin_wait{"sleet.spin.wait.secs", seconds, both, "0"};

inline constexpr std::array all{workers,         executors,   tasks, max_task_parallelism, ackers,   max_spout_pending,
                                message_timeout, tick_period, debug, pin_workers,          spin_wait};
} // namespace keys

/// Whether they differ only in case, or by one letter that is wrong, missing or extra.
constexpr bool is_near_miss(std::string_view given, std::string_view key) {
    if (is_one_of(given, {key})) return true;
    while (!given.empty() && key.starts_with(given.front())) given.remove_prefix(1), key.remove_prefix(1);
    while (!given.empty() && key.ends_with(given.back())) given.remove_suffix(1), key.remove_suffix(1);
    return given.size() <= 1 && key.size() <= 1;
}

[[gnu::cold]] constexpr void check_value(const setting& given) {
    for (const known_key& key : keys::all) {
        if (key.name == given.key()) key.check(given);
        else if (is_near_miss(given.key(), key)) given.refuse(join({"would be ignored; did you mean ", key, "?"}));
    }
}

} // namespace sleet::detail
