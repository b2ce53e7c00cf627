// The page's files. Each is one raw string, whose first and last lines are C++.
#pragma once

#include <string_view>

namespace sleet::detail {

struct web_file {
    std::string_view path;
    std::string_view type;
    std::string_view content;
};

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
        "text/javascript; charset=utf-8",
#include <sleet/web/page/script.js.inc>
    },
};

} // namespace sleet::detail
