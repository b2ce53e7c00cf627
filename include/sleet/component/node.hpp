#pragma once

#include <sleet/component/context.hpp>
#include <sleet/component/hooks.hpp>
#include <sleet/component/inputs.hpp>
#include <sleet/runtime/assembly.hpp>
#include <sleet/runtime/stage.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

namespace sleet::detail {

/// A user's component with its context: the typed side of a stage.
template <class Graph, std::size_t Index>
class node : public stage, public context<Graph, Index> {
    using component_type = typename Graph::template component<Index>;
    using context_type = context<Graph, Index>;
    using inputs = edges_into<Graph, Index>;

    static constexpr name who = Graph::template declaration<Index>::id;

public:
    explicit node(const site& at) : context_type(at) { at.parts->enlist(*this, Index, at); }

    node(const node&) = delete;
    node& operator=(const node&) = delete;

    ~node() {
        if (object() != nullptr) std::destroy_at(std::addressof(component_));
    }

    void prepare(std::size_t edge, const route& route) override { this->outlets_.prepare(edge, route); }

    void open() override { call_optional<open_hook, who>(component_, ctx()); }
    void flush() override { call_optional<flush_hook, who>(component_, ctx()); }
    void close() override { call_optional<close_hook, who>(component_, ctx()); }

    std::optional<task<>> run() override {
        if constexpr (form_of(inputs{}) == form::coroutine) return component_.run(ctx());
        else return std::nullopt;
    }

    void execute() override {
        if constexpr (form_of(inputs{}) == form::execute && !is_chained) execute_any(inputs{});
    }

    /// The sender of a chained bolt calls this. It never sees the bolt's exception, which fails the job.
    template <std::size_t Edge>
    [[gnu::always_inline]] void call_inline(typename Graph::template tuple<Edge>&& tuple) {
        if constexpr (form_of(inputs{}) == form::execute && takes<Edge>()) {
            if (this->core().failed) [[unlikely]] return;
            try {
                component_.execute(std::move(tuple), ctx());
            } catch (...) {
                this->core().fail(*this);
            }
        }
    }

private:
    static constexpr bool is_chained = Graph::shape.host(Index) != Index;

    template <std::size_t... Edges>
    static constexpr form form_of(std::index_sequence<Edges...> /*inputs*/) {
        return check_form<who, Graph::components[Index].is_spout, is_chained, component_type, context_type,
                          typename Graph::template tuple<Edges>...>();
    }

    template <std::size_t Edge>
    static constexpr bool takes() {
        return check_execute<who, Graph::template declaration<Graph::edges[Edge].source>::id, component_type,
                             typename Graph::template tuple<Edge>, context_type>();
    }

    template <std::size_t... Edges>
    void execute_any(std::index_sequence<Edges...> /*inputs*/) {
        if constexpr ((takes<Edges>() && ...)) {
            const std::size_t edge = this->core().input.edge();
            ((edge == Edges ? execute_batch<typename Graph::template tuple<Edges>>() : void()), ...);
        }
    }

    template <class Tuple>
    void execute_batch() {
        for_each_unread<Tuple>(this->core(), [this](Tuple&& tuple) { component_.execute(std::move(tuple), ctx()); });
    }

    context_type& ctx() { return *this; }

    void* storage() override { return std::addressof(component_); }

    union {
        component_type component_;
    };
};

} // namespace sleet::detail
