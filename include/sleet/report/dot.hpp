#pragma once

#include <sleet/grouping/names.hpp>
#include <sleet/job.hpp>
#include <sleet/plan/table.hpp>
#include <sleet/report/escape.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace sleet {
namespace detail {

inline std::string dot_of(graph_shape graph, const plan& layout, const std::vector<std::string>& groupings) {
    std::string text = "digraph topology {\n    rankdir=LR;\n    node [shape=box, fontname=sans];\n    edge "
                       "[fontname=sans, fontsize=10];\n";
    for (std::size_t c = 0; c < graph.components.size(); ++c) {
        const component_plan& part = layout.components()[c];
        const std::string label =
            join({part.name, "\n", part.host == c ? counted(part.executors, "executor") : "chained", ", ",
                  counted(part.tasks, "task")});
        text += join({"    n", decimal{c}, " [label=", dot_string(label),
                      graph.components[c].is_spout ? ", style=rounded" : "", "];\n"});
    }
    for (std::size_t e = 0; e < graph.edges.size(); ++e) {
        const edge_shape& edge = graph.edges[e];
        const std::string label =
            edge.stream_name == default_stream.view() ? groupings[e] : join({edge.stream_name, ": ", groupings[e]});
        text += join({"    n", decimal{edge.source}, " -> n", decimal{edge.target}, " [label=", dot_string(label),
                      edge.how == delivery::chained ? ", style=bold" : "", "];\n"});
    }
    return text + "}\n";
}

} // namespace detail

/// The graph, for Graphviz.
template <class Topology>
std::string to_dot(const config& given = {}) {
    return detail::dot_of(Topology::graph::shape, plan_for<Topology>(given),
                          detail::grouping_names<typename Topology::graph>());
}

} // namespace sleet
