#pragma once

#include <sleet/plan/keys.hpp>
#include <sleet/plan/setting.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/support/list.hpp>
#include <sleet/support/text.hpp>

#include <array>
#include <charconv>
#include <chrono>
#include <concepts>
#include <span>
#include <string_view>
#include <utility>

namespace sleet {

/// Settings for a job. A later value replaces an earlier one of the same layer. They are checked when they are used.
class config {
public:
    constexpr config& workers(std::integral auto count) { return set(detail::keys::workers, count); }

    constexpr config& executors(std::string_view component, std::integral auto count) {
        return set(component, detail::keys::executors, count);
    }

    constexpr config& tasks(std::string_view component, std::integral auto count) {
        return set(component, detail::keys::tasks, count);
    }

    /// Caps every component's tasks, and so its executors.
    constexpr config& max_task_parallelism(std::integral auto count) {
        return set(detail::keys::max_task_parallelism, count);
    }

    constexpr config& ackers(std::integral auto count) { return set(detail::keys::ackers, count); }

    /// For each spout task.
    constexpr config& max_spout_pending(std::integral auto count) {
        return set(detail::keys::max_spout_pending, count);
    }

    template <class Rep, class Period>
    constexpr config& message_timeout(std::chrono::duration<Rep, Period> span) {
        return set(detail::keys::message_timeout, span);
    }

    /// Logs each emit and execute.
    constexpr config& debug(bool on = true) { return set(detail::keys::debug, on); }

    /// Keeps each worker's threads to its share of the CPUs that the process may use.
    constexpr config& pin_workers(bool on = true) { return set(detail::keys::pin_workers, on); }

    /// Has an idle executor spin this long before it sleeps. That costs a core for each, and spares a wake-up.
    template <class Rep, class Period>
    constexpr config& spin_wait(std::chrono::duration<Rep, Period> span) {
        return set(detail::keys::spin_wait, span);
    }

    /// Sets any key, Storm's or your own, to a string, a bool, a number or a duration.
    template <class Value>
    constexpr config& set(std::string_view key, const Value& value) {
        return put(layer::topology, {}, key, value);
    }

    template <class Value>
    constexpr config& set(std::string_view component, std::string_view key, const Value& value) {
        return put(layer::outside, component, key, value);
    }

    [[gnu::noinline]] constexpr config& add(setting entry) {
        entries_.push_back(std::move(entry));
        return *this;
    }

    /// In the order given, replaced ones too.
    [[nodiscard]] constexpr std::span<const setting> entries() const { return {entries_.begin(), entries_.size()}; }

private:
    template <class Value>
    constexpr config& put(layer level, std::string_view component, std::string_view key, const Value& value) {
        const auto as = [&](std::string_view text) -> config& { return add({level, component, key, text}); };
        if constexpr (std::same_as<Value, bool>) {
            return as(value ? "true" : "false");
        } else if constexpr (std::integral<Value>) {
            return as(detail::decimal{value});
        } else if constexpr (std::floating_point<Value>) {
            std::array<char, 512> digits{};
            const auto result = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed);
            return as({digits.begin(), result.ptr});
        } else if constexpr (requires { typename Value::period; }) {
            const auto size = std::chrono::nanoseconds{detail::bounded(std::chrono::abs(value))}.count();
            return as(detail::decimal{value < Value::zero() ? -size : size, 9});
        } else {
            return as(value);
        }
    }

    detail::list<setting> entries_;
};

/// All the layers of a job's configuration, as one component sees them.
class settings {
public:
    constexpr settings(const config& layers, std::string_view component) : layers_(&layers), component_(component) {}

    /// The value in force, which tells its layer. Null if no layer has the key.
    [[nodiscard, gnu::noinline]] constexpr const setting* find(std::string_view key) const {
        const setting* strongest = nullptr;
        for (const setting& entry : layers_->entries()) {
            if (entry.key() != key || (entry.layer() >= layer::component && entry.component() != component_)) continue;
            if (strongest == nullptr || entry.layer() >= strongest->layer()) strongest = &entry;
        }
        return strongest;
    }

    /// The value as `fallback`'s type. `null` stands for sleet's default, and `fallback` for a value that is missing.
    template <class T>
    [[nodiscard]] constexpr T get(std::string_view key, const T& fallback) const {
        const setting* const found = find_value(key);
        return found == nullptr ? fallback : found->as<T>();
    }

    [[nodiscard]] constexpr std::string_view get(std::string_view key, const char* fallback) const {
        return get(key, std::string_view{fallback});
    }

private:
    [[nodiscard, gnu::noinline]] constexpr const setting* find_value(std::string_view key) const {
        const setting* const found = find(key);
        if (found == nullptr || found->value() != "null") return found;
        for (const setting& entry : layers_->entries()) {
            if (entry.layer() == layer::defaults && entry.key() == key && entry.value() != "null") return &entry;
        }
        return nullptr;
    }

    const config* layers_;
    std::string_view component_;
};

} // namespace sleet
