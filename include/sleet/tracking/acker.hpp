#pragma once

#include <sleet/runtime/assembly.hpp>
#include <sleet/runtime/push.hpp>
#include <sleet/runtime/stage.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/runtime/unread.hpp>
#include <sleet/support/list.hpp>
#include <sleet/tracking/lineage.hpp>
#include <sleet/tracking/tracker.hpp>
#include <sleet/tracking/tree_table.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace sleet::detail {

/// An `__acker` task. As it stands it only waits for the job's end, which is all that an untracked topology needs.
class idle_acker : public task_core, public stage {
public:
    [[gnu::cold]] idle_acker(assembly& parts, std::size_t rank) : task_core(parts.job(), false) {
        object = this;
        parts.enlist(*this, parts.acker(), {&parts, this, rank});
    }

    [[gnu::cold]] static task_core& make(owner& keeper, assembly& parts, std::size_t rank) {
        return keeper.make<idle_acker>(parts, rank);
    }

    [[gnu::cold]] static void add_edges(assembly& parts) {
        for (std::size_t c = 0; parts.acker_count() > 0 && c < parts.acker(); ++c) {
            parts.wires().add(c, parts.acker(), slot_type_of<char>, true);
        }
    }
};

/// Keeps the trees of its share of the roots, and tells their spouts how they ended.
class acker final : public idle_acker, duty {
public:
    [[gnu::cold]] acker(assembly& parts, std::size_t rank)
        : idle_acker(parts, rank), office_(ack_commons::of(parts).office),
          ackers_(static_cast<std::uint32_t>(parts.acker_count())) {
        tracked = true;
        bookkeeping = this;
        for (const std::span<channel> spouts : outputs) {
            for (channel& spout : spouts) to_spouts_.push_back(&spout);
        }
        office_->staff(rank, this);
    }

    acker(const acker&) = delete;
    acker& operator=(const acker&) = delete;
    ~acker() { office_->staff(task_index, nullptr); }

    [[gnu::cold]] static task_core& make(owner& keeper, assembly& parts, std::size_t rank) {
        return keeper.make<acker>(parts, rank);
    }

    /// Every tracked stage reports to every acker, and every acker to every tracked spout. Verdicts never wait, or
    /// there would be a cycle; there is at most one for each pending root.
    [[gnu::cold]] static void add_edges(assembly& parts) {
        const graph_shape graph = parts.graph();
        for (wiring::edge& edge : parts.wires().edges()) {
            if (!graph.is_tracked(edge.source)) continue;
            edge.kind.allows = channel_kind::overshoot::little;
            // Each queued tuple keeps a root pending, and the tables of those should stay in the cache.
            edge.kind.limits.most = std::min(edge.kind.limits.most, max_window);
        }
        for (std::size_t c = 0; parts.acker_count() > 0 && c < parts.acker(); ++c) {
            if (graph.is_tracked(c)) parts.wires().add(c, parts.acker(), slot_type_of<ack_message>, true);
            if (!graph.components[c].has_message_id) continue;
            parts.wires().add(parts.acker(), c, slot_type_of<ack_message>, true).allows =
                channel_kind::overshoot::unbounded;
        }
    }

private:
    static constexpr std::size_t max_window = 16'384;

    void call(hook which) override {
        // A handle resolved in some bolt's `flush` is in the office before that bolt's flush record gets here.
        if (which == hook::flush) empty_office();
        if (which == hook::work)
            for_each_unread<ack_message>(*this, [this](const ack_message& message) { read(message); });
    }

    bool tend(shift& shift) override {
        if (!input.ended()) shift.received += empty_office();
        return false;
    }

    std::size_t empty_office() {
        office_->collect(task_index, posted_);
        for (const ack_message& message : posted_) read(message);
        return posted_.size();
    }

    [[gnu::always_inline]] void read(const ack_message& message) {
        const std::size_t row = ackers_ == 1 ? slot_of(message.root) : slot_of(message.root) / ackers_;
        trees_.read(
            row, message, [this](std::size_t spout, const ack_message& verdict) { answer(spout, verdict); },
            [this] { return job().simulation() != nullptr && job().simulation()->injects_fail(); });
    }

    [[gnu::noinline]] void answer(std::size_t spout, const ack_message& verdict) {
        push<ack_message>(*to_spouts_[spout], verdict);
    }

    std::shared_ptr<ack_office> office_;
    std::uint32_t ackers_;
    tree_table trees_;
    list<channel*> to_spouts_;
    list<ack_message> posted_;
};

} // namespace sleet::detail
