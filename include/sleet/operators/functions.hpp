// Bolts that are one function. It is a captureless lambda, a function, a member pointer, or `given<Type>`.
#pragma once

#include <sleet/support/owned.hpp>
#include <sleet/support/signature.hpp>

#include <functional>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>

namespace sleet {
namespace detail {

template <class Function>
struct given_later {};

template <class Function, auto Value>
struct function_holder {
    using tuple = input_of<Function>;
    using result = std::remove_cvref_t<std::invoke_result_t<const Function&, tuple>>;

    template <class Tuple>
    [[gnu::always_inline]] static decltype(auto) call(Tuple&& input) {
        return std::invoke(Value, std::forward<Tuple>(input));
    }
};

template <class Function, given_later<Function> Value>
struct function_holder<given_later<Function>, Value> {
    using tuple = input_of<Function>;
    using result = std::remove_cvref_t<std::invoke_result_t<Function&, tuple>>;
    Function function;

    explicit function_holder(Function from) : function(std::move(from)) {}

    template <class Tuple>
    [[gnu::always_inline]] decltype(auto) call(Tuple&& input) {
        return std::invoke(function, std::forward<Tuple>(input));
    }
};

template <auto Function>
using holder_of = function_holder<std::remove_const_t<decltype(Function)>, Function>;

template <class Result>
struct element_of {
    using type = std::ranges::range_value_t<Result>;
};
template <class Element>
struct element_of<std::optional<Element>> {
    using type = Element;
};

} // namespace detail

/// Stands for a function that comes from `with`, such as a lambda that captures. Each task has its own copy.
template <class Function>
inline constexpr detail::given_later<std::decay_t<Function>> given{};

/// Emits `Function(tuple)`.
template <auto Function>
struct map : detail::holder_of<Function> {
    using base = detail::holder_of<Function>;
    using base::base;
    using output = detail::owned<typename base::result>;

    void execute(typename base::tuple&& input, auto& ctx) { ctx.emit(detail::own(this->call(std::move(input)))); }
};

/// Passes on the tuples for which `Predicate` holds.
template <auto Predicate>
struct filter : detail::holder_of<Predicate> {
    using base = detail::holder_of<Predicate>;
    using base::base;
    using output = detail::owned<typename base::tuple>;

    template <class Tuple, class Context>
    void execute(Tuple&& input, Context& ctx) {
        if constexpr (detail::passes_whole<Context::who, output, detail::owned<Tuple>>()) {
            if (this->call(std::as_const(input))) ctx.emit(detail::own(std::forward<Tuple>(input)));
        }
    }
};

/// Emits each element of the range or the `std::optional` that `Function` returns.
template <auto Function>
struct flat_map : detail::holder_of<Function> {
    using base = detail::holder_of<Function>;
    using base::base;
    using output = detail::owned<typename detail::element_of<typename base::result>::type>;

    void execute(typename base::tuple&& input, auto& ctx) {
        auto&& all = this->call(std::move(input));
        if constexpr (!std::ranges::range<decltype(all)>) {
            if (all) ctx.emit(detail::own(*std::forward<decltype(all)>(all)));
        } else if constexpr (std::is_lvalue_reference_v<decltype(all)> || std::ranges::view<typename base::result>) {
            for (auto&& each : all) ctx.emit(detail::own(std::forward<decltype(each)>(each)));
        } else {
            for (auto&& each : all)
                ctx.emit(detail::own(std::move(each))); // NOLINT(bugprone-move-forwarding-reference): it is ours.
        }
    }
};

/// Calls `Function(tuple)`.
template <auto Function>
struct sink : detail::holder_of<Function> {
    using base = detail::holder_of<Function>;
    using base::base;

    void execute(typename base::tuple&& input, auto& /*ctx*/) { this->call(std::move(input)); }
};

} // namespace sleet
