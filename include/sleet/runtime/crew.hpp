#pragma once

#include <sleet/plan/plan.hpp>
#include <sleet/runtime/assembly.hpp>
#include <sleet/runtime/control.hpp>
#include <sleet/runtime/executor.hpp>
#include <sleet/support/list.hpp>
#include <sleet/support/log.hpp>
#include <sleet/support/owner.hpp>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <stdexcept>
#include <thread>
#include <utility>

namespace sleet::detail {

/// An assembly with its executors. What drives those is up to the derived class: threads, or a simulation.
class crew {
public:
    /// A component's `number`-th executor. It is kept when a rebalance has no use for it, since wakers may still ring.
    struct seat {
        executor work;
        crew* of;
        std::size_t component;
        std::size_t number;
        bool manned = false; ///< Guarded by `mutex`.
        std::thread thread;

        seat(crew& owner, std::size_t index, std::size_t rank)
            : work(owner.job), of(&owner), component(index), number(rank) {}
    };

    control job;
    std::mutex mutex;
    bool active = true;              ///< Whether the spouts may run. Guarded by `mutex`.
    bool drained = false;            ///< Whether it has ended with no abort before that. Guarded too.
    std::condition_variable changed; ///< A seat was left, or a task was attended.

    crew(const crew&) = delete;
    crew& operator=(const crew&) = delete;

    /// Builds the components and sets the executors going.
    [[gnu::cold]] void start(std::span<const recipe> recipes) {
        if (!parts_.build(recipes)) return;
        const std::lock_guard lock{mutex};
        for (std::size_t c = 0; c < layout_.components().size(); ++c) {
            for (task_core* const task : parts_.tasks(c)) {
                executor& work = seat_for(layout_, c, task->index).work;
                work.expect_task();
                work.adopt(*task);
            }
        }
        job.on_end([](void* parts) { static_cast<assembly*>(parts)->alert_all(); }, &parts_);
        try {
            man_seats(layout_);
        } catch (...) {
            job.abort();
            throw;
        }
    }

    [[nodiscard]] assembly& parts() { return parts_; }

    [[nodiscard]] bool is_over() {
        const std::lock_guard lock{mutex};
        return has_ended();
    }

    [[nodiscard]] plan layout() {
        const std::lock_guard lock{mutex};
        return layout_;
    }

    [[nodiscard]] std::span<stage* const> instances(std::size_t component) {
        const std::lock_guard lock{mutex};
        if (manned_ > 0) throw std::logic_error("the job is still running: wait() before reading its instances");
        const list<stage*>& stages = parts_.stages(component);
        for (const stage* const part : stages) {
            if (part->object == nullptr)
                raise<std::logic_error>({"the job ended without having built `", part->component, "`"});
        }
        return {stages.begin(), stages.size()};
    }

    [[nodiscard]] std::uint64_t error_count(std::string_view component) const {
        std::uint64_t count = 0;
        for (const stage* const part : parts_.stages(parts_.layout().index_of(component))) {
            count += part->errors.load(std::memory_order_relaxed);
        }
        return count;
    }

    /// Throws the error that ended the job, if one did.
    void report() {
        reported_ = true;
        job.rethrow();
    }

protected:
    friend class steering;

    [[gnu::cold]] crew(const blueprint& design, config layers, simulator* simulation)
        : job(simulation), parts_(design, std::move(layers), job), layout_(parts_.layout()) {
        seats_.resize(layout_.components().size());
    }

    [[gnu::cold]] ~crew() {
        try {
            job.rethrow();
        } catch (const task_error& error) {
            if (!reported_) log(log_level::error, join({"a job failed and nobody waited for it: ", error.what()}));
        }
    }

    // These need `mutex`.

    /// Starts driving the seat's executor, until it has no tasks; then call `vacate`.
    virtual void man(seat& place) = 0;

    /// The seat's executor is now in this worker.
    virtual void place(seat& /*place*/, std::size_t /*worker*/, std::size_t /*workers*/) {}

    void vacate(seat& place) {
        place.manned = false;
        if (--manned_ == 0) {
            parts_.wires().disconnect();
            drained = !job.aborting();
        }
        changed.notify_all();
    }

    [[gnu::cold]] seat& seat_for(const plan& layout, std::size_t component, std::size_t task_index) {
        const component_plan& part = layout.components()[component];
        const std::size_t number = layout.task(part, task_index).executor - part.first_executor;
        list<seat*>& own = seats_[component];
        while (own.size() <= number) {
            own.push_back(&keeper_.make<seat>(*this, component, own.size()));
            all_seats_.push_back(own.back());
        }
        return *own[number];
    }

    [[gnu::cold]] void man_seats(const plan& layout) {
        for (seat* const each : all_seats_) {
            if (each->manned || !each->work.has_tasks()) continue;
            man(*each);
            each->manned = true;
            ++manned_;
        }
        for (seat* const each : all_seats_) {
            const std::size_t number = layout.components()[each->component].first_executor + each->number;
            if (each->manned) place(*each, number % layout.worker_count(), layout.worker_count());
        }
    }

    [[nodiscard]] const list<seat*>& seats() const { return all_seats_; }
    [[nodiscard]] const plan& layout_in_force() const { return layout_; }
    [[nodiscard]] bool has_ended() const { return manned_ == 0; }

private:
    owner keeper_; ///< Of the seats. They outlive the tasks, whose wakers ring them.
    assembly parts_;
    plan layout_; ///< The one in force.
    list<list<seat*>> seats_;
    list<seat*> all_seats_;
    std::size_t manned_ = 0;
    std::atomic<bool> reported_{false};
};

} // namespace sleet::detail
