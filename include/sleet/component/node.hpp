#pragma once

#include <sleet/component/context.hpp>
#include <sleet/component/gathering.hpp>
#include <sleet/component/hooks.hpp>
#include <sleet/component/inputs.hpp>
#include <sleet/component/recovery.hpp>
#include <sleet/runtime/assembly.hpp>
#include <sleet/runtime/stage.hpp>
#include <sleet/runtime/unread.hpp>
#include <sleet/runtime/watermarks.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

namespace sleet::detail {

/// A user's component with its context: the typed side of a stage.
template <class Graph, std::size_t Index>
class node : public stage, public context<Graph, Index> {
    using component_type = typename Graph::template component<Index>;
    using context_type = context<Graph, Index>;
    using policy = typename Graph::template declaration<Index>::on_error;
    using inputs = edges_into<Graph, Index>;
    template <std::size_t Edge>
    using tuple_on = typename Graph::template tuple<Edge>;
    template <std::size_t Edge>
    using input_on = typename decltype(execute_input<component_type, tuple_on<Edge>, context_type>())::type;
    using context_type::is_tracked;
    using context_type::is_tracked_spout;
    using context_type::who;

public:
    using stage::component;
    using stage::flushed;
    using stage::task_index;

    explicit node(const site& at) : context_type(at, *this) {
        constexpr bool ticks = has<tick_hook, component_type, context_type&>();
        if constexpr (Graph::components[Index].tick_ms && !ticks) {
            SLEET_REFUSE("[component] has tick_every_ms but no tick; add `void tick(auto& ctx)`", who);
        } else if constexpr (Graph::components[Index].is_spout && !is_tracked_spout &&
                             has<ack_hook, component_type, anything, context_type&>()) {
            SLEET_REFUSE("[spout] has an ack that would never be called; add `using message_id = ...`", who);
        }
        tracked = is_tracked;
        has_tick = ticks;
        has_timer = has<on_timer_hook, component_type, context_type&>();
        has_unblock = has<unblock_hook, component_type, context_type&>();
        at.parts->enlist(*this, Index, at);
        if constexpr (Graph::components[Index].timed) watermarks::enlist(*this, at);
    }

    node(const node&) = delete;
    node& operator=(const node&) = delete;

    void call(hook which) override {
        if (which == hook::work) {
            if constexpr (form_of(inputs{}) == form::execute && !is_chained) execute_unread(inputs{});
        } else if constexpr (is_tracked) {
            if (which == hook::discard) fail_input();
            lineage no_input;
            anchors().acting_for(no_input, [&] { call_rare(which); });
        } else {
            call_rare(which);
        }
    }

    std::optional<task<>> run() override {
        if constexpr (form_of(inputs{}) == form::coroutine) return component_.run(ctx());
        else return std::nullopt;
    }

    void prepare(std::size_t edge, const route& route) override { this->outlets_.prepare(edge, route); }

    bool recover(hook during) override {
        if constexpr (Graph::is_metered && !Graph::components[Index].is_spout) {
            if (during == hook::work) meter().fails(anchors());
            if (during == hook::work && form_of(inputs{}) == form::coroutine) meter().release();
        }
        if (during == hook::work) fail_input();
        if constexpr (std::is_same_v<policy, end_job>) return false;
        else return recovery_.recover(this->core(), *this, during, form_of(inputs{}) == form::coroutine);
    }

    void send(mark record) override {
        if constexpr (Graph::is_remote) meter().send(record);
        else stage::send(record);
    }

    void announce([[maybe_unused]] progress reached) override {
        if constexpr (Graph::is_remote) meter().announce(reached);
    }

    /// The sender of a chained bolt calls this. It never sees the bolt's exception.
    template <std::size_t Edge>
    [[gnu::always_inline]] void call_inline(tuple_on<Edge>&& tuple) {
        if constexpr (takes_blocks<Edge>()) {
            tuple_on<Edge> own(std::move(tuple)); // The sender's may be in a block that it is not done with.
            execute_inline<Edge>(input_on<Edge>{std::addressof(own), 1});
        } else {
            execute_inline<Edge>(std::move(tuple));
        }
    }

    template <std::size_t Edge>
    [[gnu::always_inline]] void call_inline(const tuple_on<Edge>& tuple) {
        call_inline<Edge>(tuple_on<Edge>(tuple));
    }

    /// The same for a block, whose tuples the bolt may have unless they are const.
    template <std::size_t Edge, class Tuple>
    void call_inline_on(std::span<Tuple> block) {
        if constexpr (!takes_blocks<Edge>()) {
            // In the first loop the compiler knows that no bolt of the chain needs a second look, and can vectorise.
            Tuple* next = block.data();
            Tuple* const last = next + block.size();
            for (; next != last && !this->core().stages.wary; ++next)
                call_inline<Edge>(static_cast<passed<Tuple>>(*next));
            for (; next != last; ++next) call_inline<Edge>(static_cast<passed<Tuple>>(*next));
        } else if constexpr (std::is_convertible_v<std::span<Tuple>, input_on<Edge>>) {
            execute_inline<Edge>(input_on<Edge>{block});
        } else {
            gather<tuple_on<Edge>, Tuple&>(block, [this](auto copies) { this->template call_inline_on<Edge>(copies); });
        }
    }

    /// Makes a slot's tuple the current input, which acks the one before.
    template <std::size_t Edge>
    [[gnu::always_inline]] auto&& unpack(slot_of_edge<Graph, Edge>& slot) {
        if constexpr (Graph::template is_tracked<Graph::edges[Edge].source>) {
            anchors().advance(slot.parents);
            return std::move(slot.tuple);
        } else {
            if constexpr (is_tracked) anchors().finish();
            return std::move(slot);
        }
    }

    /// Gives a tracked spout one of its ids back.
    template <class Id>
    void receive(Id id, pending_roots::verdict outcome) {
        if constexpr (Graph::is_metered) meter().hears(outcome);
        guard([&] {
            if (outcome == pending_roots::verdict::acked) call_with_id<ack_hook, who>(component_, std::move(id), ctx());
            else if (outcome != pending_roots::verdict::retry)
                call_with_id<fail_hook, who>(component_, std::move(id), ctx());
            else if constexpr (returns<void, retry_hook, component_type, Id, context_type&>)
                call_with_id<retry_hook, who>(component_, std::move(id), ctx());
        });
    }

    auto& anchors() { return this->tracker_; }
    auto& meter() { return this->meter_; }

protected:
    ~node() { discard(); }

private:
    static constexpr bool is_chained = Graph::shape.host(Index) != Index;
    static constexpr bool meters_batches = Graph::is_metered && !Graph::is_remote && !is_chained;

    template <std::size_t... Edges>
    static constexpr form form_of(std::index_sequence<Edges...> /*inputs*/) {
        return check_form<who, Graph::components[Index].is_spout, is_chained, component_type, context_type,
                          typename Graph::template tuple<Edges>...>();
    }

    template <std::size_t Edge>
    static constexpr bool takes_blocks() {
        return !std::is_same_v<input_on<Edge>, tuple_on<Edge>>;
    }

    template <std::size_t Edge>
    static constexpr bool takes() {
        return check_execute<who, Graph::template declaration<Graph::edges[Edge].source>::id, component_type,
                             input_on<Edge>, context_type>();
    }

    template <std::size_t Edge>
    [[gnu::always_inline]] void execute_inline(input_on<Edge>&& input) {
        if constexpr (form_of(inputs{}) == form::execute && takes<Edge>()) {
            auto& sender = this->core().template member<Graph::edges[Edge].source>();
            if (this->core().stages.wary) [[unlikely]] {
                if (!this->core().admits(sender, *this, Graph::edges[Edge].stream_name)) return;
            }
            // The sender's input is still open, so this one needs no edge and no ack of its own.
            if constexpr (is_tracked) anchors().current = {sender.anchors().current.roots};
            execute<Edge>(std::move(input));
            if constexpr (is_tracked) sender.anchors().current.edges ^= std::exchange(anchors().current, {}).edges;
        }
    }

    template <std::size_t... Edges>
    void execute_unread(std::index_sequence<Edges...> /*inputs*/) {
        if constexpr ((takes<Edges>() && ...)) {
            const std::size_t edge = this->core().input.edge();
            ((edge == Edges ? execute_unread<Edges>() : void()), ...);
        }
    }

    template <std::size_t Edge>
    void execute_unread() {
        using slot = slot_of_edge<Graph, Edge>;
        task_core& task = this->core();
        [[maybe_unused]] const auto use = [this](auto block) { this->template execute<Edge>(input_on<Edge>{block}); };
        if constexpr (!takes_blocks<Edge>()) {
            const auto use_slot = [this](slot& input) { this->template execute<Edge>(unpack<Edge>(input)); };
            if constexpr (meters_batches) meter().leave(for_each_unread<slot>(task, use_slot, meter().enter_batch()));
            else for_each_unread<slot>(task, use_slot);
        } else if constexpr (!Graph::template is_tracked<Graph::edges[Edge].source>) {
            lend_unread<slot>(task, use);
        } else {
            // A block has the tuples of the same roots, so what it emits or fails is as for each of them.
            do {
                gathering<tuple_on<Edge>> block;
                const auto add = [&](slot& input) { guard([&] { block.add(unpack<Edge>(input)); }); };
                for_each_unread<slot>(task, add, count_kin(unread_slots<slot>(task), block.capacity));
                block.give(use);
            } while (!unread_slots<slot>(task).empty() && !task.calls.exhausted());
        }
        if constexpr (is_tracked) anchors().finish();
    }

    template <std::size_t Edge>
    [[gnu::always_inline]] void execute(input_on<Edge>&& input) {
        constexpr bool meters_call = Graph::is_metered && (takes_blocks<Edge>() || !meters_batches);
        std::size_t count = 1;
        if constexpr (takes_blocks<Edge>()) count = input.size();
        if constexpr (meters_call) meter().enter(count);
        try {
            component_.execute(std::move(input), ctx());
        } catch (...) {
            this->core().stages.blame(*this, hook::work);
        }
        if constexpr (meters_call) meter().leave(count);
    }

    template <class Action>
    void guard(Action action) {
        try {
            action();
        } catch (...) {
            this->core().stages.blame(*this, hook::work);
        }
    }

    void call_rare(hook which) {
        if (which == hook::build || which == hook::rebuild) {
            source.build(source.arguments, std::addressof(component_), arguments_);
            object = std::addressof(component_);
        }
        if (which == hook::open || which == hook::rebuild) call_optional<open_hook, who>(component_, ctx());
        if (which == hook::flush || (which == hook::rebuild && flushed))
            call_optional<flush_hook, who>(component_, ctx());
        if (which == hook::tick) call_optional<tick_hook, who>(component_, ctx());
        if (which == hook::timer) call_optional<on_timer_hook, who>(component_, ctx());
        if (which == hook::abort) call_optional<on_abort_hook, who>(component_, ctx());
        if constexpr (Graph::components[Index].timed) {
            if (which == hook::watermark) call_with_watermark<who>(component_, stage::watermark, ctx());
        }
        if (which == hook::unblock) call_optional<unblock_hook, who>(component_, ctx());
        if (which == hook::close) {
            if constexpr (is_tracked_spout) this->roots_.close();
            call_optional<close_hook, who>(component_, ctx());
        }
        if constexpr (recovery<policy>::rebuilds) {
            if (which == hook::discard) discard();
        }
    }

    void fail_input() {
        if constexpr (is_tracked) {
            anchors().fail();
            anchors().current.roots = {};
        }
    }

    void discard() {
        locals.clear();
        timer = never;
        if (!Graph::components[Index].emits_watermarks) own_progress.reset();
        if (std::exchange(object, nullptr) != nullptr) std::destroy_at(std::addressof(component_));
        arguments_.clear();
    }

    context_type& ctx() { return *this; }

    [[no_unique_address]] recovery<policy> recovery_;
    union {
        component_type component_;
    };
};

} // namespace sleet::detail
