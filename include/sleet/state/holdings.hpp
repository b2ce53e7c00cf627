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
            groups_[id()].push_back(ctx.hold());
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
        std::vector<held>& kept = groups_[into];
        if (kept.size() < handles.size()) kept.swap(handles);
        for (held& handle : handles) kept.push_back(std::move(handle));
    }

    /// A result cannot be emitted early. So a spout that could never complete it at its cap gets its acks early.
    void unblock(const basic_context& ctx) {
        if (!ctx.spout_at_cap()) return;
        for (auto& group : groups_) {
            for (held& handle : group.value) handle.ack();
        }
        groups_.clear();
    }

    void on_timer(const basic_context& ctx) {
        if (renewal_ == never) return;
        if (ctx.now() < renewal_) return ctx.set_timer(renewal_);
        for (const auto& group : groups_) {
            for (const held& handle : group.value) handle.reset_timeout();
        }
        if (groups_.empty()) renewal_ = never;
        else plan_renewal(ctx);
    }

private:
    std::vector<held> take(const Id& id) {
        auto* const found = groups_.find(id);
        return found == nullptr ? std::vector<held>{} : groups_.extract(*found).value;
    }

    void plan_renewal(const basic_context& ctx) {
        if (period_ == duration{}) period_ = bounded(ctx.settings().get(keys::message_timeout, duration{})) / 4;
        ctx.set_timer(renewal_ = ctx.now() + period_);
    }

    flat_table<Id, std::vector<held>> groups_;
    duration period_{};
    instant renewal_ = never;
};

} // namespace sleet::detail
