#pragma once

#include <sleet/plan/plan.hpp>
#include <sleet/support/text.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>

namespace sleet {
namespace detail {

inline std::string counted(std::size_t count, std::string_view noun) {
    return join({decimal{count}, " ", noun, count == 1 ? "" : "s"});
}

inline std::string totals(const plan& layout) {
    return join({counted(layout.worker_count(), "worker"), ", ", counted(layout.executor_count(), "executor"), ", ",
                 counted(layout.task_count(), "task")});
}

} // namespace detail

/// A row for each executor, and for each bolt chained to it, worker by worker; then the totals.
template <std::same_as<plan> Plan> // A template, so that only programs that print plans compile it.
std::string to_string(const Plan& layout) {
    using detail::decimal;
    std::size_t width = std::string_view{"component"}.size();
    for (const component_plan& part : layout.components()) width = std::max(width, part.name.size());

    detail::text table;
    const auto cell = [&](std::string_view content, std::size_t size) {
        table += content;
        for (std::size_t i = content.size(); i < size + 2; ++i) table += " ";
    };
    const auto row = [&](std::string_view worker, std::string_view executor, std::string_view component) {
        cell(worker, 6);
        cell(executor, 8);
        cell(component, width);
    };
    row("worker", "executor", "component");
    table += "task ids\n";
    for (std::size_t worker = 0; worker < layout.worker_count(); ++worker) {
        for (std::size_t number = worker; number < layout.executor_count(); number += layout.worker_count()) {
            const executor_plan executor = layout.executor(number);
            for (const component_plan& part : layout.components()) {
                if (layout.components()[part.host].name != executor.component) continue;
                row(decimal{worker}, decimal{number}, part.name);
                const std::size_t first = part.first_task_id + executor.first_task_index;
                table += decimal{first};
                if (executor.tasks > 1) (table += "-") += decimal{first + executor.tasks - 1};
                table += part.name == executor.component ? "\n" : " (chained)\n";
            }
        }
    }
    (table += detail::totals(layout)) += "\n";
    return std::string{table.view()};
}

template <class Traits, std::same_as<plan> Plan>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Plan& layout) {
    return out << to_string(layout);
}

} // namespace sleet
