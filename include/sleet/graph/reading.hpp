// Reads one `spout<...>` or `bolt<...>` declaration.
#pragma once

#include <sleet/graph/declarations.hpp>
#include <sleet/graph/shape.hpp>
#include <sleet/support/refuse.hpp>
#include <sleet/support/type_list.hpp>

#include <array>
#include <type_traits>

namespace sleet::detail {

template <class Tuple>
struct read_stream : read_stream<stream<default_stream, Tuple>> {};

template <name Name, class Tuple>
struct read_stream<stream<Name, Tuple>> {
    static constexpr name id = Name;
    using tuple = Tuple;
};

template <class Output>
struct read_output : read_output<streams<Output>> {};

template <class... Streams>
struct read_output<streams<Streams...>> {
    static constexpr std::array<std::string_view, sizeof...(Streams)> names{read_stream<Streams>::id.view()...};
    using tuples = type_list<typename read_stream<Streams>::tuple...>;
};

template <>
struct read_output<void> : read_output<streams<>> {};

template <class Component>
struct output_of : read_output<void> {};

template <class Component>
    requires requires { typename Component::output; }
struct output_of<Component> : read_output<typename Component::output> {};

enum class option_kind : unsigned char { unknown, input, executors, tasks };

template <option_kind Kind, std::size_t Value = 0, class... Inputs>
struct option {
    static constexpr option_kind kind = Kind;
    static constexpr std::size_t value = Value;
    using inputs = type_list<Inputs...>;
};

template <name Source, class Grouping, name Stream>
struct subscription {
    using grouping = Grouping;
    static constexpr name source = Source;
    static constexpr name stream = Stream;
    static constexpr edge_shape shape{source.view(), stream.view(),
                                      std::is_same_v<Grouping, direct>    ? delivery::direct
                                      : std::is_same_v<Grouping, chained> ? delivery::chained
                                                                          : delivery::routed};
};

template <class Option>
struct read_option : option<option_kind::unknown> {};

template <name Source, class Grouping, name Stream>
struct read_option<from<Source, Grouping, Stream>>
    : option<option_kind::input, 0, subscription<Source, Grouping, Stream>> {};

template <std::size_t Count>
struct read_option<executors<Count>> : option<option_kind::executors, Count> {};

template <std::size_t Count>
struct read_option<tasks<Count>> : option<option_kind::tasks, Count> {};

template <bool IsSpout, name Name, class Component, class... Options>
struct declared {
    static constexpr name id = Name;
    using component = Component;
    using output = output_of<Component>;
    using inputs = decltype((type_list<>{} + ... + typename read_option<Options>::inputs{}));

    template <option_kind Kind>
    static constexpr std::optional<std::size_t> value_of() {
        constexpr std::size_t given = (0 + ... + (read_option<Options>::kind == Kind ? 1 : 0));
        if constexpr (given > 1) SLEET_REFUSE("[component] is given the same option twice; keep one", Name);
        if constexpr (given == 0) return std::nullopt;
        return (0 + ... + (read_option<Options>::kind == Kind ? read_option<Options>::value : 0));
    }

    static constexpr component_shape shape() {
        if constexpr (((read_option<Options>::kind == option_kind::unknown) || ...)) {
            SLEET_REFUSE("[component] has an unknown option; use from<...>, executors<N> or tasks<N>", Name);
        } else if constexpr (value_of<option_kind::executors>() == 0U) {
            SLEET_REFUSE("[component] has no executors; give it at least one", Name);
        }
        return {id.view(), IsSpout, value_of<option_kind::executors>(), value_of<option_kind::tasks>(), output::names};
    }
};

template <class Declaration>
struct read_component {
    SLEET_REFUSE("the topology lists [type]; wrap each component in spout<...> or bolt<...>", type_name<Declaration>());
};

template <name Name, class Component, class... Options>
struct read_component<spout<Name, Component, Options...>> : declared<true, Name, Component, Options...> {};

template <name Name, class Component, class... Options>
struct read_component<bolt<Name, Component, Options...>> : declared<false, Name, Component, Options...> {};

} // namespace sleet::detail
