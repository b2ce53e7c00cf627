#pragma once

#include <sleet/plan/config.hpp>
#include <sleet/runtime/crew.hpp>
#include <sleet/runtime/steering.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/support/join.hpp>
#include <sleet/testing/waits.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace sleet {
namespace testing {

/// What happens to a simulated job. The seed picks the order of executors, the sizes of batches and queues, and the
/// moments of all that is injected.
struct scenario {
    std::uint64_t seed = 0;
    double fails = 0;          ///< The share of bolts' acks that are turned into fails.
    double stalls = 0.02;      ///< The share of steps after which the executor gets no core for a while.
    double rebalances = 0.005; ///< The share of steps after which the job is rebalanced at random.
    std::chrono::nanoseconds longest_stall = std::chrono::milliseconds{5};
    std::chrono::nanoseconds time_limit = std::chrono::hours{24}; ///< A job that runs longer is reported as stuck.
};

/// No task can go on, or the scenario's time limit has passed. `what()` says who waits for whom.
class deadlock_error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace testing

namespace detail {

/// Drives the real executors on the calling thread, one step at a time, under a virtual clock.
class simulated_crew final : simulator, public crew {
public:
    struct options {
        testing::scenario story;
        bool work_takes_time = true; ///< Each look at the clock then moves it by a microsecond.
    };

    /// The virtual clock starts here.
    static constexpr instant epoch{std::chrono::hours{1}};

    simulated_crew(const blueprint& design, config layers, const options& how)
        : crew(design, std::move(layers), this), story_(how.story), random_(story_.seed),
          lapse_(std::chrono::microseconds{how.work_takes_time ? 1 : 0}), limit_(epoch + bounded(story_.time_limit)),
          helm_(*this), reaches_(parts().layout().components().size()) {
        for (wiring::edge& edge : parts().wires().edges()) {
            edge.kind.limits.most = std::min(edge.kind.limits.most, window_limits::least << pick(8));
        }
        for (std::size_t c = 0; c < reaches_.size(); ++c) {
            reaches_[c].resize(reaches_.size());
            mark_downstream(c, c);
        }
    }

    simulated_crew(const simulated_crew&) = delete;
    simulated_crew& operator=(const simulated_crew&) = delete;
    ~simulated_crew() { abandon(); }

    using crew::has_ended;

    [[nodiscard]] instant time() const { return now_; }

    /// Steps until `done()`, the job's end, or the point where only time beyond `deadline` would bring more work.
    template <class Done>
    void run(instant deadline, Done done) {
        if (inside_ > 0) throw std::logic_error("a task cannot drive its own simulation");
        bool moving = true;
        while (moving && !has_ended() && !done() && now_ <= deadline) {
            if (helm_.is_settled() && chance(story_.rebalances)) rebalance_at_random();
            moving = step(deadline, nullptr);
            if (now_ > limit_ || (!moving && deadline == never)) give_up();
        }
        if (!moving && deadline != never) now_ = std::max(now_, deadline);
        if (!job.aborting()) return;
        abandon();
        report();
        if (!verdict_.empty()) throw testing::deadlock_error(verdict_);
    }

    void rebalance(const config& changes) {
        steer([&] { helm_.rebalance(layout_in_force().rebalanced(changes)); });
    }

    void set_active(bool on) {
        steer([&] { helm_.set_active(on); });
    }

    [[nodiscard]] std::string trace() {
        std::string lines;
        for (const record& each : trace_) {
            lines += join({decimal{std::chrono::nanoseconds{each.when - epoch}.count(), 3}, " us: ",
                           parts().layout().components()[each.component].name, each.what, decimal{each.number}, "\n"});
        }
        return lines;
    }

private:
    struct record {
        instant when;
        std::size_t component;
        const char* what;
        std::size_t number;
    };

    struct seat_state {
        instant stalled_until;
        bool stepping = false;
    };

    instant now() override { return now_ += lapse_; }
    std::size_t batch_size() override { return 1 + pick(std::size_t{1} << pick(6)); }

    bool injects_fail() override {
        if (!chance(story_.fails)) return false;
        trace_.push_back({now_, parts().acker(), " injects fail ", ++fails_});
        return true;
    }

    void wait_in_place(task_core& waiting, instant deadline) override {
        if (step(deadline, &waiting)) {
            if (now_ > limit_) give_up();
        } else if (deadline == never) {
            give_up();
        } else {
            now_ = std::max(now_, deadline);
        }
    }

    void man(seat& /*place*/) override { states_.resize(seats().size()); }

    // The standard fixes what the engine returns, but not what its distributions make of that.
    std::size_t pick(std::size_t count) { return random_() % count; }
    bool chance(double share) { return share > 0 && static_cast<double>(random_() >> 11U) < share * 0x1p53; }

    void mark_downstream(std::size_t from, std::size_t at) {
        for (const wiring::edge& edge : parts().wires().edges()) {
            if (edge.source != at || edge.source == parts().acker() || reaches_[from][edge.target]) continue;
            reaches_[from][edge.target] = true;
            mark_downstream(from, edge.target);
        }
    }

    /// Steps one executor, or moves the clock to when one has work. False if none has any by `deadline`.
    ///
    /// For a task that waits in place it takes only those downstream: any other might come to wait for that task.
    bool step(instant deadline, const task_core* waiting) {
        ready_.clear();
        instant next = never;
        for (std::size_t i = 0; i < seats().size(); ++i) {
            const seat& each = *seats()[i];
            if (!each.manned || states_[i].stepping) continue;
            if (waiting != nullptr && !reaches_[waiting->stages.head().component_index][each.component]) continue;
            const instant due = each.work.has_tasks() ? std::max(each.work.due(), states_[i].stalled_until) : now_;
            if (due <= now_) ready_.push_back(i);
            next = std::min(next, due);
        }
        if (!ready_.empty()) step_seat(ready_[pick(ready_.size())]);
        else if (next != never && next <= deadline) now_ = next;
        else return false;
        return true;
    }

    void step_seat(std::size_t index) {
        seat& chosen = *seats()[index];
        trace_.push_back({now_, chosen.component, " steps executor ", chosen.number});
        states_[index].stepping = true;
        ++inside_;
        chosen.work.step();
        --inside_;
        states_[index].stepping = false;
        if (!chosen.work.has_tasks()) {
            chosen.work.leave();
            const std::lock_guard lock{mutex};
            vacate(chosen);
        } else if (chance(story_.stalls)) {
            const auto longest = static_cast<std::size_t>(bounded(story_.longest_stall).count());
            states_[index].stalled_until = now_ + duration{pick(longest + 1)};
            trace_.push_back({now_, chosen.component, " stalls executor ", chosen.number});
        }
    }

    void rebalance_at_random() {
        const auto components = parts().layout().components();
        const component_plan& part = components[components[pick(components.size())].host];
        const std::size_t executors = 1 + pick(std::clamp<std::size_t>(part.tasks, 1, 16));
        const std::size_t workers = 1 + pick(3);
        trace_.push_back({now_, part.host, " is rebalanced to ", executors});
        const std::lock_guard lock{mutex};
        helm_.rebalance(layout_in_force().rebalanced(config{}.workers(workers).executors(part.name, executors)));
    }

    template <class Change>
    void steer(Change change) {
        const auto settled = [&] { return helm_.is_settled(); };
        run(never, settled);
        {
            const std::lock_guard lock{mutex};
            change();
        }
        run(never, settled);
    }

    void give_up() {
        if (job.aborting()) return;
        verdict_ = join({now_ > limit_ ? "still running at the time limit" : "deadlock", " with seed ",
                         decimal{story_.seed}, ":", describe_waits(parts())});
        job.abort();
    }

    void abandon() {
        job.abort();
        while (step(never, nullptr)) {}
    }

    testing::scenario story_;
    std::mt19937_64 random_;
    duration lapse_;
    instant now_ = epoch;
    instant limit_;
    steering helm_;
    std::vector<std::vector<bool>> reaches_; ///< By component: those downstream of it.
    std::vector<seat_state> states_;
    std::vector<std::size_t> ready_;
    std::vector<record> trace_;
    std::size_t inside_ = 0;
    std::size_t fails_ = 0;
    std::string verdict_;
};

} // namespace detail
} // namespace sleet
