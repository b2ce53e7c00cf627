#pragma once

#include <sleet/component/basic_context.hpp>
#include <sleet/state/flat_table.hpp>
#include <sleet/tracking/held.hpp>

#include <type_traits>
#include <utility>
#include <vector>

namespace sleet::detail {

template <class Context>
concept tracked_context = std::remove_cvref_t<Context>::is_tracked;

/// The tracked inputs that an operator has taken into results that it has not emitted, grouped by result. It renews
/// their timeouts. Where nothing is tracked it costs nothing.
template <class Id>
class holdings {
public:
    /// Holds the current input under `id()`. Call `on_timer` from the operator's own.
    void hold([[maybe_unused]] auto id, auto& ctx) {
        if constexpr (tracked_context<decltype(ctx)>) {
            groups_[id()].handles.push_back(ctx.hold());
            if (renewal_ == never) plan_renewal(ctx);
        }
    }

    /// Calls `emit`, anchored to a group, and acks that. If `emit` throws, the group fails.
    void release([[maybe_unused]] auto id, auto& ctx, auto emit) {
        if constexpr (tracked_context<decltype(ctx)>) {
            on_timer(ctx); // Emitting a large window to a slow sink may outlast the timeout.
            std::vector<held> handles = take(id());
            ctx.attempt([&] {
                ctx.anchor(handles, emit);
                for (held& handle : handles) handle.ack();
            });
        } else {
            ctx.attempt(emit);
        }
    }

    void merge(const Id& from, const Id& into) {
        std::vector<held> handles = take(from);
        if (handles.empty()) return;
        std::vector<held>& kept = groups_[into].handles;
        if (kept.size() < handles.size()) kept.swap(handles);
        for (held& handle : handles) kept.push_back(std::move(handle));
    }

    /// A result cannot be emitted early. So a spout that could never complete it at its cap gets its acks early.
    void unblock(const basic_context& ctx) {
        if (!ctx.spout_at_cap()) return;
        for (auto& each : groups_) {
            for (held& handle : each.value.handles) handle.ack();
        }
        groups_.clear();
    }

    void on_timer(const basic_context& ctx) {
        if (renewal_ == never) return;
        if (ctx.now() < renewal_) return ctx.set_timer(renewal_);
        for (auto& [id, each] : groups_) {
            if (ctx.can_reset_timeouts()) {
                for (const held& handle : each.handles) handle.reset_timeout();
            } else if (std::exchange(each.is_old, true)) {
                give_up(each, ctx);
            }
        }
        if (groups_.empty()) renewal_ = never;
        else plan_renewal(ctx);
    }

private:
    struct group {
        std::vector<held> handles;
        bool is_old = false; ///< Whether it was here at the last renewal.
    };

    /// A replay would be counted twice, or be late.
    void give_up(group& old, const basic_context& ctx) {
        for (held& handle : std::exchange(old.handles, {})) handle.ack();
        if (std::exchange(warned_, true)) return;
        log(log_level::warning,
            join({ctx.component(), " acks inputs before their results, since Storm cannot renew their timeouts; a "
                                   "longer topology.message.timeout.secs avoids that"}));
    }

    std::vector<held> take(const Id& id) {
        auto* const found = groups_.find(id);
        return found == nullptr ? std::vector<held>{} : groups_.extract(*found).value.handles;
    }

    void plan_renewal(const basic_context& ctx) {
        if (period_ == duration{}) period_ = bounded(ctx.settings().get(keys::message_timeout, duration{})) / 4;
        ctx.set_timer(renewal_ = ctx.now() + period_);
    }

    flat_table<Id, group> groups_;
    bool warned_ = false;
    duration period_{};
    instant renewal_ = never;
};

} // namespace sleet::detail
