#pragma once

#include <sleet/report/terminal.hpp>
#include <sleet/system/terminal.hpp>
#include <sleet/web/controls.hpp>

#include <chrono>
#include <thread>
#include <utility>

namespace sleet::detail {

/// Keeps a line of progress on standard error while it lives, and then leaves a summary.
class progress_display {
public:
    template <class Topology>
    explicit progress_display(const job<metered<Topology>>& running)
        : controls_(running),
          thread_(system::start_thread(
              "sleet", "progress", [](void* self) { static_cast<progress_display*>(self)->draw(); }, this)) {}
    progress_display(const progress_display&) = delete;
    progress_display& operator=(const progress_display&) = delete;

    ~progress_display() {
        controls_.close();
        thread_.join();
    }

private:
    /// The line does not wrap, and leaves the cursor at its start for any other output.
    void draw() {
        for (metrics before = controls_.read(); controls_.wait(std::chrono::milliseconds{500});) {
            metrics all = controls_.read();
            if (system::may_draw_on_errors())
                system::print_error("\r\033[K\033[?7l" + progress_line(all, all.since(before)) + "\033[?7h\r");
            before = std::move(all);
        }
        const metrics all = controls_.read();
        system::print_error("\r\033[K" + metrics_table(all, all));
    }

    controls controls_;
    std::thread thread_;
};

} // namespace sleet::detail
