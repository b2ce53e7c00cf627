// Both ends of the commands for a job in another process. Each end checks that the other is this user's.
#pragma once

#include <sleet/cli/options.hpp>
#include <sleet/report/terminal.hpp>
#include <sleet/system/terminal.hpp>
#include <sleet/web/controls.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace sleet::detail {

inline std::string job_prefix() { return join({"sleet/", decimal{system::user_id()}, "/"}); }

inline std::string socket_name(const std::string& job) {
    if (job.empty() || job.size() > 80 || printable(job) != job)
        raise<usage_error>({"`", printable(job), "` cannot name a job: use 1 to 80 bytes of printable text"});
    return job_prefix() + job;
}

/// Takes the name that was given. Without one it takes the program's, with a number if that is in use.
inline std::pair<std::string, system::socket> claim_name(const std::optional<std::string>& given,
                                                         const std::string& program) {
    for (std::size_t copy = 1;; ++copy) {
        std::string name =
            given.value_or(printable(printable(program).substr(0, 64)) + (copy == 1 ? "" : "-" + std::to_string(copy)));
        if (system::socket claimed = system::socket::listen_as(socket_name(name)))
            return {std::move(name), std::move(claimed)};
        if (given) raise<std::runtime_error>({"a job named `", name, "` is already running"});
    }
}

/// Answers for one job while it lives.
class command_port {
public:
    template <class Topology>
    command_port(const job<metered<Topology>>& running, system::socket listener, std::string page_url)
        : controls_(running), page_url_(std::move(page_url)),
          server_(std::move(listener), {[this](const http::request& asked) { return serve(asked); }, true}) {}
    command_port(const command_port&) = delete;
    command_port& operator=(const command_port&) = delete;
    ~command_port() { controls_.close(); }

private:
    http::server::answer serve(const http::request& asked) {
        if (asked.path == "/list") {
            const metrics all = controls_.read();
            return http::response{200, join({to_string(all.status), "\t", decimal{all.plan.worker_count()}, "\t",
                                             decimal{all.plan.executor_count()}, "\t", decimal{all.plan.task_count()},
                                             "\t", brief(all.uptime), "\t", page_url_})};
        }
        if (asked.path != "/top") return controls_.serve(asked);
        return [this] {
            const metrics before = controls_.read();
            controls_.wait(std::chrono::seconds{1});
            const metrics all = controls_.read();
            return http::response{200, metrics_table(all, all.since(before))};
        };
    }

    controls controls_;
    std::string page_url_;
    http::server server_;
};

/// Empty if there is no such job, or it has ended meanwhile. Status 408 means that it did not answer in time.
inline std::optional<http::response> ask(const std::string& job, std::string_view verb, const http::form& fields,
                                         instant deadline) {
    const system::socket link = system::socket::connect_to_name(socket_name(job));
    if (!link || !link.peer_is_own_user()) return std::nullopt;
    const std::string body = http::encode(fields);
    const std::string request =
        join({"POST /", verb, " HTTP/1.1\r\nContent-Length: ", decimal{body.size()}, "\r\n\r\n", body});
    std::string reply;
    for (std::string_view unsent = request; unsent.empty() ? link.receive(reply) : link.send(unsent);) {
        if (clock::now() >= deadline) return http::response{408, "no answer"};
        system::interest wanted{link, unsent.empty() ? system::interest::reading : system::interest::writing};
        system::wait_for({&wanted, 1}, deadline);
    }
    std::string_view rest = reply;
    const std::string_view head = http::take_until(rest, "\r\n\r\n");
    if (head.size() < 12) return std::nullopt;
    return http::response{static_cast<int>(parse_decimal(head.substr(9, 3), 0).value_or(500)), std::string{rest}};
}

inline std::string list_jobs() {
    std::vector<std::vector<std::string>> rows{{"name", "status", "workers", "executors", "tasks", "uptime", "page"}};
    for (const std::string& name : system::socket::names_under(job_prefix())) try {
            const auto answer = ask(name, "list", {}, clock::now() + std::chrono::seconds{2});
            if (!answer) continue;
            rows.push_back({name});
            for (std::string_view cells = answer->body; !cells.empty();)
                rows.back().emplace_back(http::take_until(cells, "\t"));
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): anyone can bind such a name.
        }
    return columns(rows);
}

inline void command_job(const command& given) {
    if (given.verb == "list") return system::print(list_jobs());
    const bool refreshes = given.verb == "top" && system::output_is_terminal();
    for (bool first = true; first || refreshes; first = false) {
        const auto answer = ask(*given.name, given.verb, given.fields, never);
        if (!answer && !first) return;
        if (!answer) raise<std::runtime_error>({"no job named `", *given.name, "` is running"});
        const std::string_view text = std::string_view{answer->body}.substr(0, answer->body.size() - 1);
        if (answer->status == 400) raise<usage_error>({text});
        if (answer->status != 200) raise<std::runtime_error>({text});
        system::print((refreshes ? "\033[H\033[J" : "") + answer->body);
    }
    while (given.verb == "kill" && ask(*given.name, "list", {}, never))
        std::this_thread::sleep_for(std::chrono::milliseconds{20});
}

} // namespace sleet::detail
