// sensor_spikes [--all] FILE...   Prints alerts as CSV: on a reading that is over 10% from its device's moving average,
// and on 15 minutes of silence. With --all it prints the other readings too.
//
//     lines (a task for each file) => parse => timed --fields--> watch (2) --global--> print
//
// A file's header names the columns `timestamp`, `value` and, unless the file is one device's, `device`. Times are as
// in 2024-03-01 12:00:00, and in UTC unless they have an offset. They may be out of order by an hour.

#include "text.hpp"

#include <sleet/operators.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

using namespace std::chrono_literals;

struct Reading {
    std::string device;
    std::chrono::sys_seconds time;
    double value;
    std::size_t file;
    std::uint64_t line;
};

struct Event {
    std::chrono::sys_seconds time;
    std::string device;
    std::string kind;
    std::optional<double> value;
    double average;
};

/// One for each device. It sees its readings in order of time.
struct Watch {
    using output = Event;

    bool reports_all = false;
    std::array<double, 12> latest{};
    std::size_t count = 0;

    [[nodiscard]] double average() const {
        return std::reduce(latest.begin(), latest.end()) / static_cast<double>(std::min(count, latest.size()));
    }

    void execute(const Reading& reading, auto& ctx) {
        const double before = count == 0 ? reading.value : average();
        const bool spikes = std::abs(reading.value - before) > 0.1 * std::abs(before);
        latest[count++ % latest.size()] = reading.value;
        if (spikes || reports_all)
            ctx.emit({reading.time, ctx.key(), spikes ? "spike" : "reading", reading.value, before});
        ctx.set_timer_in(15min);
    }

    void on_timer(auto& ctx) const { ctx.emit({ctx.time(), ctx.key(), "silence", std::nullopt, average()}); }
};

void complain(const std::string& path, std::uint64_t line, const std::string& what) {
    (void)std::fprintf(stderr, "%s:%ju: %s\n", path.c_str(), std::uintmax_t{line}, what.c_str());
}

struct Parse {
    using output = Reading;

    std::vector<std::string> paths;
    char separator = 0; ///< None until the header.
    std::size_t width = 0;
    std::size_t columns = 0; ///< That a row must have.
    std::size_t device = 0;
    std::size_t time = 0;
    std::size_t value = 0;

    void execute(const sleet::line& line, auto& ctx) {
        if (line.text.find_first_not_of(" \t\r,;\x1a") == std::string::npos) return;
        const std::string& path = paths[line.file];
        if (separator == 0) return read_header(line);
        const std::vector<std::string> cells = split(line.text);
        if (cells.size() < columns || cells.size() > width)
            return complain(path, line.number, "the row does not have the header's columns");
        const auto when = time_in(cells[time]);
        const auto number = number_in(cells[value]);
        if (!when)
            return complain(path, line.number, "`" + cells[time] + "` is not a time such as 2024-03-01 12:00:00");
        if (!number) return complain(path, line.number, "`" + cells[value] + "` is not a number such as 21.5");
        ctx.emit({device < columns ? cells[device] : std::filesystem::path{path}.stem().string(), *when, *number,
                  line.file, line.number});
    }

    void read_header(const sleet::line& line) {
        separator = line.text[std::min(line.text.find_first_of(",;\t"), line.text.size() - 1)];
        std::string lower = line.text;
        for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
        const std::vector<std::string> names = split(lower);
        const auto column = [&](const char* name) {
            return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
        };
        width = names.size();
        device = column("device");
        time = column("timestamp");
        value = column("value");
        columns = std::max({time, value, device == width ? 0 : device}) + 1;
        if (columns <= width && trimmed(line.text).find('\r') == std::string::npos) return;
        throw std::runtime_error(paths[line.file] + ':' + std::to_string(line.number) +
                                 ": the first line must name the columns timestamp and value, and end in LF or CRLF");
    }

    [[nodiscard]] std::vector<std::string> split(std::string_view row) const {
        std::vector<std::string> cells(1);
        bool quoted = false;
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (row[i] == separator && !quoted) cells.emplace_back();
            else if (row[i] != '"') cells.back() += row[i];
            else if (quoted = !quoted; quoted && i > 0 && row[i - 1] == '"') cells.back() += '"';
        }
        for (std::string& cell : cells) cell = std::string{trimmed(cell)};
        return cells;
    }

    static std::optional<std::chrono::sys_seconds> time_in(std::string_view cell) {
        for (const char* format : {"%F %T", "%FT%T", "%F %T %z", "%FT%T %z", "%F %R", "%FT%R"}) {
            std::string_view rest = cell;
            if (const auto read = take_time(rest, format); read && rest.empty() && cell.find('-') == 4) return read;
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<double> number_in(std::string given) const {
        if (separator == ';') std::ranges::replace(given, ',', '.');
        std::string_view cell = given;
        if (cell.starts_with('+')) cell.remove_prefix(1);
        double number = 0;
        const auto [end, error] = std::from_chars(cell.begin(), cell.end(), number);
        return error == std::errc{} && end == cell.end() && std::isfinite(number) ? std::optional{number}
                                                                                  : std::nullopt;
    }
};

struct Print {
    std::vector<std::string> paths;

    static void execute(const Event& event, auto&) {
        std::string device;
        for (const char letter : event.device) device.append(letter == '"' ? 2 : 1, letter);
        if (device.find_first_of(",\"") != std::string::npos) device = '"' + device + '"';
        print(utc(event.time, "%FT%TZ,") + device + ',' + event.kind + ',' +
              (event.value ? std::to_string(*event.value) : "") + ',' + std::to_string(event.average) + '\n');
    }
    void execute(const Reading& late, auto&) const {
        complain(paths[late.file], late.line, "the reading is more than an hour late");
    }
};

using Sensors = sleet::topology<
    sleet::spout<"lines", sleet::numbered_lines>, sleet::bolt<"parse", Parse, sleet::from<"lines", sleet::chained>>,
    sleet::bolt<"timed", sleet::event_time<&Reading::time, 1h>, sleet::from<"parse", sleet::chained>>,
    sleet::bolt<"watch", sleet::keyed<Watch, sleet::by_key<&Reading::device>, sleet::by_time<&Reading::time>>,
                sleet::executors<2>, sleet::from<"timed", sleet::fields<&Reading::device>>>,
    sleet::bolt<"print", Print, sleet::from<"watch", sleet::global>, sleet::from<"timed", sleet::global, "late">>>;

int main(int argc, char** argv) try {
    std::vector<std::string> paths(argv + 1, argv + argc);
    const bool all = std::erase(paths, "--all") > 0;
    if (std::ranges::any_of(paths, [](const std::string& path) { return path.starts_with("--"); })) {
        (void)std::fputs("usage: sensor_spikes [--all] FILE...\n", stderr);
        return 2;
    }
    if (paths.empty()) paths.emplace_back("-");

    print("time,device,event,value,average\n");
    sleet::run<Sensors>(sleet::config{}.tasks("lines", paths.size()), sleet::with<"lines">(paths),
                        sleet::with<"parse">(paths), sleet::with<"watch">(all), sleet::with<"print">(paths));
} catch (const std::exception& error) {
    (void)std::fprintf(stderr, "sensor_spikes: %s\n", error.what());
    return 1;
}
