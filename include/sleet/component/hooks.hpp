// Finds a component's hooks by name first and by signature second, so that a wrong one is an error and not skipped.
#pragma once

#include <sleet/coroutine/task.hpp>
#include <sleet/support/refuse.hpp>
#include <sleet/support/timestamp.hpp>

#include <concepts>
#include <span>
#include <type_traits>
#include <utility>

namespace sleet::detail {

struct anything {
    template <class T>
    operator T&() const;
    template <class T>
    operator T&&() const;
};

struct hook_names {
    int run, execute, open, tick, unblock, flush, close, ack, fail, retry, on_timer, on_watermark, on_abort;
};

/// In this class, the name of a hook is ambiguous if the component has such a member: private, overloaded or not.
template <class Component>
struct beside_hook_names : Component, hook_names {};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define SLEET_HOOK(hook)                                                                                               \
    struct hook##_hook {                                                                                               \
        static constexpr name id = #hook;                                                                              \
                                                                                                                       \
        template <class Component, class... Arguments>                                                                 \
        [[gnu::always_inline]] static auto call(Component& component, Arguments&&... arguments)                        \
            -> decltype(component.hook(std::forward<Arguments>(arguments)...)) {                                       \
            return component.hook(std::forward<Arguments>(arguments)...);                                              \
        }                                                                                                              \
                                                                                                                       \
        /* Braces forbid narrowing, but do not deduce, so a template is tried by name. */                              \
        template <class Component, class Value, class Context>                                                         \
        static constexpr bool takes_whole() {                                                                          \
            return requires(Component& c, Value&& v, Context& x) {                                                     \
                c.hook({std::move(v)}, x);                                                                             \
            } || requires(Component& c, Value&& v, Context& x) {                                                       \
                c.template hook<Value>(std::move(v), x);                                                               \
            } || requires(Component& c, Value&& v, Context& x) { c.template hook<Context, Value>(std::move(v), x); };  \
        }                                                                                                              \
                                                                                                                       \
        /* Public data, such as a price named `open`, is no hook. A final class can only be tried by calls. */         \
        template <class Component>                                                                                     \
        static constexpr bool is_named_in() {                                                                          \
            if constexpr (requires { &Component::hook; }) {                                                            \
                return !std::is_member_object_pointer_v<decltype(&Component::hook)>;                                   \
            } else if constexpr (std::is_final_v<Component>) {                                                         \
                return requires(Component& c) { c.hook(); } || requires(Component& c, anything a) { c.hook(a); } ||    \
                       requires(Component& c, anything a) { c.hook(a, a); } ||                                         \
                       requires(Component& c, anything a) { c.hook(a, a, a); };                                        \
            } else {                                                                                                   \
                return !requires { &beside_hook_names<Component>::hook; };                                             \
            }                                                                                                          \
        }                                                                                                              \
    }
SLEET_HOOK(run);
SLEET_HOOK(execute);
SLEET_HOOK(open);
SLEET_HOOK(flush);
SLEET_HOOK(close);
SLEET_HOOK(tick);
SLEET_HOOK(unblock);
SLEET_HOOK(ack);
SLEET_HOOK(fail);
SLEET_HOOK(retry);
SLEET_HOOK(on_timer);
SLEET_HOOK(on_watermark);
SLEET_HOOK(on_abort);
#undef SLEET_HOOK
// NOLINTEND(bugprone-macro-parentheses)

template <class Hook, class Component, class... Arguments>
concept callable = requires(Component& component) { Hook::call(component, std::declval<Arguments>()...); };

template <class Result, class Hook, class Component, class... Arguments>
concept returns = requires(Component& component) {
    { Hook::call(component, std::declval<Arguments>()...) } -> std::same_as<Result>;
};

template <class Hook, class Component, class... Arguments>
constexpr bool has() {
    if constexpr (callable<Hook, Component, Arguments...>) return true;
    else return Hook::template is_named_in<Component>();
}

template <class T>
concept may_narrow = std::is_scalar_v<std::remove_cvref_t<T>> || std::is_convertible_v<T, long double>;

template <class Hook, class Component, class Value, class Context>
concept narrows = may_narrow<Value> && !Hook::template takes_whole<Component, Value, Context>();

/// Calls a hook that takes only the context, if the component has it.
template <class Hook, name Who, class Component, class Context>
void call_optional(Component& component, Context& context) {
    if constexpr (returns<void, Hook, Component, Context&>) {
        Hook::call(component, context);
    } else if constexpr (has<Hook, Component, Context&>()) {
        SLEET_REFUSE("[component] has a member [hook] with the wrong signature for that hook; make it public, taking "
                     "(auto& ctx) and returning void, or rename it",
                     Who, Hook::id);
    }
}

template <name Who, class Component, class Context>
void call_with_watermark(Component& bolt, timestamp time, Context& context) {
    if constexpr (returns<void, on_watermark_hook, Component, timestamp, Context&>) {
        bolt.on_watermark(time, context);
    } else if constexpr (has<on_watermark_hook, Component, timestamp, Context&>()) {
        SLEET_REFUSE("[bolt] has an on_watermark with the wrong signature; make it public, taking (sleet::timestamp, "
                     "auto& ctx) and returning void",
                     Who);
    }
}

/// Calls a tracked spout's `ack`, `fail` or `retry`, if it has it.
template <class Hook, name Who, class Component, class Context>
void call_with_id(Component& spout, typename Component::message_id&& id, Context& context) {
    if constexpr (returns<void, Hook, Component, typename Component::message_id, Context&>) {
        if constexpr (narrows<Hook, Component, typename Component::message_id, Context>) {
            SLEET_REFUSE(
                "[spout] has a member [hook] that takes the id by a narrowing conversion; take message_id itself", Who,
                Hook::id);
        }
        Hook::call(spout, std::move(id), context);
    } else if constexpr (has<Hook, Component, typename Component::message_id, Context&>()) {
        SLEET_REFUSE("[spout] has a member [hook] with the wrong signature for that hook; make it public, taking "
                     "(message_id, auto& ctx) and returning void, or rename it",
                     Who, Hook::id);
    }
}

template <class Component, class Value, class Context>
concept names_parameter =
    requires(Component& bolt, Value&& value, Context& context) { bolt.execute({std::move(value)}, context); };

/// As an argument, it leaves no conversion for a type that could be made from a `T`.
template <class T>
struct exactly {
    operator T() const;
};

/// Whether the bolt has an `execute` for `Block`, and not only a generic one or one for what a span converts to.
template <class Component, class Block, class Context>
constexpr bool takes_block() {
    if constexpr (!callable<execute_hook, Component, typename Block::value_type, Context&>)
        return callable<execute_hook, Component, Block, Context&>;
    else if constexpr (!names_parameter<Component, exactly<Block>, Context> ||
                       names_parameter<Component, hook_names, Context>)
        return false;
    else return callable<execute_hook, Component, exactly<Block>, Context&>;
}

/// What the bolt's `execute` is given of a stream of `Tuple`: a span, or else one at a time.
template <class Component, class Tuple, class Context>
auto execute_input() {
    using writable = std::span<Tuple>;
    using readable = std::span<const Tuple>;
    if constexpr (!takes_block<Component, writable, Context>() && !takes_block<Component, readable, Context>())
        return std::type_identity<Tuple>{};
    else if constexpr (names_parameter<Component, readable, Context> ||
                       !callable<execute_hook, Component, writable, Context&>)
        return std::type_identity<readable>{};
    else return std::type_identity<writable>{};
}

/// Whether the bolt's `execute` takes `Tuple`. If not, this says why.
template <name Who, name Source, class Component, class Tuple, class Context>
constexpr bool check_execute() {
    if constexpr (!callable<execute_hook, Component, Tuple, Context&>) {
        SLEET_REFUSE(
            "[bolt] cannot take the [tuple] that [source] emits; give it a public `void execute(T, auto& ctx)` "
            "that takes it as T, const T& or T&& (a bolt may also take a std::span<T>, by value)",
            Who, type_name<Tuple>(), Source);
    } else if constexpr (!returns<void, execute_hook, Component, Tuple, Context&>) {
        SLEET_REFUSE("the execute of [bolt] must return void and cannot be a coroutine; to await, write "
                     "`sleet::task<> run(auto& ctx)` instead",
                     Who);
    } else if constexpr (narrows<execute_hook, Component, Tuple, Context>) {
        SLEET_REFUSE("the execute of [bolt] takes the [tuple] from [source] by a narrowing conversion; take that type "
                     "itself",
                     Who, type_name<Tuple>(), Source);
    } else {
        return true;
    }
    return false;
}

enum class form : unsigned char { wrong, coroutine, execute };

/// Whether the component is driven by `run` or by `execute`. If that is unclear, this says why.
template <name Who, bool IsSpout, bool IsChained, class Component, class Context, class... Tuples>
constexpr form check_form() {
    constexpr bool runs = has<run_hook, Component, Context&>();
    constexpr bool executes = (has<execute_hook, Component, Tuples, Context&>() || ...) ||
                              (IsSpout && has<execute_hook, Component, anything, Context&>());
    if constexpr (runs && executes) {
        SLEET_REFUSE("[component] has both run and execute; keep one, and rename the other", Who);
    } else if constexpr (runs && IsChained) {
        SLEET_REFUSE("[bolt] is chained and so is called inline; give it execute instead of run", Who);
    } else if constexpr (returns<task<>, run_hook, Component, Context&>) {
        return form::coroutine;
    } else if constexpr (runs || IsSpout) {
        SLEET_REFUSE("[component] has no run with the right signature; give it a public `sleet::task<> run(auto& ctx)`",
                     Who);
    } else {
        return form::execute;
    }
    return form::wrong;
}

} // namespace sleet::detail
