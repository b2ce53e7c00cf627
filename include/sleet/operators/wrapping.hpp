// For operators that wrap a user's component.
#pragma once

#include <sleet/graph/declarations.hpp>

namespace sleet::detail {

template <class Component>
struct declared_output {
    using type = streams<>;
};
template <class Component>
    requires requires { typename Component::output; }
struct declared_output<Component> {
    using type = typename Component::output;
};

template <class Output, class... Extra>
struct with_streams {
    using type = streams<Output, Extra...>;
};
template <class... Streams, class... Extra>
struct with_streams<streams<Streams...>, Extra...> {
    using type = streams<Streams..., Extra...>;
};

/// The component's streams, and then `Extra`.
template <class Component, class... Extra>
using output_with = typename with_streams<typename declared_output<Component>::type, Extra...>::type;

/// `Output` of an operator, with the stream "late" if it goes by event time.
template <class Clock, class Component>
struct output_by {
    using type = output_with<Component>;
};
template <class Clock, class Component>
    requires requires { typename Clock::tuple; }
struct output_by<Clock, Component> {
    using type = output_with<Component, stream<"late", typename Clock::tuple>>;
};

} // namespace sleet::detail
