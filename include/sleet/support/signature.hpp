// The parameters of a function that is not generic.
#pragma once

#include <sleet/support/refuse.hpp>
#include <sleet/support/type_list.hpp>

#include <type_traits>

namespace sleet::detail {

template <class Result, class... Parameters, bool NoThrow>
type_list<std::remove_cvref_t<Parameters>...> parameters(Result (*)(Parameters...) noexcept(NoThrow));
template <class Result, class Class, class... Parameters, bool NoThrow>
type_list<std::remove_cvref_t<Parameters>...> call_parameters(Result (Class::*)(Parameters...) noexcept(NoThrow));
template <class Result, class Class, class... Parameters, bool NoThrow>
type_list<std::remove_cvref_t<Parameters>...> call_parameters(Result (Class::*)(Parameters...) const noexcept(NoThrow));
template <class Member, class Class>
type_list<Class> parameters(Member Class::*);
template <class Function>
auto parameters(const Function&) -> decltype(call_parameters(&Function::operator()));

template <class Function>
struct first_parameter {
    static_assert(sizeof(Function) == 0, "sleet: an operator learns its tuple type from its lambda, so that cannot be "
                                         "generic; name the type of its parameter instead of auto");
};

template <class Function>
    requires requires { parameters(std::declval<Function>()); }
struct first_parameter<Function> {
    using type = nth<0, decltype(parameters(std::declval<Function>()))>;
};

/// The type that a function takes first, or that a member belongs to.
template <class Function>
using input_of = typename first_parameter<std::remove_cvref_t<Function>>::type;

/// Whether a bolt that passes its tuples on as `Named` gets that type. If not, this says why.
template <name Who, class Named, class Tuple>
constexpr bool passes_whole() {
    if constexpr (!std::is_same_v<Named, Tuple>) {
        SLEET_REFUSE("[bolt] would pass on its [tuple] as [type]; give it a lambda that takes the tuple itself", Who,
                     type_name<Tuple>(), type_name<Named>());
    }
    return std::is_same_v<Named, Tuple>;
}

} // namespace sleet::detail
