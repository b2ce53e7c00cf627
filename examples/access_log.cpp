// access_log [--follow] FILE...   Counts the requests of web server logs by minute and status, as CSV.
//
//     lines (a task for each file) => parse => timed --global--> minutes => print        "=>" is chained
//                                       +--------+--bad, late--> complain

#include "text.hpp"

#include <sleet/operators.hpp>
#include <sleet/signals.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

struct Request {
    std::chrono::sys_seconds time;
    int status;
    std::size_t file;
    std::uint64_t line;
};

/// Takes `host ident user [time] "request" status size`, and ignores what follows.
struct Parse {
    using output = sleet::streams<Request, sleet::stream<"bad", sleet::line>>;

    std::string stamp; ///< The latest that was read, since most lines repeat it.
    std::optional<std::chrono::sys_seconds> time;

    void execute(sleet::line&& line, auto& ctx) {
        const std::string_view text = trimmed(line.text);
        const std::size_t close = text.find("] \"");
        const std::optional<int> status =
            close == text.npos ? std::nullopt : status_after_request(text.substr(close + 3));
        if (status && read_time(text.substr(0, close)) && text.find('\r') == text.npos)
            ctx.emit(Request{*time, *status, line.file, line.number});
        else if (!text.empty()) ctx.emit(sleet::to<"bad">, std::move(line));
    }

    bool read_time(std::string_view before) {
        std::string_view given = before.substr(before.rfind('[') + 1);
        if (given == stamp) return time.has_value();
        stamp = given;
        time = take_time(given, "%d/%b/%Y:%T %z");
        if (!given.empty()) time.reset();
        return time.has_value();
    }

    static std::optional<int> status_after_request(std::string_view text) {
        std::size_t end = 0;
        while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
        text.remove_prefix(std::min(end, text.size()));
        int status = 0;
        const bool fits = text.size() > 5 && text.starts_with("\" ") && text[5] == ' ' &&
                          std::from_chars(&text[2], &text[5], status).ptr == &text[5];
        return fits && status >= 0 ? std::optional{status} : std::nullopt;
    }
};

struct Statuses {
    std::map<int, std::uint64_t> counts;

    void add(const Request& request) { ++counts[request.status]; }
};

using Minutes = sleet::window<sleet::tumbling<1min>, Statuses, sleet::by_time<&Request::time>>;

void print_rows(const Minutes::result& minute) {
    std::string rows;
    for (const auto& [status, count] : minute.value.counts) {
        rows += utc(minute.start, "%FT%RZ,") + std::to_string(status) + ',' + std::to_string(count) + '\n';
    }
    print(rows);
}

struct Complain {
    std::vector<std::string> paths;

    void execute(const sleet::line& bad, auto&) const {
        say(bad.file, bad.number,
            trimmed(bad.text).find('\r') == std::string::npos
                ? "bad line, not in the common or combined log format"
                : "bad line, with a lone CR; save the file with LF or CRLF endings");
    }
    void execute(const Request& late, auto&) const { say(late.file, late.line, "late line, more than 60 s behind"); }

    void say(std::size_t file, std::uint64_t line, const char* what) const {
        (void)std::fprintf(stderr, "%s:%ju: %s\n", paths[file].c_str(), std::uintmax_t{line}, what);
    }
};

// Each file has its own task, and so its own watermark: files may overlap, and come in any order.
using AccessLog = sleet::topology<
    sleet::spout<"lines", sleet::numbered_lines>, sleet::bolt<"parse", Parse, sleet::from<"lines", sleet::chained>>,
    sleet::bolt<"timed", sleet::event_time<&Request::time>, sleet::from<"parse", sleet::chained>>,
    sleet::bolt<"minutes", Minutes, sleet::from<"timed", sleet::global>>,
    sleet::bolt<"print", sleet::sink<print_rows>, sleet::from<"minutes", sleet::chained>>,
    sleet::bolt<"complain", Complain, sleet::from<"parse", sleet::global, "bad">,
                sleet::from<"timed", sleet::global, "late">, sleet::from<"minutes", sleet::global, "late">>>;

int main(int argc, char** argv) try {
    std::vector<std::string> paths(argv + 1, argv + argc);
    const sleet::follow follow{std::erase(paths, "--follow") > 0};
    if (std::ranges::any_of(paths, [](const std::string& path) { return path.starts_with("--"); })) {
        (void)std::fputs("usage: access_log [--follow] FILE...\n", stderr);
        return 2;
    }
    if (paths.empty()) paths.emplace_back("-");

    print("minute,status,count\n");
    const auto job = sleet::start<AccessLog>(
        sleet::config{}.tasks("lines", paths.size()).executors("lines", std::thread::hardware_concurrency()),
        sleet::with<"lines">(follow, paths), sleet::with<"timed">(60s, follow.on ? 5s : 0s),
        sleet::with<"complain">(paths));
    const sleet::stop_on_signals signals{job};
    job.wait();
} catch (const std::exception& error) {
    (void)std::fprintf(stderr, "access_log: %s\n", error.what());
    return 1;
}
