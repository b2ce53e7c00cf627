// Event time between tasks.
//
// A watermark is the state of a channel rather than a record in it: a time, and how many tuples were sent before it.
// So a newer one replaces an older, and they take no room however long the receiver is stuck.
#pragma once

#include <sleet/runtime/assembly.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace sleet::detail {

/// The watermark of one channel.
class time_lane {
public:
    channel* data = nullptr;

    /// Release, the position first: whoever sees a time or an idle flag sees a position that is no earlier.
    void send(progress latest) {
        position_.store(data->sent(), std::memory_order_release);
        time_.store(latest.time, std::memory_order_release);
        idle_.store(latest.idle, std::memory_order_release);
        data->nudge();
    }

    /// The latest whose tuples the receiver has all taken. It waits for one at a time, or a sender that is always
    /// ahead would never be caught up with.
    progress receive() {
        if (data->taken() < awaited_position_) return reached_;
        reached_ = awaited_;
        awaited_.idle = idle_.load(std::memory_order_acquire);
        awaited_.time = time_.load(std::memory_order_acquire);
        awaited_position_ = position_.load(std::memory_order_acquire);
        if (data->taken() >= awaited_position_ || data->flushed) reached_ = awaited_;
        reached_.idle = reached_.idle && awaited_.idle;
        return reached_;
    }

private:
    std::atomic<std::uint64_t> position_{0};
    std::atomic<timestamp> time_{timestamp::min()};
    std::atomic<bool> idle_{false};
    progress awaited_;
    progress reached_;
    std::uint64_t awaited_position_ = 0;
};

/// A lane for each channel that leaves a component with watermarks.
class time_lanes {
public:
    [[gnu::cold]] explicit time_lanes(assembly& parts) : parts_(&parts) {
        by_edge_.resize(parts.graph().edges.size());
        for (std::size_t e = 0; e < by_edge_.size(); ++e) {
            const wiring::edge& edge = parts.wires().edges()[e];
            if (edge.channels == nullptr || !parts.graph().components[edge.source].timed) continue;
            by_edge_[e] = std::make_unique<time_lane[]>(edge.count);
            for (std::size_t i = 0; i < edge.count; ++i) by_edge_[e][i].data = &edge.channels[i];
        }
    }

    /// Null if the edge has no watermarks.
    [[nodiscard]] time_lane* of_channel(std::size_t edge, std::size_t index) const {
        return by_edge_[edge] ? &by_edge_[edge][index] : nullptr;
    }

    /// Lists the lanes that enter and leave one task of a component.
    [[gnu::cold]] void find(std::size_t component, std::size_t task, list<time_lane*>& in,
                            list<time_lane*>& out) const {
        for (std::size_t e = 0; e < by_edge_.size(); ++e) {
            if (!by_edge_[e]) continue;
            const edge_shape& edge = parts_->graph().edges[e];
            const std::size_t receivers = tasks(edge.target);
            for (std::size_t i = 0; edge.source == component && i < receivers; ++i)
                out.push_back(&by_edge_[e][task * receivers + i]);
            for (std::size_t i = 0; edge.target == component && i < tasks(edge.source); ++i)
                in.push_back(&by_edge_[e][i * receivers + task]);
        }
    }

private:
    [[nodiscard]] std::size_t tasks(std::size_t component) const {
        return parts_->layout().components()[component].tasks;
    }

    assembly* parts_;
    list<std::unique_ptr<time_lane[]>> by_edge_;
};

/// Takes one task's watermark from its senders, through its stages, to its receivers.
class watermarks final : public timekeeper {
public:
    /// Call it for each stage that has watermarks, upstream first.
    [[gnu::cold]] static void enlist(stage& part, const site& at) {
        stage_set& stages = at.task->stages;
        if (stages.times == nullptr) stages.times = &at.parts->keep<watermarks>(*at.task);
        static_cast<watermarks*>(stages.times)->add(part, *at.parts);
    }

    explicit watermarks(task_core& task) : task_(&task) {}

    /// The least among the senders that are neither idle nor done. If there is none, nothing holds time back from
    /// the greatest that any has reached.
    void receive() override {
        timestamp least = timestamp::max();
        bool any_active = false;
        bool any_idle = false;
        for (time_lane* const lane : inputs_) {
            const progress sender = lane->receive();
            greatest_ = std::max(greatest_, sender.time);
            if (lane->data->flushed) continue;
            (sender.idle ? any_idle : any_active) = true;
            if (!sender.idle) least = std::min(least, sender.time);
        }
        received_ = {any_active ? least : greatest_, any_idle && !any_active};
        pass();
    }

    void pass() override {
        for (member& each : members_) {
            stage& part = *each.part;
            const progress in = each.sender == missing ? received_ : members_[each.sender].sent;
            if (in.time > part.watermark) {
                part.watermark = in.time;
                task_->stages.call(part, hook::watermark);
            }
            progress out = part.own_progress.value_or(each.is_origin ? progress{} : progress{part.watermark, true});
            if (!each.is_origin)
                out = {part.flushed ? part.watermark : std::min(out.time, part.watermark), in.idle && out.idle};
            out.time = std::max(out.time, each.sent.time);
            if (std::exchange(each.sent, out) == out) continue;
            for (time_lane* const lane : each.outputs) lane->send(out);
            part.announce(out);
        }
    }

private:
    struct member {
        stage* part = nullptr;
        bool is_origin = false;
        std::size_t sender = missing; ///< The member that it is chained to.
        progress sent;
        list<time_lane*> outputs;
    };

    void add(stage& part, assembly& parts) {
        const std::size_t component = part.component_index;
        member added{&part, parts.graph().components[component].emits_watermarks, missing, {}, {}};
        for (std::size_t i = 0; i < members_.size(); ++i) {
            if (members_[i].part->component_index == parts.graph().inputs(component)[0].source) added.sender = i;
        }
        parts.shared<time_lanes>(0, parts).find(component, part.task_index, inputs_, added.outputs);
        members_.push_back(std::move(added));
    }

    task_core* task_;
    list<time_lane*> inputs_;
    list<member> members_;
    progress received_;
    timestamp greatest_ = timestamp::min();
};

} // namespace sleet::detail
