#pragma once

#include <sleet/runtime/attendants.hpp>
#include <sleet/runtime/control.hpp>
#include <sleet/runtime/stage.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/support/list.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace sleet::detail {

/// A task's stages, upstream first, and the order in which their hooks and control records go.
class stage_set {
public:
    /// While this is set, no chained bolt is called without a second look: one has failed, or one is traced.
    bool wary = false;
    bool spout_at_cap = false; ///< The reason for the latest `unblock`.
    timekeeper* times = nullptr;
    observer* watcher = nullptr;

    explicit stage_set(control& job) : job_(&job) {}

    void add(stage& part) { parts_.push_back(&part); }

    [[nodiscard]] stage& head() const { return *parts_[0]; }
    [[nodiscard]] stage* const* begin() const { return parts_.begin(); }
    [[nodiscard]] stage* const* end() const { return parts_.end(); }

    /// Calls a hook, unless the job is aborting or the stage is waiting to be rebuilt. It builds in any case.
    [[gnu::noinline]] void call(stage& part, hook which) {
        try {
            if (which == hook::build || (!job_->aborting() && (part.object != nullptr || which == hook::rebuild)))
                part.call(which);
        } catch (...) {
            blame(part, which);
        }
    }

    /// Deals with the exception that is being handled.
    [[gnu::cold, gnu::noinline]] void blame(stage& culprit, hook during) {
        culprit.errors.fetch_add(1, std::memory_order_relaxed);
        if (watcher != nullptr) watcher->throws(culprit, job_->now());
        if (culprit.recover(during)) return;
        wary = true;
        job_->fail({culprit.component, culprit.task_index});
    }

    /// Downstream first, so that an `open` may emit.
    void open() {
        for (std::size_t i = parts_.size(); i > 0; --i) call(*parts_[i - 1], hook::open);
        const instant now = job_->now();
        for (stage* const part : parts_) {
            if (part->tick_period > duration::zero()) part->next_tick = now + part->tick_period;
        }
        tick(now);
    }

    [[nodiscard]] instant next_tick() const { return next_tick_; }

    /// Ticks that a stall made miss their time are not made up for.
    [[gnu::noinline]] void tick(instant now) {
        for (stage* const part : parts_) {
            if (part->next_tick <= now) {
                call(*part, hook::tick);
                part->next_tick += part->tick_period;
                if (const instant after = job_->now(); part->next_tick <= after)
                    part->next_tick = after + part->tick_period;
            }
            if (part->timer <= now) {
                part->timer = never;
                call(*part, hook::timer);
            }
        }
        next_tick_ = never;
        for (const stage* const part : parts_) next_tick_ = std::min({next_tick_, part->next_tick, part->timer});
    }

    /// Returns true if that is before all else that the task has to do on time.
    bool set_timer(stage& part, instant due) {
        part.timer = std::min(part.timer, due);
        return std::exchange(next_tick_, std::min(next_tick_, due)) > due;
    }

    void tick_soon(stage& part) { next_tick_ = part.next_tick = {}; }

    /// Puts each tick that is due off by a period.
    void skip_ticks(instant now) {
        for (stage* const part : parts_) {
            if (part->next_tick <= now) part->next_tick = now + part->tick_period;
        }
        tick(now);
    }

    [[gnu::noinline]] void unblock(mark why) {
        spout_at_cap = why == mark::at_cap;
        for (stage* const part : parts_) {
            call(*part, hook::unblock);
            part->send(why);
        }
    }

    void pass_watermarks() const {
        if (times != nullptr) times->pass();
    }

    /// The task will get no fresh input. Untracked, a chained bolt still may, from its sender's `close`.
    void flush() {
        for (stage* const part : parts_) {
            if (part->tracked || part == &head()) flush(*part);
        }
    }

    void close() {
        for (stage* const part : parts_) {
            flush(*part);
            call(*part, hook::close);
            if (job_->aborting()) return;
            part->send(mark::end_of_stream);
            ++closed_;
        }
    }

    /// Tells those that were not closed.
    [[gnu::cold, gnu::noinline]] void abort() {
        for (; closed_ < parts_.size(); ++closed_) {
            try {
                if (parts_[closed_]->object != nullptr) parts_[closed_]->call(hook::abort);
            } catch (...) {
                blame(*parts_[closed_], hook::abort);
            }
        }
    }

private:
    [[gnu::noinline]] void flush(stage& part) {
        if (part.flushed) return;
        pass_watermarks();
        part.flushed = true;
        call(part, hook::flush);
        pass_watermarks();
        if (part.tracked) part.send(mark::flush);
    }

    control* job_;
    list<stage*> parts_;
    instant next_tick_ = never;
    std::size_t closed_ = 0;
};

} // namespace sleet::detail
