#pragma once

#include <sleet/grouping/hash.hpp>
#include <sleet/runtime/push.hpp>
#include <sleet/storm/link.hpp>
#include <sleet/tracking/tracker.hpp>
#include <sleet/tracking/tree_table.hpp>

#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sleet::detail::storm {

/// Joins the trees inside one process to Storm's, and is their acker.
///
/// In a bolt each input is a root, and Storm is told when its tree is done. In a spout each emit to Storm is a leaf,
/// which Storm acks or fails. The link's mutex guards all this, so no emit is anchored to an input that was answered.
class ledger final : public ack_reader {
public:
    channel* verdicts = nullptr; ///< To a tracked spout.

    explicit ledger(link& host) : host_(&host) {}

    void read(const ack_message& message) override {
        const std::lock_guard lock{host_->mutex};
        enter(message);
    }

    /// For a bolt's input.
    lineage admit(const std::string& id) {
        const std::lock_guard lock{host_->mutex};
        if (free_.empty()) {
            free_.push_back(static_cast<std::uint32_t>(inputs_.size()));
            inputs_.push_back({root_id{std::uint64_t{free_.back()} << 1U}, {}});
        }
        input& fresh = inputs_[free_.back()];
        free_.pop_back();
        fresh = {root_id{static_cast<std::uint64_t>(fresh.root) + one_generation}, json_string(id)};
        const std::uint64_t edge = hash(++serial_) | 1U;
        enter({fresh.root, edge, 0, 0, signal::open});
        return {root_set{fresh.root}, edge};
    }

    /// Adds an emit's `anchors` or `id` to its frame. It needs the mutex.
    void trace(tracker& anchors, std::string& frame) {
        if (anchors.current.roots.empty()) return;
        if (verdicts != nullptr) {
            leaves_.emplace(++serial_, anchors.child());
            frame += join({R"(,"id":")", decimal{serial_}, "\""});
            return;
        }
        frame += R"(,"anchors":[)";
        for (const root_id root : anchors.current.roots.all()) {
            const input& known = inputs_[slot_of(root)];
            if (known.root == root && !known.id.empty()) (frame += frame.back() == '[' ? "" : ",") += known.id;
        }
        frame += ']';
    }

    /// For Storm's answer to a spout.
    void resolve(const std::string& id, signal says) {
        const std::lock_guard lock{host_->mutex};
        const auto leaf = leaves_.extract(static_cast<std::uint64_t>(parse_decimal(id, 0).value_or(0)));
        if (leaf.empty()) return;
        for (const root_id root : leaf.mapped().roots.all()) enter({root, leaf.mapped().edges, 0, 0, says});
    }

    static std::string answer_frame(std::string_view quoted_id, signal says) {
        return join({says == signal::ack ? R"({"command":"ack","id":)" : R"({"command":"fail","id":)", quoted_id, "}"});
    }

private:
    struct input {
        root_id root;
        std::string id; ///< As JSON, or empty once it is answered.
    };

    void enter(const ack_message& message) {
        trees_.read(
            slot_of(message.root), message,
            [this](std::size_t /*spout*/, const ack_message& verdict) { answer(verdict); }, [] { return false; });
    }

    void answer(const ack_message& verdict) {
        if (verdicts != nullptr) {
            push<ack_message>(*verdicts, verdict);
            verdicts->sender().home().pay();
        } else if (verdict.says != signal::extend) {
            host_->append(answer_frame(std::exchange(inputs_[slot_of(verdict.root)].id, {}), verdict.says));
            free_.push_back(slot_of(verdict.root));
        } else if (!std::exchange(warned_, true)) {
            host_->append(
                R"({"command":"error","msg":"reset_timeout has no effect on Storm; raise topology.message.timeout.secs"})");
        }
    }

    link* host_;
    tree_table trees_;
    std::vector<input> inputs_; ///< By slot.
    std::vector<std::uint32_t> free_;
    std::unordered_map<std::uint64_t, lineage> leaves_;
    std::uint64_t serial_ = 0;
    bool warned_ = false;
};

} // namespace sleet::detail::storm
