// A tracked graph with every grouping and every way to anchor, and an oracle that counts each tree's open tuples.
//
//     source -+- shuffle -> fork -- chained -> inline -- fields -+-> batch -- partial_key -> sink
//             +- all -----> deal (a coroutine) --------- direct -+     +----- global -----> last
#pragma once

#include "support.hpp"

#include <deque>

namespace support {

/// One emit of one id. A replay is another.
struct Attempt {
    std::size_t task = 0;
    int id = 0;
    std::atomic<long> open = 0; ///< Tuples of its tree that are not processed yet.
    std::atomic<bool> spoiled = false;
    int verdicts = 0;
};

struct Twig {
    std::vector<Attempt*> roots;
    unsigned value;

    void count(long change) const {
        for (Attempt* root : roots) root->open += change;
    }
    void spoil() const {
        for (Attempt* root : roots) root->spoiled = true;
    }
};

struct TreeSource {
    using output = Twig;
    using message_id = Attempt*;
    int count;
    std::size_t cap;
    int sent = 0;
    int acked = 0;
    int stopped = 0;
    int timeouts = 0;
    int wrongs = 0;
    std::deque<Attempt> attempts{};

    sleet::task<> run(auto& ctx) {
        while (sent < count && co_await ctx.ready()) {
            send(sent++, ctx);
            if (ctx.pending() > cap) ++wrongs;
        }
    }

    bool send(int id, auto& ctx) {
        Attempt& attempt = attempts.emplace_back();
        attempt.task = ctx.task_index();
        attempt.id = id;
        attempt.open = static_cast<long>(1 + ctx.task_count("deal"));
        if (ctx.emit_tracked(&attempt, Twig{{&attempt}, static_cast<unsigned>(attempts.size())})) return true;
        attempts.pop_back();
        return false;
    }

    void ack(Attempt* attempt, auto& ctx) {
        ++attempt->verdicts;
        ++acked;
        if (attempt->task != ctx.task_index() || attempt->open != 0 || attempt->spoiled) ++wrongs;
    }

    void fail(Attempt* attempt, auto& ctx) {
        ++attempt->verdicts;
        if (attempt->task != ctx.task_index()) ++wrongs;
        if (ctx.failure() == sleet::failure::timed_out) ++timeouts;
        if (!send(attempt->id, ctx)) ++stopped;
    }
};

/// Makes each step go wrong for `percent` of its tuples, in one of three ways.
class Gremlin {
public:
    using output = Twig;
    explicit Gremlin(unsigned percent) : percent_(percent) {}

    /// Spoils the tuple, or else returns true.
    bool survives(const Twig& twig, auto& ctx) {
        // From the tuple too, or each rebuilt task would repeat the same draws.
        state_ = (state_ + twig.value + ctx.task_id()) * 6364136223846793005U + 1442695040888963407U;
        const auto draw = static_cast<unsigned>(state_ >> 33U) % 300;
        if (draw >= 3 * percent_) return true;
        twig.spoil();
        if (draw % 3 == 0) throw std::runtime_error("gremlin");
        if (draw % 3 == 1) ctx.fail();
        else (void)ctx.hold();
        return false;
    }

private:
    unsigned percent_;
    std::uint64_t state_ = 0;
};

/// Emits none, one or two children.
struct Fork : Gremlin {
    using Gremlin::Gremlin;
    void execute(const Twig& twig, auto& ctx) {
        if (!survives(twig, ctx)) return;
        const unsigned children = twig.value % 3;
        twig.count(children);
        for (unsigned i = 0; i < children; ++i) ctx.emit(Twig{twig.roots, twig.value / 3 + i});
        twig.count(-1);
    }
};

struct Deal : Gremlin {
    using Gremlin::Gremlin;
    sleet::task<> run(auto& ctx) {
        while (auto twig = co_await ctx.next()) {
            if (!survives(*twig, ctx)) continue;
            if (twig->value % 16 == 0) co_await ctx.sleep_for(10us);
            twig->count(1);
            ctx.emit_direct(twig->value % ctx.task_count("batch"), *twig);
            twig->count(-1);
        }
    }
};

/// Holds three tuples, and emits one that descends from them all.
struct Batch : Gremlin {
    using Gremlin::Gremlin;
    std::vector<Twig> twigs;
    std::vector<sleet::held> handles;

    void execute(const Twig& twig, auto& ctx) {
        if (!survives(twig, ctx)) return;
        twigs.push_back(twig);
        handles.push_back(ctx.hold());
        if (twigs.size() == 3 || ctx.flushed()) flush(ctx);
    }
    void unblock(auto& ctx) { flush(ctx); }
    void flush(auto& ctx) {
        if (twigs.empty()) return;
        Twig joint{{}, 0};
        for (const Twig& twig : twigs)
            joint.roots.insert(joint.roots.end(), twig.roots.begin(), twig.roots.end()), joint.value += twig.value;
        joint.count(2);
        ctx.emit_anchored(handles, joint);
        for (const Twig& twig : std::exchange(twigs, {})) twig.count(-1);
        for (sleet::held& handle : std::exchange(handles, {})) handle.ack();
    }
};

struct Leaf : Gremlin {
    using Gremlin::Gremlin;
    void execute(const Twig& twig, auto& ctx) {
        if (survives(twig, ctx)) twig.count(-1);
    }
};

using Restart = sleet::restart_on_error<1'000'000, 0>;

using Trees =
    topology<spout<"source", TreeSource>, bolt<"fork", Fork, sleet::skip_errors, from<"source", shuffle>>,
             bolt<"inline", Fork, Restart, from<"fork", sleet::chained>>,
             bolt<"deal", Deal, sleet::skip_errors, from<"source", sleet::all>>,
             bolt<"batch", Batch, Restart, from<"inline", sleet::fields<&Twig::value>>, from<"deal", sleet::direct>>,
             bolt<"sink", Leaf, sleet::skip_errors, from<"batch", sleet::partial_key<&Twig::value>>>,
             bolt<"last", Leaf, sleet::skip_errors, from<"batch", sleet::global>>>;

/// Calls `make(config, with...)` with random counts.
auto make_trees(std::mt19937& random, int ids, unsigned percent, auto make) {
    const auto cap = std::size_t{1} << draw(random, 0, 9);
    sleet::config counts = sleet::config{}.ackers(draw(random, 1, 3)).max_spout_pending(cap).message_timeout(1h);
    for (const char* name : {"source", "fork", "deal", "batch", "sink"}) {
        counts.executors(name, draw(random, 1, 2));
        counts.tasks(name, draw(random, 1, 3));
    }
    return make(counts, with<"source">(ids, cap), with<"fork">(percent), with<"inline">(percent), with<"deal">(percent),
                with<"batch">(percent), with<"sink">(percent), with<"last">(percent));
}

/// Every attempt had one verdict, no ack was early, nothing waited for a timeout, and every id was acked in the end
/// unless a stop came first.
void check_trees(const auto& job, bool was_stopped) {
    for (const TreeSource& source : job.template instances<"source">()) {
        REQUIRE(source.wrongs == 0);
        REQUIRE(source.timeouts == 0);
        REQUIRE(std::ranges::all_of(source.attempts, [](const Attempt& attempt) { return attempt.verdicts == 1; }));
        REQUIRE(source.acked + source.stopped == source.sent);
        if (!was_stopped) REQUIRE(source.acked == source.count);
    }
}

} // namespace support
