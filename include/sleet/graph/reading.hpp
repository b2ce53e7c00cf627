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

template <class Component>
concept declares_message_id = requires { typename Component::message_id; };

template <class Component>
concept declares_watermarks = requires { requires Component::emits_watermarks; };

template <class Component>
concept disregards_watermarks = requires { requires Component::ignores_watermarks; };

enum class option_kind : unsigned char { unknown, input, executors, tasks, tick, on_error };

template <option_kind Kind, std::size_t Value = 0, class... Inputs>
struct option {
    static constexpr option_kind kind = Kind;
    static constexpr std::size_t value = Value;
    using inputs = type_list<Inputs...>;
};

template <name Source, class Grouping, name Stream>
struct subscription {
    using grouping = Grouping;

    static constexpr edge_shape shape() {
        if (std::is_same_v<Grouping, direct>) return {Source, Stream, delivery::direct};
        return {Source, Stream, std::is_base_of_v<chained, Grouping> ? delivery::chained : delivery::routed};
    }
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

template <std::size_t Milliseconds>
struct read_option<tick_every_ms<Milliseconds>> : option<option_kind::tick, Milliseconds> {};

template <>
struct read_option<skip_errors> : option<option_kind::on_error> {};

template <std::size_t Limit, std::size_t Backoff>
struct read_option<restart_on_error<Limit, Backoff>> : option<option_kind::on_error> {};

/// The policy of a component that has chosen none.
struct end_job {};

template <class... Policies>
nth<0, type_list<Policies..., end_job>> first_policy(type_list<Policies...>);

template <bool IsSpout, name Name, class Component, class... Options>
struct declared {
    static constexpr name id = Name;
    using component = std::remove_const_t<Component>;
    using output = output_of<Component>;
    using inputs = decltype((type_list<>{} + ... + typename read_option<Options>::inputs{}));
    using on_error = decltype(first_policy(
        (type_list<>{} + ... + std::conditional_t < read_option<Options>::kind == option_kind::on_error,
         type_list<Options>, type_list < >> {})));

    template <option_kind Kind>
    static constexpr std::optional<std::size_t> value_of() {
        constexpr std::size_t given = (0 + ... + (read_option<Options>::kind == Kind ? 1 : 0));
        if constexpr (given > 1) SLEET_REFUSE("[component] is given the same option twice; keep one", Name);
        if constexpr (given == 0) return std::nullopt;
        return (0 + ... + (read_option<Options>::kind == Kind ? read_option<Options>::value : 0));
    }

    static constexpr component_shape shape() {
        if constexpr (((read_option<Options>::kind == option_kind::unknown) || ...)) {
            SLEET_REFUSE("[component] has an unknown option; use from<...>, executors<N>, tasks<N>, tick_every_ms<N>, "
                         "skip_errors or restart_on_error<...>",
                         Name);
        } else if constexpr (value_of<option_kind::executors>() == 0U) {
            SLEET_REFUSE("[component] has no executors; give it at least one", Name);
        } else if constexpr (value_of<option_kind::tick>() == 0U) {
            SLEET_REFUSE("[component] would tick every 0 ms; give it a period", Name);
        } else if constexpr (value_of<option_kind::on_error>() && IsSpout && std::is_same_v<on_error, skip_errors>) {
            SLEET_REFUSE("[spout] is a spout and has no input to skip; use restart_on_error<...>", Name);
        }
        constexpr bool has_message_id = IsSpout && declares_message_id<Component>;
        return {id.view(),
                IsSpout,
                value_of<option_kind::executors>(),
                value_of<option_kind::tasks>(),
                output::names,
                value_of<option_kind::tick>(),
                has_message_id,
                declares_watermarks<Component>,
                disregards_watermarks<Component>,
                inputs::size};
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
