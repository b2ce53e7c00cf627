// Compile errors that name their subject.
#pragma once

#include <sleet/support/name.hpp>

#include <cstddef>
#include <initializer_list>
#include <string_view>

/// Fails to compile with `sentence`, whose [placeholders] stand for the `sleet::name`s that follow it. Names beyond
/// the last placeholder extend it to a path. Use it where the names depend on a template parameter.
///
/// A C++20 static_assert takes only a literal. GCC prints a template argument in full, so it gets the finished
/// sentence. Clang cuts long ones short, but prints the failed condition, and so the names, on the same line.
#ifdef __clang__
#define SLEET_REFUSE(sentence, ...) static_assert(::sleet::detail::about<__VA_ARGS__>, "sleet: " sentence)
#else
#define SLEET_REFUSE(sentence, ...)                                                                                    \
    static_assert(::sleet::detail::refusal<::sleet::detail::fill_in("sleet: " sentence, {__VA_ARGS__})>::value)
#endif

namespace sleet::detail {

template <name...>
inline constexpr bool about = false;

struct message {
    char text[1024]{};
};

template <message>
struct error;

/// GCC starts with the innermost instantiation and ends with the error, so this puts the sentence in both places.
template <message Sentence>
struct refusal {
    static_assert(error<Sentence>::value);
    static constexpr bool value = true;
};

constexpr message fill_in(std::string_view sentence, std::initializer_list<std::string_view> names) {
    message result;
    std::size_t size = 0;
    const auto append = [&](std::string_view text) {
        for (const char letter : text.substr(0, sizeof result.text - 1 - size)) result.text[size++] = letter;
    };
    for (const std::string_view subject : names) {
        const std::size_t open = sentence.find('[');
        if (open == std::string_view::npos) {
            append(" -> ");
        } else {
            append(sentence.substr(0, open));
            sentence.remove_prefix(sentence.find(']') + 1);
        }
        append("`");
        append(subject);
        append("`");
    }
    append(sentence);
    return result;
}

/// The compiler's spelling of `T`.
template <class T>
constexpr auto type_name() {
    constexpr std::string_view signature = __PRETTY_FUNCTION__;
    constexpr std::size_t first = signature.find("T = ") + 4;
    return name<signature.size() - first>{signature.substr(first, signature.size() - first - 1)};
}

} // namespace sleet::detail
