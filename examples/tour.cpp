// The code of docs/guide.md: readings are parsed, averaged for each sensor, and printed.
//
//     feed --> parse -+-- default --> average (2) --> report
//                     +-- errors  ------------------> report

#include <sleet/sleet.hpp>

#include <charconv>
#include <cstddef>
#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <variant>
#include <vector>

struct Feed {
    using output = std::string;
    std::vector<std::string> rows;

    sleet::task<> run(auto& ctx) {
        for (std::size_t i = ctx.task_index(); i < rows.size() && co_await ctx.ready(); i += ctx.task_count()) {
            ctx.emit(std::move(rows[i]));
        }
    }
};

struct Reading {
    std::string sensor;
    double value;
};

struct Parse {
    using output = sleet::streams<Reading, sleet::stream<"errors", std::string>>;

    void execute(const std::string& row, auto& ctx) {
        const std::size_t comma = row.find(',');
        double value = 0;
        if (std::from_chars(row.data() + (comma + 1), row.data() + row.size(), value).ec == std::errc{}) {
            ctx.emit(Reading{row.substr(0, comma), value});
        } else {
            ctx.emit(sleet::to<"errors">, row);
        }
    }
};

struct Summary {
    int count = 0;
    double sum = 0;
};
using Result = std::pair<std::string, Summary>;

struct Average {
    using output = Result;
    std::map<std::string, Summary> sensors;

    void execute(const Reading& reading, auto&) {
        Summary& summary = sensors[reading.sensor];
        ++summary.count;
        summary.sum += reading.value;
    }

    void close(auto& ctx) {
        for (const auto& result : sensors) ctx.emit(result);
    }
};

struct Report {
    sleet::task<std::map<std::string, Summary>> gather(auto& ctx) {
        std::map<std::string, Summary> results;
        while (auto tuple = co_await ctx.next()) {
            if (ctx.template came_from<"parse">())
                std::cout << "bad reading: " << std::get<std::string>(*tuple) << '\n';
            else results.insert(std::get<Result>(*tuple));
        }
        co_return results;
    }

    sleet::task<> run(auto& ctx) {
        auto gathering = gather(ctx);
        const auto results = co_await gathering;
        for (const auto& [sensor, summary] : results) {
            std::cout << sensor << ": " << summary.count << " readings, mean " << summary.sum / summary.count << '\n';
        }
    }
};

struct ByInitial {
    [[nodiscard]] std::size_t choose(const Reading& reading, std::size_t tasks) const {
        return static_cast<unsigned char>(reading.sensor[0]) % tasks;
    }
};
static_assert(sleet::grouping<ByInitial, Reading>);

using Sensors = sleet::topology<
    sleet::spout<"feed", Feed>, sleet::bolt<"parse", Parse, sleet::from<"feed", sleet::chained>>,
    sleet::bolt<"average", Average, sleet::executors<2>, sleet::from<"parse", sleet::fields<&Reading::sensor>>>,
    sleet::bolt<"report", Report, sleet::from<"average", sleet::global>,
                sleet::from<"parse", sleet::global, "errors">>>;

int main() try {
    const std::vector<std::string> rows{"oven,180", "fridge,4", "oven,hot", "oven,200", "fridge,5"};
    const auto job = sleet::start<Sensors>(sleet::config{}.tasks("average", 4), sleet::with<"feed">(rows));
    job.wait();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
