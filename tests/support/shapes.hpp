// A graph with a chain, a fan-out, a diamond and a fan-in, whose bolts check the order of every pair of tasks.
//
//     source -+-> left ---> inline -+-> join -> sink
//             +-> right ------------+
#pragma once

#include "support.hpp"

namespace support {

struct Item {
    std::uint64_t value;
    std::size_t sender; ///< A task id.
    long sequence;      ///< Grows with each of the sender's emits.
};

/// How many tuples a step makes of one, and their values: a filter, a map or a flat map, as `value` decides.
template <int Salt>
void expand(std::uint64_t value, auto emit) {
    for (std::uint64_t copy = 0; copy < (value / 7 + Salt) % 3; ++copy) emit(value * 31 + copy + Salt);
}

struct Ordered {
    using output = Item;
    long sent = 0;
    long out_of_order = 0;
    std::map<std::size_t, long> last;

    void send(std::uint64_t value, auto& ctx) { ctx.emit(Item{value, ctx.task_id(), ++sent}); }
    void receive(const Item& item) {
        if (std::exchange(last[item.sender], item.sequence) >= item.sequence) ++out_of_order;
    }
};

struct ItemSource : Ordered {
    long count;
    explicit ItemSource(long items) : count(items) {}

    sleet::task<> run(auto& ctx) {
        for (std::uint64_t value = ctx.task_index() << 32U; sent < count && co_await ctx.ready();) send(value++, ctx);
    }
};

template <int Salt>
struct Step : Ordered {
    void execute(const Item& item, auto& ctx) {
        receive(item);
        expand<Salt>(item.value, [&](std::uint64_t value) { send(value, ctx); });
    }
};

/// Its count lives in a local of the coroutine until the end.
struct Join : Ordered {
    long received = 0;

    sleet::task<> run(auto& ctx) {
        long count = 0;
        while (auto item = co_await ctx.next()) {
            ++count;
            receive(*item);
            send(item->value, ctx);
        }
        received = count;
    }
};

struct ItemSink : Ordered {
    std::vector<std::uint64_t> seen;
    std::set<std::uint64_t> keys;

    static std::uint64_t key_of(const Item& item) { return item.value % 101; }
    void execute(const Item& item, auto& /*ctx*/) {
        receive(item);
        seen.push_back(item.value);
        keys.insert(key_of(item));
    }
};

using Diamond =
    topology<bolt<"sink", ItemSink, from<"join", sleet::fields<&ItemSink::key_of>>>,
             bolt<"join", Join, from<"inline", sleet::local_or_shuffle>, from<"right", sleet::none>>,
             bolt<"inline", Step<3>, from<"left", sleet::chained>>, bolt<"left", Step<1>, from<"source", shuffle>>,
             bolt<"right", Step<2>, from<"source", sleet::partial_key<&Item::value>>>, spout<"source", ItemSource>>;

inline const std::vector<std::string> diamond_threads{"source", "left", "right", "join", "sink"};

inline sleet::config random_counts(std::mt19937& random) {
    sleet::config counts;
    counts.workers(draw(random, 1, 3));
    for (const std::string& name : diamond_threads) {
        counts.executors(name, draw(random, 1, 4));
        counts.tasks(name, draw(random, 1, 7));
    }
    return counts;
}

/// Compares a finished job with the same steps done in a plain loop.
void check_diamond(const auto& job) {
    std::vector<std::uint64_t> expected;
    const auto keep = [&](std::uint64_t value) { expected.push_back(value); };
    for (std::uint64_t first = 0; const ItemSource& source : job.template instances<"source">()) {
        for (std::uint64_t value = first; value < first + static_cast<std::uint64_t>(source.sent); ++value) {
            expand<1>(value, [&](std::uint64_t next) { expand<3>(next, keep); });
            expand<2>(value, keep);
        }
        first += std::uint64_t{1} << 32U;
    }
    std::ranges::sort(expected);
    const bool same = gathered(job.template instances<"sink">()) == expected;
    REQUIRE(same);
    REQUIRE(total(job.template instances<"join">(), &Join::received) == std::ssize(expected));

    const auto disorder = [](const auto&... components) { return (total(components, &Ordered::out_of_order) + ...); };
    REQUIRE(disorder(job.template instances<"left">(), job.template instances<"right">(),
                     job.template instances<"inline">(), job.template instances<"join">(),
                     job.template instances<"sink">()) == 0);

    std::multiset<std::uint64_t> keys;
    for (const ItemSink& task : job.template instances<"sink">()) keys.insert(task.keys.begin(), task.keys.end());
    REQUIRE(std::ranges::adjacent_find(keys) == keys.end());
}

} // namespace support
