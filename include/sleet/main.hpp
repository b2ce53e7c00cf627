// Storm's command line for a program.
#pragma once

#include <sleet/cli/program.hpp>
#include <sleet/cli/progress.hpp>
#include <sleet/cli/remote.hpp>
#include <sleet/report/dot.hpp>
#include <sleet/report/job_json.hpp>
#include <sleet/signals.hpp>
#include <sleet/storm/verbs.hpp>
#include <sleet/ui.hpp>

#include <exception>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace sleet {
namespace detail {

/// The name and the port are taken first, so that a job that cannot have them never starts.
template <class Topology, class Finish, class... Withs>
int run_job(const command& given, const std::string& program, Finish& finish, const Withs&... withs) {
    auto [name, named] = claim_name(given.name, program);
    system::socket listener =
        given.page ? system::socket::listen_on(given.page->address, given.page->port) : system::socket{};
    auto running = start<metered<Topology>>(given.settings, withs...);
    {
        const stop_on_signals signals{running};
        std::optional<ui> page;
        if (given.page) {
            page.emplace(running, ui_options{name, given.page->port, given.page->address}, std::move(listener));
            system::print_error(name + ": the page is at " + page->url() + '\n');
        }
        const command_port commands{running, std::move(named), page ? page->url() : ""};
        std::optional<progress_display> progress;
        if (system::may_draw_on_errors()) progress.emplace(running);
        running.wait();
    }
    if (running.metrics().status == job_status::aborted) {
        system::print_error(name + ": aborted\n");
        return 130;
    }
    if constexpr (std::is_void_v<decltype(finish(running))>) return finish(running), 0;
    else return finish(running);
}

template <class Topology, class Callbacks, class Withs>
int obey(command given, std::optional<storm::link>& host, const std::string& program, config settings, const usage& own,
         Callbacks callbacks, const Withs& fixed) {
    constexpr bool reads_results = !std::is_same_v<std::tuple_element_t<1, Callbacks>, ignore_results>;
    if (given.wants_help) {
        system::print(join({"Usage: ", program, " [VERB] [OPTIONS] ", own.arguments, "\n", own.description,
                            own.description.empty() ? "" : "\n", help_text}));
        return 0;
    }
    if (given.is_remote()) return command_job(given), 0;

    const config from_command_line = given.settings;
    const auto withs = std::tuple_cat(fixed, withs_from(std::get<0>(callbacks), given.own, settings));
    given.settings = merged(settings, given.settings);
    if (given.verb == "run")
        return std::apply(
            [&](const auto&... each) { return run_job<Topology>(given, program, std::get<1>(callbacks), each...); },
            withs);
    if (host) std::apply([&](const auto&... each) { storm::serve<Topology>(*host, given.settings, each...); }, withs);
    if (given.verb == "flux") {
        if (reads_results)
            system::print_error(program +
                                ": note: on Storm nothing reads the finished job; write results from `close`\n");
        const storm::launcher start{program, given.name.value_or(program), from_command_line, given.own};
        std::apply([&](const auto&... each) { system::print(storm::flux<Topology>(start, given.settings, each...)); },
                   withs);
    } else if (given.verb == "dot") {
        system::print(to_dot<Topology>(given.settings));
    } else {
        const plan layout = plan_for<Topology>(given.settings);
        system::print(given.wants_json ? plan_json(layout).text + '\n' : to_string(layout));
    }
    return 0;
}

} // namespace detail

/// A whole `main`. After `argv` come, all optional: a `config` of defaults, a `usage`, `with`s, and two callbacks.
///
/// The first callback takes the program's own arguments as a `std::vector<std::string>`, and returns a `with`, a tuple
/// of them or nothing. The second takes the finished job, and may return the exit status.
template <class Topology, class... Given>
int main(int argc, const char* const* argv, Given&&... given) {
    using namespace detail;
    const std::vector<std::string> all(argv, argv + argc);
    const std::string program = all.empty() ? "sleet" : all[0].substr(all[0].rfind('/') + 1);
    std::optional<storm::link> host;
    try {
        command read = command_reader{std::span{all}.subspan(all.empty() ? 0 : 1)}.read();
        if (read.verb == "multilang" && !read.wants_help) host.emplace(); // Before the callback, which may print.
        return obey<Topology>(std::move(read), host, program, one_among<config>(given...), one_among<usage>(given...),
                              both_callbacks(std::tuple_cat(unless_setting(given)...)),
                              std::tuple_cat(if_with(given)...));
    } catch (const std::invalid_argument& error) {
        if (host) host->leave(2, error.what());
        system::print_error(join({program, ": ", error.what(), "\nTry `", program, " --help`.\n"}));
        return 2;
    } catch (const std::exception& error) {
        if (host) host->leave(1, error.what());
        system::print_error(join({program, ": ", error.what(), "\n"}));
        return 1;
    }
}

} // namespace sleet
