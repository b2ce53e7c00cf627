#pragma once

#include <sleet/state/aggregates.hpp>
#include <sleet/windows/by_clock.hpp>

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

namespace sleet {

/// One input of a join: the component that it comes from, its `by_key`, and its `by_time` or `by_wall_clock`.
template <name Source, class Key, class Clock>
struct side;

template <name Source, auto First, auto... Rest, class Clock>
struct side<Source, by_key<First, Rest...>, Clock> {
    static constexpr name source = Source;
    using key = by_key<First, Rest...>;
    using clock = Clock;
    using tuple = detail::input_of<decltype(First)>;
};

/// Two tuples that have one key and one window.
template <class Time, class Left, class Right>
struct joined {
    Time start;
    Time end;
    Left left;
    Right right;

    bool operator==(const joined&) const = default;
};

namespace detail {

template <class Left, class Right, bool KeepsLeft>
struct both_sides {
    using output = joined<typename Left::clock::time, typename Left::tuple,
                          std::conditional_t<KeepsLeft, std::optional<typename Right::tuple>, typename Right::tuple>>;

    static constexpr bool grows = true;
    collect<typename Left::tuple> left;
    collect<typename Right::tuple> right;

    void merge(const both_sides& later) {
        left.merge(later.left);
        right.merge(later.right);
    }

    static void emit(const auto& /*key*/, auto start, auto end, const both_sides& whole, auto& ctx) {
        for (const auto& one : whole.left.tuples) {
            for (const auto& other : whole.right.tuples) ctx.emit(output{start, end, one, other});
            if constexpr (KeepsLeft) {
                if (whole.right.tuples.empty()) ctx.emit(output{start, end, one, std::nullopt});
            }
        }
    }
};

template <class Left, class Right>
using common_key = std::common_type_t<typename Left::key::type, typename Right::key::type>;

template <class Shape, class Left, class Right, bool KeepsLeft, class Sides = both_sides<Left, Right, KeepsLeft>>
class window_join : public clock_windows<Shape, typename Left::clock, common_key<Left, Right>, Sides, Sides> {
    using left_tuple = typename Left::tuple;
    using right_tuple = typename Right::tuple;

    static_assert(!Shape::is_count, "sleet: a join's windows are in time; give the size a unit, as in 60s");
    static_assert(std::is_same_v<typename Left::clock::time, typename Right::clock::time> &&
                      Left::clock::is_event_time == Right::clock::is_event_time,
                  "sleet: the sides of a join must tell time in one type; convert one of them in a lambda");
    static_assert(!std::is_same_v<left_tuple, right_tuple> || Left::source.view() != Right::source.view(),
                  "sleet: a join cannot tell its sides apart; read them from two components");

public:
    using result = typename Sides::output;
    using output = streams<result, stream<"late_left", left_tuple>, stream<"late_right", right_tuple>>;

    template <class Graph, std::size_t Bolt>
    void open(context<Graph, Bolt>& ctx) {
        check<Graph, Bolt>(edges_into<Graph, Bolt>{});
        this->clock_.open(ctx);
    }

    template <class Tuple>
        requires std::is_same_v<Tuple, left_tuple> || std::is_same_v<Tuple, right_tuple>
    void execute(Tuple&& input, auto& ctx) {
        if constexpr (std::is_same_v<Tuple, left_tuple>) {
            if (!std::is_same_v<Tuple, right_tuple> || ctx.template came_from<Left::source>())
                return take<Left, &Sides::left, "late_left">(input, ctx);
        }
        if constexpr (std::is_same_v<Tuple, right_tuple>) take<Right, &Sides::right, "late_right">(input, ctx);
    }

private:
    template <class Side, class Graph, std::size_t Edge>
    static constexpr bool feeds = Graph::edges[Edge].source_name == Side::source.view() &&
                                  std::is_same_v<typename Graph::template tuple<Edge>, typename Side::tuple>;

    template <class Graph, std::size_t Edge>
    static constexpr bool is_keyed =
        is_fields<typename Graph::template grouping<Edge>> &&
        keeps_together<typename Graph::template grouping<Edge>,
                       std::conditional_t<feeds<Left, Graph, Edge>, typename Left::key, typename Right::key>, true>;

    template <class Graph, std::size_t Bolt, std::size_t... Edges>
    static void check(std::index_sequence<Edges...> /*inputs*/) {
        constexpr name who = context<Graph, Bolt>::who;
        if constexpr (!((feeds<Left, Graph, Edges> || feeds<Right, Graph, Edges>) && ...) ||
                      !(feeds<Left, Graph, Edges> || ...) || !(feeds<Right, Graph, Edges> || ...)) {
            SLEET_REFUSE("[bolt] joins [left] and [right], but its subscriptions or their tuples differ; give it a "
                         "from<...> for each side, and no other",
                         who, Left::source, Right::source);
        } else if constexpr (!(is_keyed<Graph, Edges> && ...) &&
                             !(std::is_same_v<typename Graph::template grouping<Edges>, global> && ...)) {
            SLEET_REFUSE("[bolt] joins by key, but its groupings would scatter a key over several tasks; subscribe to "
                         "each side with sleet::fields on its own key, or to both with sleet::global",
                         who);
        }
    }

    template <class Side, auto Member, name Late, class Tuple>
    void take(Tuple& input, auto& ctx) {
        std::int64_t time = 0;
        if constexpr (Side::clock::is_event_time) time = Side::clock::of(input, ctx);
        else time = this->clock_.of(input, ctx);
        using key_type = common_key<Left, Right>;
        using lookup =
            std::conditional_t<std::is_same_v<key_type, std::string>, decltype(Side::key::of(input)), key_type>;
        const lookup& key = Side::key::of(input);
        const auto change = [&](Sides& whole) { (whole.*Member).add(std::move(input)); };
        if (!this->add(key, time, change, ctx)) this->template divert<Late>(std::move(input), ctx);
    }
};

} // namespace detail

/// When a window ends, emits a `joined` for each pair of a left and a right tuple that have one key.
template <class Shape, class Left, class Right>
class inner_join : public detail::window_join<Shape, Left, Right, false> {};

/// The same, but `right` is optional, and a left tuple with no partner is emitted once without it.
template <class Shape, class Left, class Right>
class left_join : public detail::window_join<Shape, Left, Right, true> {};

} // namespace sleet
