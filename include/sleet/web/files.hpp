// The page's files. Each is one raw string, whose first and last lines are C++.
#pragma once

#include <string_view>

namespace sleet::detail {

struct web_file {
    std::string_view path;
    std::string_view type;
    std::string_view content;
};

inline constexpr std::string_view script_type = "text/javascript; charset=utf-8";

inline constexpr web_file web_files[] = {
    {
        "/",
        "text/html; charset=utf-8",
#include <sleet/web/page/index.html.inc>
    },
    {
        "/style.css",
        "text/css; charset=utf-8",
#include <sleet/web/page/style.css.inc>
    },
    {
        "/script.js",
        script_type,
#include <sleet/web/page/script.js.inc>
    },
    {
        "/chart.js",
        script_type,
#include <sleet/web/page/chart.js.inc>
    },
    {
        "/controls.js",
        script_type,
#include <sleet/web/page/controls.js.inc>
    },
    {
        "/dom.js",
        script_type,
#include <sleet/web/page/dom.js.inc>
    },
    {
        "/format.js",
        script_type,
#include <sleet/web/page/format.js.inc>
    },
    {
        "/graph.js",
        script_type,
#include <sleet/web/page/graph.js.inc>
    },
    {
        "/layout.js",
        script_type,
#include <sleet/web/page/layout.js.inc>
    },
    {
        "/tables.js",
        script_type,
#include <sleet/web/page/tables.js.inc>
    },
    {
        "/workers.js",
        script_type,
#include <sleet/web/page/workers.js.inc>
    },
};

} // namespace sleet::detail
