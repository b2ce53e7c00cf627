// Storm's commands for a running job. The page and the command line send the same.
#pragma once

#include <sleet/metrics.hpp>
#include <sleet/plan/table.hpp>
#include <sleet/report/escape.hpp>
#include <sleet/web/server.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace sleet::detail {

/// Applies `-n WORKERS`, `-e component=N` or `-t component=N`.
inline void set_count(config& into, std::string_view flag, std::string_view value) {
    if (flag == "n") return void(into.set(keys::workers, value));
    const std::size_t equals = value.rfind('=');
    if (equals == std::string_view::npos || equals == 0)
        raise<config_error>({"-", flag, " takes component=N, not `", value, "`"});
    into.set(value.substr(0, equals), flag == "e" ? keys::executors : keys::tasks, value.substr(equals + 1));
}

/// A metered job of any topology, which must outlive this.
class controls {
public:
    std::function<metrics()> read;

    template <class Topology>
    explicit controls(const job<metered<Topology>>& running)
        : read([&running] { return running.metrics(); }),
          rebalance_([&running](const config& changes) { return running.rebalance(changes); }),
          set_active_([&running](bool active) { active ? running.activate() : running.deactivate(); }),
          end_([&running](bool at_once) { at_once ? running.abort() : running.stop(); }),
          orders_(&running.engine().parts().template shared<orders>(0)) {}

    /// Ends every wait, now and later.
    void close() {
        const std::lock_guard lock{mutex_};
        closed_ = true;
        closing_.notify_all();
    }

    /// False if it was cut short.
    bool wait(duration span) {
        std::unique_lock lock{mutex_};
        return !closing_.wait_for(lock, span, [this] { return closed_; });
    }

    http::server::answer serve(const http::request& asked) {
        const std::string verb = asked.path.substr(1);
        if (verb != "rebalance" && verb != "activate" && verb != "deactivate" && verb != "kill")
            return http::response{404, "there is no such page\n"};
        if (asked.method != "POST") return http::response{405, "a command needs POST\n"};
        return
            [this, verb, fields = http::decode(asked.body)] { return http::response{200, obey(verb, fields) + '\n'}; };
    }

private:
    /// What the page and the command line must know of each other's commands. Sequentially consistent, and rare.
    struct orders {
        std::atomic<unsigned> count{0};
        std::atomic<bool> killing{false};
    };

    std::string obey(const std::string& verb, const http::form& fields) {
        config changes;
        duration pause{};
        for (const auto& [flag, value] : fields) {
            if (flag == "w") pause = seconds_in(value);
            else if (verb == "rebalance" && (flag == "n" || flag == "e")) set_count(changes, flag, value);
            else raise<config_error>({verb, " does not take -", flag});
        }
        const metrics before = read();
        if (verb == "kill") return kill(before.status, pause);
        if (before.status > job_status::stopping) raise<config_error>({"the job has ended"});
        if (verb != "rebalance") {
            ++orders_->count;
            set_active_(verb == "activate");
            return verb + 'd';
        }
        (void)before.plan.rebalanced(changes); // Refuses before the pause.
        const bool pauses = pause > duration{} && before.status == job_status::active;
        const auto resume = [&, count = orders_->count.load()] {
            if (pauses && orders_->count == count) set_active_(true);
        };
        if (pauses) set_active_(false);
        if (!wait(pause)) raise<config_error>({"the job has ended"});
        std::optional<rebalanced> result;
        try {
            result = rebalance_(changes);
        } catch (...) {
            resume();
            throw;
        }
        resume();
        std::string text;
        for (const rebalanced::clamp& each : result->clamped)
            text += join(
                {printable(each.component), " gets ", counted(each.given, "executor"), ", as it has no more tasks\n"});
        return text + totals(result->plan);
    }

    std::string kill(job_status status, duration pause) {
        ++orders_->count;
        const bool aborts = orders_->killing.exchange(true) || status == job_status::stopping;
        if (!aborts && pause > duration{}) {
            set_active_(false);
            wait(pause);
        }
        end_(aborts);
        return aborts ? "aborting" : "stopping; a second kill aborts";
    }

    static duration seconds_in(const std::string& value) {
        const auto span = setting{layer::topology, {}, "-w", value}.as<std::chrono::nanoseconds>();
        if (span.count() < 0) raise<config_error>({"-w: `", value, "` is negative"});
        return bounded(span);
    }

    std::function<rebalanced(const config&)> rebalance_;
    std::function<void(bool)> set_active_;
    std::function<void(bool)> end_;
    orders* orders_;
    std::mutex mutex_;
    std::condition_variable closing_;
    bool closed_ = false;
};

} // namespace sleet::detail
