// Sorts out what a program has given to `sleet::main`.
#pragma once

#include <sleet/cli/options.hpp>

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace sleet {

/// The program's part of `--help`.
struct usage {
    std::string_view arguments;     ///< As in "[--follow] FILE...".
    std::string_view description{}; ///< Any number of lines.
};

/// The callback of a program that has no arguments of its own.
inline constexpr auto no_arguments = [](const std::vector<std::string>& arguments) {
    if (!arguments.empty()) detail::raise<usage_error>({"unknown argument `", arguments[0], "`"});
};

namespace detail {

template <class Given>
auto unless_setting(const Given& given) {
    if constexpr (std::is_same_v<Given, config> || std::is_same_v<Given, usage> || with_result<Given>)
        return std::tuple{};
    else return std::tuple<std::decay_t<const Given&>>{given};
}

template <class Given>
auto if_with(const Given& given) {
    if constexpr (with_result<Given>) return std::tuple{given};
    else return std::tuple{};
}

template <class Wanted, class... Given>
Wanted one_among(const Given&... given) {
    Wanted found{};
    [[maybe_unused]] const auto consider = [&]<class Each>(const Each& each) {
        if constexpr (std::is_same_v<Each, Wanted>) found = each;
    };
    (consider(given), ...);
    return found;
}

/// What a callback returned, as a tuple of `with`s. It may take the settings too, and change them.
template <class Callback>
auto withs_from(Callback& callback, const std::vector<std::string>& own, config& settings) {
    const auto call = [&] {
        using views = std::vector<std::string_view>;
        if constexpr (std::is_invocable_v<Callback&, const std::vector<std::string>&, config&>)
            return callback(own, settings);
        else if constexpr (std::is_invocable_v<Callback&, const std::vector<std::string>&>) return callback(own);
        else return callback(static_cast<const views&>(views(own.begin(), own.end())));
    };
    if constexpr (std::is_void_v<decltype(call())>) return call(), std::tuple{};
    else if constexpr (with_result<decltype(call())>) return std::tuple{call()};
    else return call();
}

template <class Callback>
concept reads_arguments = std::is_invocable_v<Callback&, const std::vector<std::string>&, config&> ||
                          std::is_invocable_v<Callback&, const std::vector<std::string>&> ||
                          std::is_invocable_v<Callback&, const std::vector<std::string_view>&>;

struct ignore_results {
    void operator()(const auto& /*finished*/) const {}
};

/// The callback for the arguments, and then the one for the finished job.
template <class... Callbacks>
auto both_callbacks(std::tuple<Callbacks...> given) {
    static_assert(sizeof...(Callbacks) <= 2, "sleet: main takes a config, a usage, withs, and at most two callbacks");
    const ignore_results ignore;
    if constexpr (sizeof...(Callbacks) == 0) return std::tuple{no_arguments, ignore};
    else if constexpr (sizeof...(Callbacks) == 2) return given;
    else if constexpr ((reads_arguments<Callbacks> && ...)) return std::tuple{std::get<0>(given), ignore};
    else return std::tuple{no_arguments, std::get<0>(given)};
}

} // namespace detail
} // namespace sleet
