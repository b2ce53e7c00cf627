// Sorts out what a program has given to `sleet::main`.
#pragma once

#include <sleet/cli/options.hpp>
#include <sleet/support/signature.hpp>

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
auto unless_setting(Given& given) {
    using type = std::remove_const_t<Given>;
    if constexpr (std::is_same_v<type, config> || std::is_same_v<type, usage> || with_result<type>) return std::tuple{};
    else return std::tie(given);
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
auto withs_from(Callback& callback, std::vector<std::string> own, config& settings) {
    const auto call = [&] {
        if constexpr (std::is_invocable_v<Callback&, std::vector<std::string>&, config&>)
            return callback(own, settings);
        else return callback(own);
    };
    if constexpr (std::is_void_v<decltype(call())>) return call(), std::tuple{};
    else if constexpr (with_result<decltype(call())>) return std::tuple{call()};
    else return call();
}

template <class Callback, class Words>
concept takes_words = std::is_invocable_v<Callback, Words, config&> || std::is_invocable_v<Callback, Words>;

/// A generic callback cannot be tried without compiling its body. One that takes `auto&` is ruled out before that.
template <class Callback>
concept reads_arguments =
    takes_words<Callback, std::vector<std::string>> ||
    (requires(Callback callback) { parameters(callback); } && takes_words<Callback, std::vector<std::string>&>);

/// The program's settings, and over them the command line's. A file there is stronger than the program too.
inline config merged(const config& defaults, const config& given) {
    config all;
    for (const setting& each : defaults.entries()) {
        if (each.layer() != layer::topology || settings{given, {}}.find(each.key()) == nullptr) all.add(each);
    }
    for (const setting& each : given.entries()) all.add(each);
    return all;
}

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
    else if constexpr ((reads_arguments<Callbacks> && ...)) return std::tuple_cat(given, std::tuple{ignore});
    else return std::tuple_cat(std::tuple{no_arguments}, given);
}

} // namespace detail
} // namespace sleet
