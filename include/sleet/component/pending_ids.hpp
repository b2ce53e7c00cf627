#pragma once

#include <sleet/runtime/assembly.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/tracking/pending_roots.hpp>
#include <sleet/tracking/tracker.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace sleet::detail {

template <class Graph, std::size_t Host>
struct chain_of;

/// Stands for the id of a component that has none, so that passing one gets as far as the error that says so.
struct no_id {
    template <class Id>
        requires(!std::is_same_v<Id, std::nullopt_t>)
    no_id(const Id& /*id*/) {}
};

template <class Component>
struct id_of {
    using type = no_id;
};

template <class Component>
    requires requires { typename Component::message_id; }
struct id_of<Component> {
    using type = typename Component::message_id;
};

/// The typed side of a tracked spout's pending roots.
template <class Graph, std::size_t Spout>
class pending_ids final : public pending_roots {
    using id_type = typename Graph::template component<Spout>::message_id;

public:
    pending_ids(const site& at, std::size_t component) : pending_roots(at, component), task_(at.task) {}

    [[nodiscard]] failure last_failure() const { return last_failure_; }

    template <class Emits>
    bool track(tracker& anchors, id_type&& id, Emits& emits) {
        if (!accepts()) return false;
        if (!has_ackers()) {
            emits();
            spout().receive(std::move(id), verdict::acked);
            return true;
        }
        lineage root{root_set{next_root()}};
        anchors.acting_for(root, emits);
        const ack_message opening = add(root.edges);
        keep(opening.entry, std::move(id));
        anchors.send(opening);
        return true;
    }

    bool retry_after(duration delay, id_type&& id) {
        if (!accepts() || task_->job().stopping()) return false;
        keep(add_retry(delay), std::move(id));
        return true;
    }

private:
    auto& spout() { return static_cast<typename chain_of<Graph, Spout>::type&>(*task_).template member<Spout>(); }

    void keep(std::uint32_t index, id_type&& id) {
        if (index >= ids_.size()) ids_.resize(index + 1);
        ids_[index].emplace(std::move(id));
    }

    void deliver(std::uint32_t index, verdict outcome) override {
        id_type id = std::move(*ids_[index]);
        ids_[index].reset();
        if (outcome < verdict::acked) last_failure_ = static_cast<failure>(outcome);
        spout().receive(std::move(id), outcome);
    }

    task_core* task_;
    std::vector<std::optional<id_type>> ids_;
    failure last_failure_ = failure::failed;
};

} // namespace sleet::detail
