#pragma once

#include <sleet/coroutine/frame.hpp>
#include <sleet/plan/plan.hpp>
#include <sleet/runtime/crew.hpp>
#include <sleet/runtime/steering.hpp>
#include <sleet/support/owner.hpp>
#include <sleet/system/thread.hpp>

#include <cstddef>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace sleet::detail {

/// A real job: a crew with a thread for each executor.
class engine final : public crew {
public:
    struct options {};

    [[gnu::cold]] engine(const blueprint& design, config layers, options /*none*/)
        : crew(design, std::move(layers), nullptr), pinned_(parts().settings_of(0).get(keys::pin_workers, false)) {}

    engine(const engine&) = delete;
    engine& operator=(const engine&) = delete;

    [[gnu::cold, gnu::noinline]] ~engine() {
        if (current() == this) std::terminate(); // A task cannot destroy its own job, and would hang trying.
        job.stop();
        await_end();
    }

    void wait() {
        check_caller("wait for");
        await_end();
        report();
    }

    /// Returns the new plan.
    plan rebalance(const config& changes) {
        check_caller("rebalance");
        const std::lock_guard turn{steering_mutex_};
        const plan next = layout().rebalanced(changes);
        steer([&](steering& helm) { helm.rebalance(next); });
        return next;
    }

    void set_active(bool on) {
        check_caller(on ? "activate" : "deactivate");
        const std::lock_guard turn{steering_mutex_};
        steer([&](steering& helm) { helm.set_active(on); });
    }

private:
    /// The engine whose executor the calling thread is. Not inlined, so that no coroutine remembers the answer.
    [[gnu::noinline]] static const engine*& current() {
        static thread_local const engine* driven = nullptr;
        return driven;
    }

    void check_caller(std::string_view action) const {
        if (current() == this) raise<std::logic_error>({"a task cannot ", action, " its own job"});
    }

    template <class Change>
    void steer(Change change) {
        std::unique_lock lock{mutex};
        auto* helm = helm_.find<steering>();
        if (helm == nullptr) helm = &helm_.make<steering>(*this);
        change(*helm);
        changed.wait(lock, [&] { return helm->is_settled(); });
        join_vacated();
    }

    [[gnu::cold]] void man(seat& place) override {
        const std::string_view component = parts().layout().components()[place.component].name;
        if (place.thread.joinable()) place.thread.join();
        const auto run = [](void* taken) {
            seat& own = *static_cast<seat*>(taken);
            static_cast<engine*>(own.of)->drive(own);
        };
        place.thread = system::start_thread(component, decimal{place.number}, run, &place);
    }

    [[gnu::cold]] void place(seat& place, std::size_t worker, std::size_t workers) override {
        if (pinned_) cpus_.pin(place.thread.native_handle(), worker, workers);
    }

    void drive(seat& place) {
        current() = this;
        const frame_pool::scope frames;
        executor& work = place.work;
        const duration patience = parts().settings_of(place.component).get(keys::spin_wait, duration{});
        std::unique_lock lock{mutex}; // Held by whoever started this thread, until it is named and placed.
        do {
            lock.unlock();
            while (work.has_tasks()) {
                if (!work.step() && work.has_tasks() && !(patience > duration{} && work.spin(patience))) work.rest();
            }
            work.leave();
            lock.lock();
        } while (work.has_tasks());
        vacate(place);
    }

    [[gnu::cold]] void await_end() {
        std::unique_lock lock{mutex};
        while (!has_ended()) changed.wait(lock);
        join_vacated();
    }

    void join_vacated() {
        for (seat* const each : seats()) {
            if (!each->manned && each->thread.joinable()) each->thread.join();
        }
    }

    bool pinned_;
    system::cpu_set cpus_;
    std::mutex steering_mutex_;
    owner helm_;
};

} // namespace sleet::detail
