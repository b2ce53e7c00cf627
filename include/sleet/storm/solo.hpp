#pragma once

#include <sleet/runtime/executor.hpp>
#include <sleet/runtime/watermarks.hpp>
#include <sleet/storm/courier.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace sleet::detail::storm {

/// What a task is built from.
struct solo_design {
    blueprint graph;
    config layers;
    std::span<const recipe> recipes;
};

/// One task on an executor of its own. Whoever reads Storm's frames is the sender on all of its channels.
///
/// Its atomics are sequentially consistent: each changes at most once a turn.
class solo final : observer {
public:
    dispatch shared;

    solo(link& host, const placement& place, const solo_design& design)
        : shared(host, place), parts_(enter(design.graph, place), design.layers, job_),
          task_(parts_.tasks(place.component)[place.task_index]), ended_(parts_.graph().edges.size()) {
        for (std::size_t c = 0; c < parts_.layout().components().size(); ++c) {
            for (task_core* const other : parts_.tasks(c)) other->set_home(far_end_);
        }
        if (parts_.wires().edges().size() > parts_.graph().edges.size())
            shared.trees.verdicts = &parts_.wires().edges().back().channels[place.task_index];
        for (std::size_t e = 0; e < ended_.size(); ++e) {
            const edge_shape& edge = parts_.graph().edges[e];
            if (edge.target != place.component) continue;
            ended_[e].resize(parts_.layout().components()[edge.source].tasks);
            open_ += ended_[e].size();
        }
        ack_commons::of(parts_).office->delegate(&shared.trees);
        if (place.topology->tick_seconds(place.component, design.layers) > 0)
            task_->stages.head().tick_period = bounded(std::chrono::hours::max());
        task_->stages.watcher = this;
        task_->active = false;
        if (!parts_.build(design.recipes)) leave_if_failed();
        job_.on_end([](void* task) { static_cast<task_core*>(task)->alert(); }, task_);
        work_.expect_task();
        work_.adopt(*task_);
        thread_ = system::start_thread(
            task_->stages.head().component, decimal{place.task_index},
            [](void* self) { static_cast<solo*>(self)->drive(); }, this);
    }
    solo(const solo&) = delete;
    solo& operator=(const solo&) = delete;

    /// It must have had the end of its input.
    ~solo() {
        thread_.join();
        ack_commons::of(parts_).office->delegate(nullptr);
    }

    [[nodiscard]] bool has_input_ended() const { return open_ == 0; }
    [[nodiscard]] bool is_running() const { return doing_ == activity::running; }
    [[nodiscard]] bool is_idle() const { return resting_ && (doing_ == activity::starved || doing_ == activity::held); }
    [[nodiscard]] std::uint64_t progress() const { return turns_ + shared.calls.get(); }

    void set_active(bool active) {
        if (active_.exchange(active) != active) task_->alert();
    }

    void tick() {
        ticks_ = true;
        task_->alert();
    }

    /// Blocks under back pressure.
    void deliver(std::size_t edge, std::size_t sender, const std::string& id, const json_value& values) {
        const bool is_tracked =
            parts_.acker_count() > 0 && parts_.graph().is_tracked(parts_.graph().edges[edge].source);
        if (!is_tracked) shared.host->send(ledger::answer_frame(json_string(id), signal::ack));
        if (std::exchange(ended_[edge][sender], 0) != 0) ++open_; // Storm has restarted it.
        shared.place->topology->edges[edge].deliver(values, channel_of(edge, sender),
                                                    is_tracked ? shared.trees.admit(id) : lineage{});
    }

    /// A sender that has ended may be restarted, so until all have, its end counts only as a flush.
    void deliver(std::size_t edge, std::size_t sender, mark record) {
        if (has_input_ended() || ended_[edge][sender] != 0) return;
        channel_of(edge, sender).send(std::min(record, mark::flush));
        if (record != mark::end_of_stream) return;
        ended_[edge][sender] = 1;
        if (--open_ > 0) return;
        for (std::size_t e = 0; e < ended_.size(); ++e) {
            for (std::size_t i = 0; i < ended_[e].size(); ++i) channel_of(e, i).send(record);
        }
    }

    void deliver(std::size_t edge, std::size_t sender, detail::progress reached) {
        const auto index = static_cast<std::size_t>(&channel_of(edge, sender) - parts_.wires().edges()[edge].channels);
        if (time_lane* const lane = parts_.shared<time_lanes>(0, parts_).of_channel(edge, index)) lane->send(reached);
    }

    /// No more frames have come for now.
    void hurry() {
        if (!task_->is_spout()) far_end_.pay();
    }

private:
    blueprint enter(blueprint design, const placement& place) {
        dispatch::current = &shared;
        design.solo_component = place.component;
        design.solo_task = place.task_index;
        design.add_ack_edges = [](assembly& parts) {
            for (wiring::edge& edge : parts.wires().edges()) edge.kind.allows = channel_kind::overshoot::little;
            if (parts.acker_count() == 0 || !parts.graph().components[parts.solo_component()].has_message_id) return;
            parts.wires().add(parts.acker(), parts.solo_component(), slot_type_of<ack_message>, true).allows =
                channel_kind::overshoot::unbounded;
        };
        return design;
    }

    channel& channel_of(std::size_t edge, std::size_t sender) {
        return parts_.wires().channels(edge, sender)[task_->index];
    }

    void drive() {
        const frame_pool::scope frames;
        while (work_.has_tasks()) {
            if (task_->active != active_) {
                task_->active = !task_->active;
                task_->wake();
            }
            if (ticks_.exchange(false) && task_->stages.head().next_tick != never) {
                task_->stages.tick_soon(task_->stages.head());
                task_->wake();
            }
            if (work_.step() || !work_.has_tasks() || ticks_ || active_ != task_->active) continue;
            resting_ = true;
            work_.rest();
            resting_ = false;
        }
        resting_ = true;
        leave_if_failed();
    }

    /// `throws` has told Storm of the error.
    void leave_if_failed() {
        try {
            job_.rethrow();
        } catch (const task_error& error) {
            shared.host->leave_reported(1, error.what());
        }
    }

    void begins(activity next, instant /*now*/) override {
        doing_ = next;
        ++turns_;
    }

    void throws(const stage& culprit, instant /*now*/) override {
        shared.host->report(task_error{culprit.component, culprit.task_index}.what());
    }

    control job_{nullptr};
    run_queue far_end_;
    executor work_{job_};
    assembly parts_;
    task_core* task_;
    std::vector<std::vector<char>> ended_; ///< By edge and sender.
    std::size_t open_ = 0;
    std::atomic<bool> active_{false};
    std::atomic<bool> ticks_{false};
    std::atomic<bool> resting_{false};
    std::atomic<activity> doing_{activity::queued};
    std::atomic<std::uint64_t> turns_{0};
    std::thread thread_;
};

} // namespace sleet::detail::storm
