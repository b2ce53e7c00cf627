// Metrics for people at a terminal.
#pragma once

#include <sleet/metrics/snapshot.hpp>
#include <sleet/report/escape.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

namespace sleet::detail {

/// Three digits, and the unit for that power of 1,000.
inline std::string scaled(double amount, std::initializer_list<const char*> units) {
    const auto* unit = units.begin();
    for (; amount >= 999.5 && unit + 1 != units.end(); ++unit) amount /= 1000;
    std::array<char, 48> text{};
    (void)std::snprintf(text.data(), text.size(), amount >= 999.5 ? "%.0f%s" : "%.3g%s", amount, *unit);
    return text.data();
}

inline std::string brief(double count) { return scaled(count, {"", "k", "M", "G", "T"}); }
inline std::string brief(std::chrono::nanoseconds span) {
    return scaled(static_cast<double>(span.count()), {" ns", " us", " ms", " s"});
}
inline std::string percent(double share) { return std::to_string(std::lround(100 * share)) + '%'; }

/// The first column is aligned left, and the rest right.
inline std::string columns(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::string text;
    for (const auto& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string padding(widths[i] - row[i].size(), ' ');
            text += i == 0 ? row[i] + padding : "  " + padding + row[i];
        }
        text += '\n';
    }
    return text;
}

inline std::string progress_line(const metrics& all, const metrics& recent) {
    std::uint64_t emitted = 0;
    std::uint64_t lately = 0;
    std::uint64_t errors = 0;
    for (std::size_t c = 0; c < all.components.size(); ++c) {
        errors += all.components[c].errors;
        if (!all.components[c].is_spout) continue;
        emitted += all.components[c].emitted;
        lately += recent.components[c].emitted;
    }
    std::string line = join({to_string(all.status), ", ", brief(all.uptime), ": ", brief(static_cast<double>(emitted)),
                             " tuples in, ", brief(recent.per_second(lately)), "/s"});
    if (errors > 0) line += join({", errors: ", decimal{errors}});
    return recent.bottleneck().empty() ? line : line + ", bottleneck: " + printable(recent.bottleneck());
}

/// A row for each component, and the latest errors. Counts are from `all`, and the rest from `recent`.
inline std::string metrics_table(const metrics& all, const metrics& recent) {
    std::vector<std::vector<std::string>> rows{{"component", "executors", "tasks", "emitted", "executed", "acked",
                                                "failed", "rate/s", "queued", "p50", "p99", "held", "capacity"}};
    for (std::size_t c = 0; c < all.components.size(); ++c) {
        using std::to_string;
        const component_metrics& total = all.components[c];
        const component_metrics& lately = recent.components[c];
        const latency& spread = total.is_spout ? lately.complete_latency : lately.execute_latency;
        const auto percentile = [&](double share) {
            return spread.count() == 0 ? "-" : brief(spread.percentile(share));
        };
        rows.push_back({printable(total.name), to_string(all.plan.components()[c].executors),
                        to_string(total.tasks.size()), to_string(total.emitted), to_string(total.executed),
                        to_string(total.acked), to_string(total.failed),
                        brief(recent.per_second(total.is_spout ? lately.emitted : lately.executed)),
                        to_string(total.queued), percentile(0.5), percentile(0.99),
                        percent(recent.share(lately.held_back) /
                                static_cast<double>(std::max<std::size_t>(total.tasks.size(), 1))),
                        percent(lately.capacity)});
    }
    std::string text = progress_line(all, recent) + '\n' + columns(rows);
    for (std::size_t i = all.errors.size() - std::min<std::size_t>(all.errors.size(), 5); i < all.errors.size(); ++i) {
        const error_report& error = all.errors[i];
        text += printable(join({"at ", brief(error.uptime), ", ", error.component, " task ", decimal{error.task_index},
                                ": ", error.message})) +
                '\n';
    }
    return text;
}

} // namespace sleet::detail
