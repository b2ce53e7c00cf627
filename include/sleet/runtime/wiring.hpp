#pragma once

#include <sleet/channel/channel.hpp>
#include <sleet/graph/shape.hpp>
#include <sleet/plan/plan.hpp>
#include <sleet/support/join.hpp>
#include <sleet/support/list.hpp>

#include <cstddef>
#include <span>

namespace sleet::detail {

/// A job's channels: for each edge, one from each sending task to each receiving task.
class wiring {
public:
    static constexpr std::size_t max_channels = std::size_t{1} << 22U;

    struct edge {
        std::size_t source = 0;
        std::size_t target = 0;
        channel_kind kind;
        channel* channels = nullptr; ///< By sender, then by receiver.
        std::size_t count = 0;
    };

    explicit wiring(const plan& layout) : layout_(&layout) {}
    wiring(const wiring&) = delete;
    wiring& operator=(const wiring&) = delete;
    [[gnu::cold, gnu::noinline]] ~wiring() {
        for (const edge& each : edges_) delete[] each.channels;
    }

    /// Edges are numbered in the order added. The result is valid until the next call.
    [[gnu::cold]] channel_kind& add(std::size_t source, std::size_t target, const slot_type& slot, bool has_channels) {
        const component_plan& from = layout_->components()[source];
        const component_plan& to = layout_->components()[target];
        const std::size_t count = has_channels ? from.tasks * to.tasks : 0;
        if (from.tasks > 0 && to.tasks == 0 && from.name != acker_name) {
            raise<config_error>({"`", from.name, "` feeds `", to.name, "`, which has no tasks"});
        }
        total_ += count;
        if (total_ > max_channels) {
            raise<config_error>({"`", from.name, "` and `", to.name, "` take the topology past its limit of ",
                                 decimal{max_channels}, " connected pairs of tasks"});
        }
        edges_.resize(edges_.size() + 1);
        edge& added = edges_.back();
        added.source = source;
        added.target = target;
        added.kind.slot = slot;
        added.kind.edge = edges_.size() - 1;
        added.kind.source = from.name;
        added.kind.target = to.name;
        if (count == 0) return added.kind;
        added.kind.limits = {slot, count};
        added.channels = new channel[count];
        added.count = count;
        return added.kind;
    }

    /// `tasks_of(component)` lists the tasks that run a component's stages.
    template <class TasksOf>
    void connect(TasksOf tasks_of) {
        for (const edge& each : edges_) {
            channel* next = each.channels;
            if (next == nullptr) continue;
            for (auto* const sender : tasks_of(each.source)) {
                for (auto* const receiver : tasks_of(each.target)) {
                    (next++)->connect(each.kind, *sender, *receiver);
                    receiver->input.expect(1);
                }
            }
        }
    }

    /// Destroys the tuples still in flight. Every task must have finished.
    [[gnu::cold, gnu::noinline]] void disconnect() {
        for (const edge& each : edges_) {
            for (std::size_t i = 0; i < each.count; ++i) each.channels[i].close();
        }
    }

    [[nodiscard]] const list<edge>& edges() const { return edges_; }

    /// One sender's channels, by receiver.
    [[nodiscard, gnu::noinline]] std::span<channel> channels(std::size_t index, std::size_t sender) const {
        const std::size_t receivers = layout_->components()[edges_[index].target].tasks;
        return {edges_[index].channels + sender * receivers, receivers};
    }

    void list_outputs(std::size_t component, std::size_t sender, list<std::span<channel>>& into) const {
        for (const edge& each : edges_) {
            if (each.source == component && each.channels != nullptr) into.push_back(channels(each.kind.edge, sender));
        }
    }

private:
    const plan* layout_;
    list<edge> edges_;
    std::size_t total_ = 0;
};

} // namespace sleet::detail
