#pragma once

#include <sleet/state/aggregates.hpp>
#include <sleet/state/clocks.hpp>
#include <sleet/state/holdings.hpp>
#include <sleet/state/timed_table.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <utility>

namespace sleet::detail {

/// The open session windows of all keys. It is used as `panes` is.
template <class Key, class Aggregate, std::int64_t Gap>
class sessions {
public:
    holdings<std::uint64_t> inputs; ///< By session.

    [[gnu::always_inline]] bool add(const auto& key, std::int64_t time, auto change, auto& ctx) {
        if (time < reached_) [[unlikely]]
            return false;
        auto* const known = keys_.table.find(key);
        std::uint64_t id = 0;
        if (known != nullptr && known->value.newest.covers(time)) [[likely]] {
            run& newest = known->value.newest;
            change(newest.value);
            newest.last = std::max(newest.last, time);
            id = newest.id;
        } else {
            id = add_apart(known, key, time, change);
        }
        inputs.hold([=] { return id; }, ctx);
        return true;
    }

    void advance(std::int64_t time, auto& ctx, auto emit) {
        reached_ = time;
        while (auto* const due = keys_.pop(time)) {
            auto& earlier = due->value.earlier;
            if (!earlier) {
                auto last = keys_.table.extract(*due);
                fire(last.key, last.value.newest, ctx, emit);
            } else {
                auto first = earlier->extract(earlier->begin());
                if (earlier->empty()) earlier.reset();
                keys_.schedule(*due);
                fire(due->key, first.mapped(), ctx, emit);
            }
        }
    }

    void finish(auto& ctx, auto emit) {
        for (auto& each : std::exchange(keys_, {}).table) {
            if (each.value.earlier) {
                for (auto& [start, old] : *each.value.earlier) fire(each.key, old, ctx, emit);
            }
            fire(each.key, each.value.newest, ctx, emit);
        }
    }

    [[nodiscard]] wide next_end() const { return keys_.earliest(); }
    [[nodiscard]] wide earliest_start() const {
        return starts_.empty() ? reached_ : std::min<wide>(reached_, wide{starts_.begin()->first} * Gap);
    }

private:
    struct run {
        std::int64_t start = 0;
        std::int64_t last = 0;
        std::uint64_t id = 0;
        Aggregate value{};

        [[nodiscard]] wide end() const { return wide{last} + Gap; }
        [[nodiscard]] bool covers(std::int64_t time) const { return time >= start && time < end(); }
    };

    /// A key has several only while the watermark lags behind a gap.
    struct runs {
        run newest;
        std::unique_ptr<std::map<std::int64_t, run>> earlier; ///< By start. Null rather than empty.

        [[nodiscard]] std::int64_t due() const { return saturate((earlier ? earlier->begin()->second : newest).end()); }
    };
    using table = timed_table<Key, runs>;

    /// Returns the id of the session that has the tuple.
    [[gnu::noinline]] std::uint64_t add_apart(typename table::value_type* known, const auto& key, std::int64_t time,
                                              auto& change) {
        std::uint64_t id = ++serial_;
        const auto lone = [&] {
            run made{time, time, id};
            change(made.value);
            note_start(time, 1);
            return made;
        };
        if (known == nullptr) known = &keys_.table.update(key, [&](runs& fresh) { fresh.newest = lone(); });
        else id = insert(known->value, lone());
        keys_.schedule(*known);
        return id;
    }

    std::uint64_t insert(runs& open, run&& lone) {
        if (!open.earlier) open.earlier = std::make_unique<std::map<std::int64_t, run>>();
        auto& all = *open.earlier;
        all.emplace_hint(all.end(), open.newest.start, std::move(open.newest));
        if (const run& last = std::prev(all.end())->second; lone.start >= last.end()) {
            open.newest = std::move(lone);
            return open.newest.id;
        }
        const auto next = all.upper_bound(lone.start);
        const bool joins_previous = next != all.begin() && std::prev(next)->second.covers(lone.start);
        if (joins_previous) lone = unite(std::move(all.extract(std::prev(next)).mapped()), lone);
        if (next != all.end() && next->first < lone.end()) {
            run later = std::move(all.extract(next).mapped());
            lone = joins_previous ? unite(std::move(lone), later) : unite(std::move(later), lone);
        }
        const std::uint64_t id = lone.id;
        all.emplace(lone.start, std::move(lone));
        open.newest = std::move(all.extract(std::prev(all.end())).mapped());
        if (all.empty()) open.earlier.reset();
        return id;
    }

    run unite(run&& kept, run& other) {
        merge_whole(kept.value, std::move(other.value));
        inputs.merge(other.id, kept.id);
        note_start(std::max(kept.start, other.start), -1);
        return {std::min(kept.start, other.start), std::max(kept.last, other.last), kept.id, std::move(kept.value)};
    }

    void note_start(std::int64_t start, std::int64_t change) {
        const auto bucket = starts_.try_emplace(floor_divide(start, Gap)).first;
        bucket->second += change;
        if (bucket->second == 0) starts_.erase(bucket);
    }

    void fire(const Key& key, run& ended, auto& ctx, auto& emit) {
        note_start(ended.start, -1);
        inputs.release([&] { return ended.id; }, ctx,
                       [&] { emit(key, ended.start, ended.end(), std::move(ended.value)); });
    }

    table keys_;
    std::map<std::int64_t, std::int64_t> starts_; ///< How many open sessions start in each span of `Gap`.
    std::int64_t reached_ = INT64_MIN;
    std::uint64_t serial_ = 0;
};

} // namespace sleet::detail
