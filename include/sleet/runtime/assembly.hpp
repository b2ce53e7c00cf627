#pragma once

#include <sleet/support/list.hpp>
#include <sleet/support/owner.hpp>
#include <sleet/channel/channel.hpp>
#include <sleet/graph/shape.hpp>
#include <sleet/plan/plan.hpp>
#include <sleet/runtime/control.hpp>
#include <sleet/runtime/stage.hpp>
#include <sleet/runtime/task_core.hpp>

#include <cstddef>
#include <mutex>
#include <span>

namespace sleet::detail {

class assembly;

/// Where a stage is being made.
struct site {
    assembly* parts;
    task_core* task;
    std::size_t task_index;
};

using task_maker = task_core& (*)(owner& keeper, control& job, assembly& parts, std::size_t task_index);

/// All that the runtime needs from a topology's type.
struct blueprint {
    graph_shape graph;
    std::span<const slot_type> slots;    ///< For each edge.
    std::span<const task_maker> makers; ///< For each component; null if it is chained, and so made by its sender.
};

/// A job's tasks, stages and channels, wired together. It has no threads.
class assembly {
public:
    [[gnu::cold]] assembly(const blueprint& design, config layers, control& job)
        : graph_(design.graph), layers_(std::move(layers)), layout_(graph_, layers_) {
        components_.resize(graph_.components.size());
        edges_.resize(graph_.edges.size());
        check_edges();
        for (std::size_t e = 0; e < edges_.size(); ++e) {
            const std::size_t count = task_count(graph_.edges[e].source) * task_count(graph_.edges[e].target);
            if (count == 0 || graph_.edges[e].how == delivery::chained) continue;
            edges_[e].kind = {design.slots[e], {design.slots[e], count}, e};
            edges_[e].channels = channels_.make<channel_array>(count).first;
        }
        for (std::size_t c = 0; c < components_.size(); ++c) {
            for (std::size_t i = 0; design.makers[c] != nullptr && i < task_count(c); ++i) {
                components_[c].tasks.push_back(&design.makers[c](tasks_, job, *this, i));
            }
        }
        for (std::size_t e = 0; e < edges_.size(); ++e) {
            if (edges_[e].channels) connect(e);
        }
    }

    /// Builds the components and prepares the groupings. Returns false if one of them threw and so failed the job.
    [[gnu::cold]] bool build(std::span<const recipe> recipes) {
        for (std::size_t c = 0; c < components_.size(); ++c) {
            for (stage* const part : stages(c)) {
                try {
                    part->build(recipes[c]);
                    prepare(*part, layout_);
                } catch (...) {
                    tasks(graph_.host(c))[part->task_index]->fail(*part);
                    return false;
                }
            }
        }
        return true;
    }

    void alert_all() const {
        for (const component_parts& component : components_) {
            for (task_core* const task : component.tasks) task->alert();
        }
    }

    /// Destroys the tuples still in flight. Every task must have finished.
    void disconnect() { channels_.clear(); }

    [[nodiscard]] graph_shape graph() const { return graph_; }
    [[nodiscard]] const plan& layout() const { return layout_; }

    [[nodiscard]] const list<task_core*>& tasks(std::size_t component) const {
        return components_[component].tasks;
    }

    [[nodiscard]] const list<stage*>& stages(std::size_t component) const { return components_[component].stages; }

    // The rest is for the stages.

    [[gnu::cold, gnu::noinline]] void enlist(stage& part, std::size_t component, const site& at) {
        part.component = graph_.components[component].name;
        part.component_index = component;
        part.task_index = at.task_index;
        for (std::size_t e = 0; e < edges_.size(); ++e) {
            if (graph_.edges[e].source == component && edges_[e].channels) part.outputs.push_back(channels(e, at.task_index));
        }
        at.task->stages.push_back(&part);
        components_[component].stages.push_back(&part);
    }

    /// One sender's channels, by receiver.
    [[nodiscard]] std::span<channel> channels(std::size_t edge, std::size_t sender) const {
        const std::size_t receivers = task_count(graph_.edges[edge].target);
        return {edges_[edge].channels + sender * receivers, receivers};
    }

    /// The component's one object of type `T`, built from `arguments` on first use.
    template <class T, class... Arguments>
    T& shared(std::size_t component, Arguments&&... arguments) {
        const std::scoped_lock lock{shared_mutex_};
        owner*& objects = components_[component].shared;
        if (objects == nullptr) objects = &shared_.make<owner>();
        T* const found = objects->find<T>();
        return found != nullptr ? *found : objects->make<T>(std::forward<Arguments>(arguments)...);
    }

private:
    static constexpr std::size_t max_channels = std::size_t{1} << 22U;

    struct component_parts {
        owner* shared = nullptr;
        list<task_core*> tasks; ///< None if it is chained.
        list<stage*> stages;
    };

    struct edge_parts {
        channel_kind kind;
        channel* channels = nullptr;
    };

    struct channel_array {
        channel* first;
        explicit channel_array(std::size_t count) : first(new channel[count]) {}
        channel_array(const channel_array&) = delete;
        channel_array& operator=(const channel_array&) = delete;
        ~channel_array() { delete[] first; }
    };

    [[nodiscard]] std::size_t task_count(std::size_t component) const { return layout_.components()[component].tasks; }

    void check_edges() const {
        std::size_t total = 0;
        for (const edge_shape& edge : graph_.edges) {
            if (edge.how == delivery::chained) continue;
            const std::string_view target = graph_.components[edge.target].name;
            if (task_count(edge.source) > 0 && task_count(edge.target) == 0) {
                raise<config_error>({"`", edge.source_name, "` feeds `", target, "`, which has no tasks"});
            }
            total += task_count(edge.source) * task_count(edge.target);
            if (total <= max_channels) continue;
            raise<config_error>({"`", edge.source_name, "` and `", target, "` take the topology past its limit of ",
                                 decimal{max_channels}, " connected pairs of tasks"});
        }
    }

    void connect(std::size_t edge) {
        const auto& senders = tasks(graph_.host(graph_.edges[edge].source));
        const auto& receivers = tasks(graph_.edges[edge].target);
        edge_parts& parts = edges_[edge];
        for (std::size_t i = 0; i < senders.size() * receivers.size(); ++i) {
            parts.channels[i].connect(parts.kind, *senders[i / receivers.size()], *receivers[i % receivers.size()]);
        }
        for (const auto& receiver : receivers) receiver->input.expect(senders.size());
    }

    void prepare(stage& sender, const plan& layout) const {
        const component_plan& source = layout.components()[sender.component_index];
        const std::size_t worker = layout.task(source, sender.task_index).worker;
        for (std::size_t e = 0; e < graph_.edges.size(); ++e) {
            if (graph_.edges[e].source != sender.component_index || graph_.edges[e].how != delivery::routed) continue;
            const component_plan& target = layout.components()[graph_.edges[e].target];
            list<std::size_t> local;
            for (std::size_t i = 0; i < target.tasks; ++i) {
                if (layout.task(target, i).worker == worker) local.push_back(i);
            }
            sender.prepare(e, {sender.task_index, source.tasks, target.tasks, {local.begin(), local.size()}});
        }
    }

    graph_shape graph_;
    config layers_;
    plan layout_;
    std::mutex shared_mutex_;
    list<component_parts> components_;
    list<edge_parts> edges_;
    owner shared_;
    owner tasks_;
    owner channels_;
};

} // namespace sleet::detail
