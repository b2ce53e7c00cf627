#pragma once

#include <sleet/runtime/assembly.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/tracking/pending_roots.hpp>
#include <sleet/tracking/tracker.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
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
    using pending_roots::pending_roots;

    [[nodiscard]] failure last_failure() const { return last_failure_; }

    template <class Emits>
    bool track(tracker& anchors, id_type&& id, Emits& emits) {
        if (!admits()) return false;
        const std::uint64_t edges = [&] {
            const raised flag{emitting_};
            return anchors.rooted_at(has_ackers() ? next_root() : root_id{}, emits);
        }();
        if (has_ackers()) {
            const ack_message opening = add(edges);
            keep(opening.entry, std::move(id));
            anchors.send(opening);
            if constexpr (Graph::is_metered) spout().meter().roots(opening.entry);
        } else if (acking_) { // An `ack` that emits would recurse without end.
            keep(add_delayed({}, verdict::acked), std::move(id));
        } else {
            const raised flag{acking_};
            spout().receive(std::move(id), verdict::acked);
        }
        return true;
    }

    bool retry_after(duration delay, id_type&& id) {
        if (!admits() || core().job().stopping()) return false;
        keep(add_delayed(delay, verdict::retry), std::move(id));
        return true;
    }

private:
    struct raised {
        bool& flag;
        explicit raised(bool& of) : flag(of) { flag = true; }
        raised(const raised&) = delete;
        raised& operator=(const raised&) = delete;
        ~raised() { flag = false; }
    };

    [[nodiscard]] bool admits() const {
        if (emitting_) throw std::logic_error("a spout cannot track one id inside the emits of another");
        return accepts();
    }

    auto& spout() { return static_cast<typename chain_of<Graph, Spout>::type&>(core()).template member<Spout>(); }

    void keep(std::uint32_t index, id_type&& id) {
        if (index >= ids_.size()) ids_.resize(index + 1);
        ids_[index].emplace(std::move(id));
    }

    void deliver(std::uint32_t index, verdict outcome) override {
        id_type id = std::move(*ids_[index]);
        ids_[index].reset();
        if constexpr (Graph::is_metered) spout().meter().completes(index, outcome);
        if (outcome < verdict::acked) last_failure_ = static_cast<failure>(outcome);
        spout().receive(std::move(id), outcome);
    }

    std::vector<std::optional<id_type>> ids_;
    bool emitting_ = false;
    bool acking_ = false;
    failure last_failure_ = failure::failed;
};

} // namespace sleet::detail
