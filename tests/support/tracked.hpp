// What the tests of acking share.
#pragma once

#include "support.hpp"

#include <sleet/testing.hpp>

namespace support {

using instant = std::chrono::steady_clock::time_point;
inline constexpr sleet::testing::scenario calm{.stalls = 0, .rebalances = 0};

/// Emits 0 to `count` - 1, each as its own id, and keeps the verdicts.
struct TrackedIds {
    using output = int;
    using message_id = int;
    int count;
    bool replays = false;
    bool asks = true;
    int sent = 0;
    std::size_t most_pending = 0;
    std::map<int, instant> sent_at{};
    std::vector<int> acked{};
    std::vector<std::pair<sleet::failure, std::chrono::nanoseconds>> failed{};
    std::size_t pending_at_close = 1;

    sleet::task<> run(auto& ctx) {
        while (sent < count) {
            if (asks) {
                const bool go_on = co_await ctx.ready();
                if (!go_on) break;
            }
            send(sent++, ctx);
        }
    }
    void send(int id, auto& ctx) {
        sent_at[id] = ctx.now();
        ctx.emit_tracked(id, id);
        most_pending = std::max(most_pending, ctx.pending());
    }
    void ack(int id, auto& /*ctx*/) { acked.push_back(id); }
    void fail(int id, auto& ctx) {
        failed.emplace_back(ctx.failure(), ctx.now() - sent_at[id]);
        if (replays) send(id, ctx);
    }
    void close(auto& ctx) { pending_at_close = ctx.pending(); }
};

/// Fails each number that many times.
struct Picky {
    std::map<int, int> tries;
    void execute(int number, auto& ctx) {
        if (++tries[number] <= number) ctx.fail();
    }
};

} // namespace support
