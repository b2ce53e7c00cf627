#pragma once

#include <sleet/component/recovery.hpp>
#include <sleet/graph/shape.hpp>
#include <sleet/runtime/stage.hpp>
#include <sleet/support/refuse.hpp>

#include <array>
#include <cstddef>
#include <new>
#include <tuple>
#include <type_traits>
#include <utility>

namespace sleet {

/// What `with` returns.
template <name Component, class... Values>
struct arguments {
    static constexpr name component = Component;
    std::tuple<Values...> values;
};

/// Constructor arguments for a component, or the members of an aggregate. Each task is built from its own copy of
/// them; pass `std::ref` or a pointer to share.
template <name Component, class... Values>
[[nodiscard]] arguments<Component, std::decay_t<Values>...> with(Values&&... values) {
    return {std::tuple<std::decay_t<Values>...>{std::forward<Values>(values)...}};
}

namespace detail {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers" // An aggregate may be given only its first members.
template <class Component, class... Values>
void build_from(const void* given, void* where, owner& keeper) {
    if constexpr (sizeof...(Values) == 0) {
        ::new (where) Component();
    } else {
        using values = std::tuple<Values...>;
        std::apply(
            [&](Values&... each) { ::new (where) Component(static_cast<std::unwrap_reference_t<Values>&&>(each)...); },
            keeper.make<values>(*static_cast<const values*>(given)));
    }
}
#pragma GCC diagnostic pop

template <class Graph, name Who, class... Values>
void add_recipe(recipe* recipes, const arguments<Who, Values...>* given) {
    constexpr std::size_t index = Graph::shape.find(Who.view());
    if constexpr (index == missing) {
        SLEET_REFUSE("with<...> names the unknown component [component]; correct the name", Who);
    } else if constexpr (!(std::is_copy_constructible_v<Values> && ...)) {
        SLEET_REFUSE("each task of [component] needs its own copy of the arguments, and one is move-only; share it "
                     "with std::ref or a pointer",
                     Who);
    } else if constexpr (!std::is_constructible_v<typename Graph::template component<index>,
                                                  std::unwrap_reference_t<Values>...>) {
        SLEET_REFUSE("[component] cannot be built from the arguments given; pass those of its constructor in "
                     "sleet::with, and references with std::ref",
                     Who);
    } else {
        recipes[index] = {given == nullptr ? nullptr : &given->values,
                          build_from<typename Graph::template component<index>, Values...>};
        if constexpr (sizeof...(Values) > 0 &&
                      recovery<typename Graph::template declaration<index>::on_error>::rebuilds) {
            recipes[index].retain = [](const void* values, owner& keeper) -> const void* {
                return &keeper.make<std::tuple<Values...>>(*static_cast<const std::tuple<Values...>*>(values));
            };
        }
    }
}

template <class Graph, std::size_t Index, class... Given>
void add_default_recipe(recipe* recipes) {
    constexpr name who = Graph::template declaration<Index>::id;
    constexpr int times = (0 + ... + (Given::component.view() == who.view() ? 1 : 0));
    if constexpr (times == 0) add_recipe<Graph>(recipes, static_cast<const arguments<who>*>(nullptr));
    else if constexpr (times > 1) SLEET_REFUSE("[component] is given with<...> twice; keep one", who);
}

/// One for each component. They point into `given`.
template <class Graph, std::size_t... Indices, class... Given>
auto make_recipes(std::index_sequence<Indices...> /*components*/, const Given&... given) {
    std::array<recipe, sizeof...(Indices)> recipes;
    (add_recipe<Graph>(recipes.data(), &given), ...);
    (add_default_recipe<Graph, Indices, Given...>(recipes.data()), ...);
    return recipes;
}

template <class T>
inline constexpr bool is_arguments = false;

template <name Component, class... Values>
inline constexpr bool is_arguments<arguments<Component, Values...>> = true;

template <class T>
concept with_result = is_arguments<T>;

} // namespace detail
} // namespace sleet
