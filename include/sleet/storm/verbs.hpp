// `flux` and `multilang` for a topology's type.
#pragma once

#include <sleet/io/lines.hpp>
#include <sleet/storm/flux.hpp>
#include <sleet/storm/session.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace sleet {

template <class Tuple>
class port;

namespace detail::storm {

/// Whether an argument lets tasks change something in common.
template <class Value>
constexpr bool is_shared() {
    if constexpr (std::is_pointer_v<Value>)
        return !std::is_const_v<std::remove_pointer_t<Value>> && std::is_object_v<std::remove_pointer_t<Value>>;
    else if constexpr (is_a<Value, std::reference_wrapper>) return !std::is_const_v<typename Value::type>;
    else if constexpr (is_a<Value, std::shared_ptr>) return !std::is_const_v<typename Value::element_type>;
    else return is_a<Value, port>;
}

template <name Who, class... Values>
void check_unshared(const arguments<Who, Values...>& /*given*/) {
    for (const std::string_view shared :
         {std::string_view{}, (is_shared<Values>() ? spelling<Values>.view() : "")...}) {
        if (!shared.empty())
            raise<config_error>(
                {"`", Who, "` is given a `", shared, "`, which tasks cannot share on Storm, where each is a process"});
    }
}

/// Standard input is Storm's, and a task's folder is not the user's.
template <class Component>
void check_paths(std::string_view who, const recipe& source) {
    if constexpr (is_a<Component, basic_lines>) {
        owner keeper;
        blank<Component> room;
        source.build(source.arguments, &room.value, keeper);
        const Component built = std::move(room.value);
        std::destroy_at(&room.value);
        std::string_view rest = built.paths();
        do {
            if (!rest.starts_with('/'))
                raise<config_error>({"`", who, "` reads `", rest.empty() ? "-" : rest.data(),
                                     "`; on Storm it needs absolute paths that every supervisor has"});
            rest.remove_prefix(rest.find('\0') + 1);
        } while (!rest.empty());
    }
}

template <class Graph, std::size_t... Components, class... Withs>
void check_arguments(std::index_sequence<Components...> components, const Withs&... withs) {
    (check_unshared(withs), ...);
    const auto recipes = make_recipes<Graph>(components, withs...);
    (check_paths<typename Graph::template component<Components>>(Graph::components[Components].name,
                                                                 recipes[Components]),
     ...);
}

template <class Topology, class... Withs>
std::string flux(const launcher& start, const config& given, const Withs&... withs) {
    using graph = typename Topology::graph;
    check_arguments<graph>(std::make_index_sequence<graph::components.size()>{}, withs...);
    return flux_writer{outline_of<graph>(), layers_for<Topology>(given), start}.write();
}

template <class Topology, class... Withs>
[[noreturn]] void serve(link& host, const config& given, const Withs&... withs) {
    using graph = typename Topology::graph;
    const outline topology = outline_of<graph>();
    const placement place{topology, host.handshake};
    const auto recipes = make_recipes<graph>(std::make_index_sequence<graph::components.size()>{}, withs...);
    session{host,
            place,
            {blueprint_of<remote_graph<graph>>::value,
             layers_for<Topology>(place.settings_from(host.handshake["conf"], given)), recipes}}
        .run();
}

} // namespace detail::storm
} // namespace sleet
