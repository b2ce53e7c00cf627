#pragma once

#include <sleet/metrics/snapshot.hpp>
#include <sleet/report/json.hpp>

#include <chrono>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>

namespace sleet {
namespace detail {

class prometheus_writer {
public:
    std::string text;

    explicit prometheus_writer(const metrics& all) : all_(&all) {}

    void family(std::string_view name, std::string_view type, std::string_view help) {
        name_ = join({"sleet_", name});
        text += join({"# HELP ", name_, " ", help, "\n# TYPE ", name_, " ", type, "\n"});
    }

    void sample(std::string_view labels, double value, std::string_view suffix = {}) {
        std::string number = std::isnan(value) ? "NaN" : number_text(value);
        if (std::isinf(value)) number = value > 0 ? "+Inf" : "-Inf";
        text += join({name_, suffix, labels.empty() ? "" : "{", labels, labels.empty() ? " " : "} ", number, "\n"});
    }

    void each_component(auto write) {
        for (const component_metrics& component : all_->components)
            write("component=" + label_string(component.name), component);
    }

    void each_task(auto write) {
        each_component([&](const std::string& labels, const component_metrics& component) {
            for (std::size_t i = 0; i < component.tasks.size(); ++i)
                write(join({labels, ",task=\"", decimal{i}, "\""}), component.tasks[i]);
        });
    }

    template <class Figure>
    void by_task(std::string_view name, Figure figures::* member, std::string_view help) {
        family(name, name.ends_with("_total") ? "counter" : "gauge", help);
        each_task([&](const std::string& labels, const figures& task) { sample(labels, value_of(task.*member)); });
    }

    void summary(std::string_view name, latency figures::* member, std::string_view help) {
        family(name, "summary", help);
        each_component([&](const std::string& labels, const figures& component) {
            const latency& spread = component.*member;
            if (spread.count() == 0) return;
            for (const double share : {0.5, 0.9, 0.99})
                sample(join({labels, ",quantile=\"", number_text(share), "\""}), value_of(spread.percentile(share)));
            sample(labels, spread.total().count(), "_sum");
            sample(labels, value_of(spread.count()), "_count");
        });
    }

    template <class Named>
    void by_name(Named figures::* member) {
        each_task([&](const std::string& labels, const figures& task) {
            for (const auto& [name, value] : task.*member)
                sample(labels + ",name=" + label_string(name), static_cast<double>(value));
        });
    }

    static double value_of(std::uint64_t count) { return static_cast<double>(count); }
    static double value_of(std::chrono::nanoseconds span) { return std::chrono::duration<double>{span}.count(); }

private:
    const metrics* all_;
    std::string name_;
};

} // namespace detail

/// In Prometheus's text format. It has no error's text.
inline std::string to_prometheus(const metrics& all) {
    detail::prometheus_writer out{all};
    out.family("uptime_seconds", "gauge", "Since the job started.");
    out.sample({}, out.value_of(all.uptime));
    out.by_task("emitted_total", &figures::emitted, "Calls of emit.");
    out.by_task("transferred_total", &figures::transferred, "Tuples delivered.");
    out.by_task("executed_total", &figures::executed, "Inputs processed.");
    out.by_task("acked_total", &figures::acked, "A bolt's inputs or a spout's ids that were acked.");
    out.by_task("failed_total", &figures::failed, "A bolt's inputs or a spout's ids that were failed.");
    out.by_task("errors_total", &figures::errors, "Exceptions.");
    out.by_task("queued_tuples", &figures::queued, "Inputs that are waiting.");
    out.by_task("busy_seconds_total", &figures::busy, "Time spent running.");
    out.by_task("held_back_seconds_total", &figures::held_back,
                "Time under back pressure, deactivation or the pending cap.");
    out.summary("execute_latency_seconds", &figures::execute_latency, "Time for one input, sampled.");
    out.summary("complete_latency_seconds", &figures::complete_latency, "Time from an emit to its ack, sampled.");
    out.family("capacity_ratio", "gauge", "The share of the time that the busiest executor spent executing.");
    out.each_component(
        [&](const std::string& labels, const component_metrics& each) { out.sample(labels, each.capacity); });
    out.family("user_total", "counter", "The components' own counters.");
    out.by_name(&figures::counters);
    out.family("user_level", "gauge", "The components' own gauges.");
    out.by_name(&figures::gauges);
    return std::move(out.text);
}

} // namespace sleet
