#pragma once

#include <sleet/plan/config.hpp>
#include <sleet/plan/plan.hpp>
#include <sleet/runtime/crew.hpp>
#include <sleet/runtime/summons.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/support/list.hpp>

#include <cstddef>
#include <mutex>
#include <utility>

namespace sleet::detail {

/// Changes a running job, one change at a time.
///
/// Nothing is paused. Each task is summoned, and its own executor applies the change between two calls into it. A
/// task that moves takes its coroutine and its channels along, so it is out of work only while it is handed over.
/// All of this is guarded by the crew's mutex, which the caller holds.
class steering final : steward {
public:
    explicit steering(crew& job) : crew_(&job) {
        orders_.resize(job.layout_.components().size());
        for (std::size_t c = 0; c < orders_.size(); ++c) orders_[c].resize(job.parts_.tasks(c).size());
    }

    /// If a thread cannot be created, this throws and nothing changes.
    void rebalance(const plan& next) {
        if (crew_->has_ended()) {
            crew_->layout_ = next;
            return;
        }
        const plan& current = crew_->layout_;
        const bool reroutes = current.worker_count() > 1 || next.worker_count() > 1;
        try {
            for_each_task([&](task_core& task, order& change, std::size_t component) {
                executor& from = crew_->seat_for(current, component, task.index).work;
                executor& to = crew_->seat_for(next, component, task.index).work;
                if (&from == &to) return;
                change.from = &from;
                change.to = &to;
                to.expect_task();
            });
            crew_->man_seats(next);
        } catch (...) {
            for_each_task([](task_core& /*task*/, order& change, std::size_t /*component*/) { cancel_move(change); });
            throw;
        }
        for_each_task([&](task_core& task, order& change, std::size_t component) {
            change.reroutes |= reroutes;
            // A task that stays must still learn that it has siblings now.
            const bool affected = current.components()[component].executors != next.components()[component].executors;
            if (affected || reroutes) summon(task, change, change.to != nullptr);
        });
        crew_->layout_ = next;
    }

    void set_active(bool active) {
        crew_->active = active;
        for_each_task([&](task_core& task, order& change, std::size_t /*component*/) {
            if (task.is_spout() && !crew_->has_ended()) summon(task, change, true);
        });
    }

    /// Whether the last change is in force: its tasks were attended, and the executors it emptied are gone.
    [[nodiscard]] bool is_settled() const {
        for (const crew::seat* const each : crew_->seats()) {
            if (each->manned && !each->work.has_tasks()) return false;
        }
        return awaited_ == 0;
    }

private:
    struct order {
        executor* from = nullptr;
        executor* to = nullptr; ///< Null if the task stays.
        bool reroutes = false;
        bool is_awaited = false;
    };

    template <class Visit>
    void for_each_task(Visit visit) {
        for (std::size_t c = 0; c < orders_.size(); ++c) {
            for (task_core* const task : crew_->parts_.tasks(c)) visit(*task, orders_[c][task->index], c);
        }
    }

    static void cancel_move(order& change) {
        if (change.to != nullptr) std::exchange(change.to, nullptr)->forget_task();
    }

    void summon(task_core& task, order& change, bool is_awaited) {
        if (!task.summoned.post(*this)) return cancel_move(change);
        change.is_awaited = is_awaited;
        if (is_awaited) ++awaited_;
        task.alert();
    }

    order& order_for(const task_core& task) { return orders_[task.stages.head().component_index][task.index]; }

    void acknowledge(order& change) {
        if (std::exchange(change.is_awaited, false) && --awaited_ == 0) crew_->changed.notify_all();
    }

    bool attend(task_core& task) override {
        std::unique_lock lock{crew_->mutex};
        order& change = order_for(task);
        while (std::exchange(change.reroutes, false)) {
            const plan layout = crew_->layout_;
            lock.unlock(); // A grouping is user code.
            crew_->parts_.prepare(task, layout);
            lock.lock();
        }
        acknowledge(change);
        task.active = crew_->active;
        if (change.to == nullptr) return false;
        std::exchange(change.to, nullptr)->adopt(task);
        change.from->forget_task();
        return true;
    }

    void release(task_core& task) override {
        const std::lock_guard lock{crew_->mutex};
        order& change = order_for(task);
        acknowledge(change);
        cancel_move(change);
    }

    crew* crew_;
    list<list<order>> orders_; ///< By component and task.
    std::size_t awaited_ = 0;
};

} // namespace sleet::detail
