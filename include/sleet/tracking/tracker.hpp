#pragma once

#include <sleet/runtime/assembly.hpp>
#include <sleet/runtime/push.hpp>
#include <sleet/support/list.hpp>
#include <sleet/tracking/held.hpp>
#include <sleet/tracking/lineage.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace sleet::detail {

/// What the tracked tasks of a job share.
struct ack_commons {
    std::shared_ptr<ack_office> office;
    std::atomic<std::uint64_t> slots{0}; ///< How many were given out. Only uniqueness matters, so relaxed.
    std::atomic<bool> warned{false};     ///< Of a stall. Relaxed too.

    explicit ack_commons(std::size_t ackers) : office(std::make_shared<ack_office>(ackers)) {}

    static ack_commons& of(assembly& parts) { return parts.shared<ack_commons>(0, parts.acker_count()); }
};

/// One tracked stage's anchors and acks.
class tracker {
public:
    /// What plain emits are anchored to. It has no roots outside a tracked tuple.
    lineage current;

    [[gnu::cold]] tracker(const site& at, std::size_t component)
        : account_(std::make_shared<ack_account>(ack_commons::of(*at.parts).office)),
          counter_(golden * ((at.parts->layout().components()[component].first_task_id + at.task_index) << 44U)) {
        for (const wiring::edge& edge : at.parts->wires().edges()) {
            if (edge.source == component && edge.target == at.parts->acker()) {
                to_ackers_ = at.parts->wires().channels(edge.kind.edge, at.task_index);
            }
        }
    }

    /// The lineage of one delivery of a child of the current input.
    [[gnu::always_inline]] lineage child() {
        const std::uint64_t edge = next_edge();
        current.edges ^= edge;
        return {current.roots, edge};
    }

    /// Makes `next` the current input, and acks the one before. If they have the same roots they share one ack, which
    /// delays nothing: those trees are not done before `next` is.
    [[gnu::always_inline]] void advance(lineage& next) {
        if (next.roots == current.roots) {
            current.edges ^= next.edges;
        } else {
            tell(signal::ack);
            std::swap(current, next);
        }
    }

    /// Acks the current input, and forgets it.
    [[gnu::always_inline]] void finish() {
        tell(signal::ack);
        current.roots = {};
    }

    /// Fails the current input. An edge that is never acked keeps its trees open until the acker has heard: a chained
    /// bolt's ack goes by its sender's channel, and could get there first.
    void fail() {
        tell(signal::fail);
        current.edges ^= next_edge();
    }

    [[gnu::always_inline]] void tell(signal says) {
        for (const root_id root : current.roots.all()) send({root, current.edges, 0, 0, says});
    }

    void send(const ack_message& message) const {
        if (to_ackers_.empty()) [[unlikely]]
            return account_->office->post(message);
        push<ack_message>(to_ackers_[acker_of(message.root, to_ackers_.size())], message);
    }

    /// A handle is one more child of the input, so the input itself is still acked as usual.
    held hold() { return current.roots.empty() ? held{} : held{child(), account_}; }
    [[nodiscard]] const ack_account& account() const { return *account_; }

    /// Calls `act` with `stand_in` as the current input.
    template <class Act>
    void acting_for(lineage& stand_in, Act act) {
        struct swapped {
            lineage& one;
            lineage& other;
            ~swapped() { std::swap(one, other); }
        } const restore{current, stand_in};
        std::swap(current, stand_in);
        act();
    }

    /// Calls `emit` with `root` as the current input. Returns the XOR of its children's edges.
    template <class Emit>
    std::uint64_t rooted_at(root_id root, Emit& emit) {
        // Not by `acting_for`: its last swap would stall on the edges that have just been stored.
        struct restorer {
            lineage& input;
            lineage outer;
            ~restorer() { input = std::move(outer); }
        } afterwards{current, std::exchange(current, {root_set{root}})};
        emit();
        return current.edges;
    }

    /// Calls `emit` with the handles, and nothing else, as its anchors.
    ///
    /// The emits become children of a joint tuple that has all the roots, and that is a child of each handle. Its
    /// edges from them are acked last, so the trees stay open even if a handle's ack overtakes this task's.
    template <class Handles, class Emit>
    void anchored_to(const Handles& handles, Emit emit) {
        list<root_id> roots;
        for (const auto& handle : handles) {
            for (const root_id root : open(handle).roots.all()) roots.push_back(root);
        }
        std::sort(roots.begin(), roots.end());
        roots.resize(static_cast<std::size_t>(std::unique(roots.begin(), roots.end()) - roots.begin()));
        lineage joint{roots.size() > 1 ? root_set{std::move(roots)} : root_set{roots.empty() ? root_id{} : roots[0]}};
        try {
            acting_for(joint, emit);
        } catch (...) {
            adopt(joint, handles); // Some children may be on their way.
            throw;
        }
        adopt(joint, handles);
    }

private:
    static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15U;

    template <class Handle>
    static lineage& open(const Handle& handle) {
        if constexpr (std::is_convertible_v<const Handle&, const held&>) return static_cast<const held&>(handle).tuple_;
        else return open(*handle);
    }

    template <class Handles>
    void adopt(lineage& joint, const Handles& handles) {
        acting_for(joint, [this] { tell(signal::ack); });
        for (const auto& handle : handles) {
            lineage& anchor = open(handle);
            const std::uint64_t edge = next_edge();
            anchor.edges ^= edge;
            for (const root_id root : anchor.roots.all()) send({root, edge, 0, 0, signal::ack});
        }
    }

    /// Distinct throughout the job, since the mixing is a bijection of a counter that starts at the task's id.
    [[gnu::always_inline]] std::uint64_t next_edge() {
        std::uint64_t bits = counter_ += golden;
        bits = (bits ^ bits >> 31U) * 0xd6e8feb86659fd93U;
        bits = (bits ^ bits >> 29U) * 0xc2b2ae3d27d4eb4fU;
        return bits ^ bits >> 32U;
    }

    std::span<channel> to_ackers_;
    std::shared_ptr<ack_account> account_;
    std::uint64_t counter_;
};

/// What an untracked stage has instead.
struct untracked {
    untracked(const site& /*at*/, std::size_t /*component*/) {}
};

} // namespace sleet::detail
