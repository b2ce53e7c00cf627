// A live web page for a metered job.
#pragma once

#include <sleet/metrics.hpp>
#include <sleet/report/job_json.hpp>
#include <sleet/report/prometheus.hpp>
#include <sleet/web/controls.hpp>
#include <sleet/web/files.hpp>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace sleet {

struct ui_options {
    std::string name = "sleet";
    std::uint16_t port = 8080; ///< 0 takes any that is free.
    std::string address = "127.0.0.1";
};

/// Serves the page and `/metrics` while it lives, which the job must outlast. Throws if it cannot listen.
///
/// Only the page's own files and `/metrics` are open to anyone who can connect. The rest needs the secret in `url()`.
class ui {
public:
    template <class Topology>
    explicit ui(const job<metered<Topology>>& running, const ui_options& options = {})
        : ui(running, options, detail::system::socket::listen_on(options.address, options.port)) {}

    /// For a caller that has taken the port before starting the job.
    template <class Topology>
    ui(const job<metered<Topology>>& running, ui_options options, detail::system::socket listener)
        : controls_(running), options_(std::move(options)), port_(listener.port()),
          server_(std::move(listener),
                  {[this](const detail::http::request& asked) { return serve(asked); }, false, [this] { sample(); }}) {}

    ui(const ui&) = delete;
    ui& operator=(const ui&) = delete;

    /// A page that is open gets a moment to see how the job has ended.
    ~ui() {
        const auto is_watched = [this] {
            return !told_end_ && detail::clock::now() < polled_.load() + std::chrono::milliseconds{1500};
        };
        while (is_watched() && controls_.read().status >= job_status::ended)
            std::this_thread::sleep_for(std::chrono::milliseconds{20});
        controls_.close();
    }

    [[nodiscard]] std::uint16_t port() const { return port_; }

    /// A browser keeps what follows the # to itself.
    [[nodiscard]] std::string url() const {
        const bool is_v6 = options_.address.find(':') != std::string::npos;
        return detail::join(
            {"http://", is_v6 ? "[" : "", options_.address, is_v6 ? "]:" : ":", detail::decimal{port_}, "/#", secret_});
    }

private:
    using response = detail::http::response;

    static std::string make_secret() {
        std::random_device random{"/dev/urandom"};
        std::string secret(32, '0');
        for (char& digit : secret) digit = "0123456789abcdef"[random() % 16];
        return secret;
    }

    /// A site that has pointed its own name at this machine would send that name.
    static bool is_own_host(std::string_view host) {
        if (host.rfind(':') != std::string_view::npos && !host.ends_with(']')) host = host.substr(0, host.rfind(':'));
        if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
        return detail::is_one_of(host, {"localhost"}) || detail::system::is_ip_address(std::string{host});
    }

    /// Takes the same time wherever they differ.
    [[nodiscard]] bool knows_secret(std::string_view given) const {
        const std::string wanted = "Bearer " + secret_;
        unsigned difference = given.size() == wanted.size() ? 0 : 1;
        for (std::size_t i = 0; i < std::min(given.size(), wanted.size()); ++i)
            difference |= static_cast<unsigned char>(given[i] ^ wanted[i]);
        return difference == 0;
    }

    detail::http::server::answer serve(const detail::http::request& asked) {
        const std::string_view host = asked.header("host");
        if (!is_own_host(host)) return response{403, "use localhost or an IP address as the host\n"};
        if (asked.headers.contains("origin") && asked.header("origin") != detail::join({"http://", host}))
            return response{403, "other sites may not use this\n"};
        for (const detail::web_file& file : detail::web_files) {
            if (asked.method == "GET" && asked.path == file.path)
                return response{200, std::string{file.content}, file.type};
        }
        if (asked.method == "GET" && asked.path == "/metrics")
            return response{200, scrape(), "text/plain; version=0.0.4; charset=utf-8"};
        if (!knows_secret(asked.header("authorization")))
            return response{401, "open the address that the program printed, with its secret\n"};
        if (asked.method == "GET" && asked.path == "/state") return response{200, state(), "application/json"};
        return controls_.serve(asked);
    }

    /// However often it is asked for, reading takes at most a hundredth of the time.
    const std::string& scrape() {
        if (const detail::instant began = detail::clock::now(); began >= scrape_after_) {
            scraped_ = to_prometheus(controls_.read());
            scrape_after_ =
                began + std::min<detail::duration>(100 * (detail::clock::now() - began), std::chrono::seconds{10});
        }
        return scraped_;
    }

    void sample() {
        metrics now = controls_.read();
        if (!readings_.empty() && now.uptime == readings_.back().uptime) return;
        if (!readings_.empty()) {
            const metrics change = now.since(readings_.back());
            std::vector<detail::json> row{now.uptime};
            for (const component_metrics& each : change.components)
                row.emplace_back(std::round(100 * change.per_second(each.is_spout ? each.emitted : each.executed)) /
                                 100);
            history_.emplace_back(row);
        }
        readings_.push_back(std::move(now));
        if (readings_.size() > 3) readings_.pop_front();
        if (history_.size() > 600) history_.pop_front();
    }

    std::string state() {
        const metrics all = controls_.read();
        polled_ = detail::clock::now();
        told_end_ = all.status >= job_status::ended;
        const bool is_live = all.status < job_status::ended && !readings_.empty();
        return detail::metrics_json(all, is_live ? all.since(readings_.front()) : all)
            .add("name", options_.name)
            .add("history", std::vector(history_.begin(), history_.end()))
            .text;
    }

    detail::controls controls_;
    ui_options options_;
    std::uint16_t port_;
    std::string secret_ = make_secret();

    // Sequentially consistent: they change once a second.
    std::atomic<detail::instant> polled_{};
    std::atomic<bool> told_end_{false};

    // For the server's thread.
    std::deque<metrics> readings_;     ///< Of the last seconds.
    std::deque<detail::json> history_; ///< For each second: the uptime, and then each component's rate.
    std::string scraped_;
    detail::instant scrape_after_;

    detail::http::server server_;
};

} // namespace sleet
