#pragma once

#include <sleet/graph/shape.hpp>
#include <sleet/plan/config.hpp>
#include <sleet/plan/keys.hpp>
#include <sleet/support/join.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace sleet {

struct component_plan {
    std::string_view name;
    std::size_t executors = 0; ///< Zero for a chained bolt.
    std::size_t tasks = 0;
    std::size_t first_task_id = 0;  ///< Its tasks have consecutive ids.
    std::size_t first_executor = 0; ///< Its executors have consecutive numbers.
    std::size_t host = 0;           ///< The index of the component whose executors run it: its own, unless chained.

    bool operator==(const component_plan&) const = default;
};

struct executor_plan {
    std::string_view component;
    std::size_t worker = 0;
    std::size_t first_task_index = 0; ///< It runs consecutive tasks of the component, and those chained to them.
    std::size_t first_task_id = 0;
    std::size_t tasks = 0;
};

/// Where one task runs. Ids count from 1, and executors and workers from 0, all through the whole topology.
struct placement {
    std::size_t task_id = 0;
    std::size_t executor = 0;
    std::size_t worker = 0;
};

/// Which task runs on which executor in which worker, by Storm's arithmetic.
class plan {
public:
    [[gnu::cold]] constexpr plan(detail::graph_shape graph, const config& layers)
        : size_(graph.components.size()), workers_(settings{layers, {}}.get(detail::keys::workers, std::size_t{1})) {
        for (std::size_t i = 0; i < size_; ++i) {
            const settings host{layers, graph.components[graph.host(i)].name};
            const std::size_t executors = host.get(detail::keys::executors, std::size_t{1});
            const std::size_t asked = host.get(detail::keys::tasks, executors);
            const std::size_t tasks = std::min(asked, host.get(detail::keys::max_task_parallelism, asked));
            components_[i] = {graph.components[i].name, graph.host(i) == i ? executors : 0, tasks, 0, 0, graph.host(i)};
        }
        const std::size_t ackers =
            settings{layers, {}}.get(detail::keys::ackers, graph.has_tracked_spout ? workers_ : 0);
        if (ackers > 0) {
            components_[size_] = {detail::acker_name, ackers, ackers, 0, 0, size_};
            ++size_;
        }
        number();
    }

    /// The same tasks on other workers and executors. Throws `config_error` if `changes` asks for anything else.
    [[nodiscard]] constexpr plan rebalanced(const config& changes) const {
        plan next = *this;
        for (const setting& change : changes.entries()) {
            detail::check_value(change);
            if (change.key() == detail::keys::workers.name) {
                next.workers_ = change.as<std::size_t>();
                continue;
            }
            if (change.component().empty()) change.refuse("cannot change while the job runs");
            const component_plan& part = component(change.component());
            const bool same_tasks = change.key() == detail::keys::tasks.name && change.as<std::size_t>() == part.tasks;
            if (same_tasks) continue;
            if (change.key() != detail::keys::executors.name) change.refuse("cannot change while the job runs");
            if (&part != &components_[part.host])
                change.refuse("is set for a chained bolt, which moves with its sender");
            next.components_[part.host].executors = change.as<std::size_t>();
        }
        next.number();
        return next;
    }

    [[nodiscard]] constexpr std::size_t worker_count() const { return workers_; }
    [[nodiscard]] constexpr std::size_t executor_count() const { return executors_; }
    [[nodiscard]] constexpr std::size_t task_count() const { return tasks_; }

    /// In the topology's order, and then `__acker` if there is one.
    [[nodiscard]] constexpr std::span<const component_plan> components() const { return {components_.data(), size_}; }

    [[nodiscard]] constexpr const component_plan& component(std::string_view name) const {
        return components()[index_of(name)];
    }

    /// A component's place in `components()`.
    [[nodiscard]] constexpr std::size_t index_of(std::string_view name) const {
        for (std::size_t i = 0; i < components().size(); ++i) {
            if (components()[i].name == name) return i;
        }
        detail::raise<config_error>({"the topology has no component `", name, "`"});
    }

    /// A component's tasks are split into consecutive groups, the larger first. Executors are dealt round the workers.
    [[nodiscard]] constexpr executor_plan executor(std::size_t number) const {
        for (const component_plan& part : components()) {
            const std::size_t group = number - part.first_executor;
            if (group >= part.executors) continue;
            const std::size_t size = part.tasks / part.executors;
            const std::size_t larger = part.tasks % part.executors;
            const std::size_t first = group * size + std::min(group, larger);
            return {part.name, number % workers_, first, part.first_task_id + first, size + (group < larger ? 1 : 0)};
        }
        detail::raise<std::out_of_range>({"the plan has no executor ", detail::decimal{number}});
    }

    /// The inverse of `executor`.
    [[nodiscard]] constexpr placement task(const component_plan& part, std::size_t task_index) const {
        if (task_index >= part.tasks) {
            detail::raise<std::out_of_range>({"`", part.name, "` has no task ", detail::decimal{task_index}});
        }
        const component_plan& host = components_[part.host];
        const std::size_t size = host.tasks / host.executors;
        const std::size_t larger = host.tasks % host.executors;
        const std::size_t group =
            task_index < larger * (size + 1) ? task_index / (size + 1) : (task_index - larger) / size;
        return {part.first_task_id + task_index, host.first_executor + group, (host.first_executor + group) % workers_};
    }

    [[nodiscard]] constexpr placement task(std::string_view component_name, std::size_t task_index) const {
        return task(component(component_name), task_index);
    }

    [[nodiscard]] constexpr std::size_t executors_in(std::size_t worker) const {
        return worker < workers_ ? (executors_ + workers_ - 1 - worker) / workers_ : 0;
    }

    bool operator==(const plan&) const = default;

private:
    /// Java's order of strings, which is by UTF-16 units: there, U+E000 to U+FFFF come after the higher planes.
    static constexpr bool comes_before(std::string_view left, std::string_view right) {
        const auto rank = [](char letter) {
            const auto byte = static_cast<unsigned char>(letter);
            return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte;
        };
        for (std::size_t i = 0; i < left.size() && i < right.size(); ++i) {
            if (left[i] != right[i]) return rank(left[i]) < rank(right[i]);
        }
        return left.size() < right.size();
    }

    /// Clamps executors to tasks, and numbers both in the order of the components' names.
    [[gnu::cold]] constexpr void number() {
        const std::span parts{components_.data(), size_};
        executors_ = tasks_ = 0;
        for (component_plan& part : parts) {
            part.executors = std::min(part.executors, part.tasks);
            executors_ += part.executors;
            tasks_ += part.tasks;
        }
        for (component_plan& part : parts) {
            part.first_task_id = 1;
            part.first_executor = 0;
            for (const component_plan& other : parts) {
                if (!comes_before(other.name, part.name)) continue;
                part.first_task_id += other.tasks;
                part.first_executor += other.executors;
            }
        }
        check_total(executors_, detail::max_executors, " executors");
        check_total(tasks_, detail::max_tasks, " tasks");
    }

    static constexpr void check_total(std::size_t total, std::size_t most, std::string_view what) {
        if (total <= most) return;
        detail::raise<config_error>(
            {"the topology would have ", detail::decimal{total}, what, ", and the limit is ", detail::decimal{most}});
    }

    std::array<component_plan, detail::max_components + 1> components_{};
    std::size_t size_;
    std::size_t workers_;
    std::size_t executors_ = 0;
    std::size_t tasks_ = 0;
};

} // namespace sleet
