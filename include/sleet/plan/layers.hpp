// Gathers the five layers of a job's configuration.
#pragma once

#include <sleet/graph/shape.hpp>
#include <sleet/plan/config.hpp>
#include <sleet/plan/keys.hpp>
#include <sleet/support/refuse.hpp>
#include <sleet/support/type_list.hpp>

#include <cstddef>

namespace sleet::detail {

/// Adds what a component's `configuration()` returned.
constexpr void add_own(config& layers, std::string_view component, const config& own) {
    for (const setting& entry : own.entries()) {
        if (entry.layer() == layer::outside) entry.refuse("names a component, which a component's own settings cannot");
        layers.add({layer::component, component, entry.key(), entry.value(), entry.origin()});
    }
}

/// Adds all but the components' own settings, and checks the whole.
[[gnu::cold]] constexpr void add_rest(config& layers, graph_shape graph, const config& given) {
    for (const known_key& key : keys::all) layers.add({layer::defaults, {}, key, key.preset});
    for (const component_shape& component : graph.components) {
        if (component.executors) layers.executors(component.name, *component.executors);
        if (component.tasks) layers.tasks(component.name, *component.tasks);
        if (component.tick_ms)
            layers.add({layer::outside, component.name, keys::tick_period, decimal{*component.tick_ms, 3}});
    }
    for (const setting& entry : given.entries()) layers.add(entry);

    for (const setting& entry : layers.entries()) {
        check_value(entry);
        if (entry.layer() < layer::component) continue;
        const std::size_t index = graph.find(entry.component());
        if (index == missing) entry.refuse("is set for an unknown component");
        if (graph.host(index) != index && (entry.key() == keys::executors.name || entry.key() == keys::tasks.name)) {
            entry.refuse("is set for a chained bolt, which takes its counts from its sender");
        }
    }
}

template <class Declaration>
constexpr void add_own(config& layers) {
    using component = typename Declaration::component;
    if constexpr (requires { config{component::configuration()}; }) {
        add_own(layers, Declaration::id, component::configuration());
    } else if constexpr (requires(component& object) { config{object.configuration()}; }) {
        SLEET_REFUSE("the configuration() of [component] is needed before any task is built; make it static",
                     Declaration::id);
    }
}

template <class... Declarations>
constexpr config gather_layers(type_list<Declarations...> /*components*/, graph_shape graph, const config& given) {
    config layers;
    (add_own<Declarations>(layers), ...);
    add_rest(layers, graph, given);
    return layers;
}

} // namespace sleet::detail
