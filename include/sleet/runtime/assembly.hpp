#pragma once

#include <sleet/channel/channel.hpp>
#include <sleet/graph/shape.hpp>
#include <sleet/plan/config.hpp>
#include <sleet/plan/plan.hpp>
#include <sleet/runtime/control.hpp>
#include <sleet/runtime/stage.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/runtime/wiring.hpp>
#include <sleet/support/list.hpp>
#include <sleet/support/log.hpp>
#include <sleet/support/owner.hpp>

#include <cstddef>
#include <mutex>
#include <span>
#include <utility>

namespace sleet::detail {

class assembly;

/// Where a stage is being made.
struct site {
    assembly* parts;
    task_core* task;
    std::size_t task_index;
};

using task_maker = task_core& (*)(owner& keeper, assembly& parts, std::size_t task_index);

/// All that the runtime needs from a topology's type.
struct blueprint {
    graph_shape graph;
    std::span<const slot_type> slots; ///< For each edge.
    /// For each component, and then for the ackers. Null for a chained bolt, which is part of its sender's task.
    std::span<const task_maker> makers;
    void (*add_ack_edges)(assembly&);
    /// Where the process runs only one task: its component, which alone needs channels, and its index.
    std::size_t solo_component = missing;
    std::size_t solo_task = 0;
};

/// A job's tasks and stages, built and wired together. It has no executors.
class assembly {
public:
    [[gnu::cold]] assembly(const blueprint& design, config layers, control& job)
        : graph_(design.graph), layers_(std::move(layers)), layout_(graph_, layers_), job_(&job), wiring_(layout_),
          solo_component_(design.solo_component), solo_task_(design.solo_task) {
        components_.resize(layout_.components().size());
        for (std::size_t e = 0; e < graph_.edges.size(); ++e) {
            const edge_shape& edge = graph_.edges[e];
            channel_kind& kind =
                wiring_.add(edge.source, edge.target, design.slots[e],
                            edge.how != delivery::chained && (!is_solo() || edge.target == solo_component_));
            kind.stream = edge.stream_name;
            kind.traced = is_traced(edge.source);
        }
        design.add_ack_edges(*this);

        for (std::size_t c = 0; c < components_.size(); ++c) {
            for (std::size_t i = 0; design.makers[c] != nullptr && i < layout_.components()[c].tasks; ++i) {
                const bool is_here = !is_solo() || (c == solo_component_ && i == solo_task_);
                task_core& task = is_here ? design.makers[c](tasks_, *this, i) : tasks_.make<task_core>(job, false);
                task.index = i;
                components_[c].tasks.push_back(&task);
            }
        }
        wiring_.connect([this](std::size_t component) -> auto& { return tasks(layout_.components()[component].host); });
    }

    /// Builds the components and prepares the groupings. Returns false if one of them threw and so failed the job.
    /// The other components are built even then, since threads may be waiting to hear of the abort from them.
    [[gnu::cold]] bool build(std::span<const recipe> recipes) {
        for (std::size_t c = 0; c < recipes.size(); ++c) {
            recipe source = recipes[c];
            if (source.retain != nullptr) source.arguments = source.retain(source.arguments, shared_);
            for (stage* const part : stages(c)) {
                part->source = source;
                tasks(graph_.host(c))[part->task_index]->stages.call(*part, hook::build);
                if (part->object == nullptr) break;
            }
        }
        for (const component_parts& component : components_) {
            for (task_core* const task : component.tasks) prepare(*task, layout_);
        }
        if (!job_->aborting()) return true;
        for (const component_parts& component : components_) {
            for (task_core* const task : component.tasks) task->stages.abort();
        }
        return false;
    }

    /// Shows the task's groupings their routes in `layout`.
    [[gnu::cold]] void prepare(task_core& task, const plan& layout) const {
        for (stage* const sender : task.stages) {
            try {
                if (!job_->aborting()) prepare(*sender, layout);
            } catch (...) {
                task.stages.blame(*sender, hook::build);
            }
        }
    }

    void alert_all() const {
        for (const component_parts& component : components_) {
            for (task_core* const task : component.tasks) task->alert();
        }
    }

    [[nodiscard]] graph_shape graph() const { return graph_; }
    [[nodiscard]] control& job() const { return *job_; }
    [[nodiscard]] bool has_unblock_hook() const { return has_unblock_hook_ || is_solo(); }
    /// If so, all other tasks are empty: they are only the far ends of channels.
    [[nodiscard]] bool is_solo() const { return solo_component_ != missing; }
    [[nodiscard]] std::size_t solo_component() const { return solo_component_; }
    [[nodiscard]] wiring& wires() { return wiring_; }

    /// The plan at the start. A rebalance changes none of its tasks.
    [[nodiscard]] const plan& layout() const { return layout_; }

    [[nodiscard]] settings settings_of(std::size_t component) const {
        return {layers_, layout_.components()[component].name};
    }
    [[nodiscard]] const list<task_core*>& tasks(std::size_t component) const { return components_[component].tasks; }
    [[nodiscard]] const list<stage*>& stages(std::size_t component) const { return components_[component].stages; }

    /// The ackers' index among the plan's components, if there are any.
    [[nodiscard]] std::size_t acker() const { return graph_.components.size(); }
    [[nodiscard]] std::size_t acker_count() const {
        return acker() < components_.size() ? layout_.components()[acker()].tasks : 0;
    }

    // The rest is for the stages.

    [[gnu::cold, gnu::noinline]] void enlist(stage& part, std::size_t component, const site& at) {
        part.component = layout_.components()[component].name;
        part.component_index = component;
        part.task_index = at.task_index;
        part.traced = is_traced(component);
        has_unblock_hook_ |= part.has_unblock;
        part.tick_period = tick_period(part);
        wiring_.list_outputs(component, at.task_index, part.outputs);
        at.task->stages.add(part);
        at.task->stages.wary |= part.traced;
        components_[component].stages.push_back(&part);
    }

    /// An object that lives as long as the tasks.
    template <class T, class... Arguments>
    T& keep(Arguments&&... arguments) {
        return shared_.make<T>(std::forward<Arguments>(arguments)...);
    }

    /// The component's one object of type `T`, built from `arguments` on first use.
    template <class T, class... Arguments>
    T& shared(std::size_t component, Arguments&&... arguments) {
        const std::lock_guard lock{shared_mutex_};
        owner*& objects = components_[component].shared;
        if (objects == nullptr) objects = &shared_.make<owner>();
        T* const found = objects->find<T>();
        return found != nullptr ? *found : objects->make<T>(std::forward<Arguments>(arguments)...);
    }

private:
    struct component_parts {
        owner* shared = nullptr;
        list<task_core*> tasks; ///< None if it is chained.
        list<stage*> stages;
    };

    [[nodiscard]] bool is_traced(std::size_t component) const { return settings_of(component).get(keys::debug, false); }

    /// A chained bolt that has no period of its own has its sender's.
    [[nodiscard]] duration tick_period(const stage& part) const {
        if (!part.has_tick) return {};
        for (std::size_t c = part.component_index;; c = graph_.inputs(c)[0].source) {
            if (const duration period = settings_of(c).get(keys::tick_period, duration{}); period > duration{})
                return bounded(period);
            if (graph_.host(c) == c) break;
        }
        if (part.task_index == 0) {
            log(log_level::warning,
                join({"`", part.component, "` has a tick but no period: give it sleet::tick_every_ms<N>"}));
        }
        return {};
    }

    void prepare(stage& sender, const plan& layout) const {
        const component_plan& source = layout.components()[sender.component_index];
        const std::size_t worker = layout.task(source, sender.task_index).worker;
        for (std::size_t e = 0; e < graph_.edges.size(); ++e) {
            if (graph_.edges[e].source != sender.component_index || graph_.edges[e].how != delivery::routed) continue;
            const component_plan& target = layout.components()[graph_.edges[e].target];
            list<std::size_t> local;
            for (std::size_t i = 0; i < target.tasks; ++i) {
                if (layout.worker_count() == 1 || layout.task(target, i).worker == worker) local.push_back(i);
            }
            sender.prepare(e, {sender.task_index, source.tasks, target.tasks, {local.begin(), local.size()}});
        }
    }

    graph_shape graph_;
    config layers_;
    plan layout_;
    control* job_;
    std::recursive_mutex shared_mutex_;
    bool has_unblock_hook_ = false;
    list<component_parts> components_;
    wiring wiring_;
    std::size_t solo_component_;
    std::size_t solo_task_;
    owner shared_;
    owner tasks_;
};

} // namespace sleet::detail
