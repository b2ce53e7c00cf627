#pragma once

#include <sleet/report/json.hpp>
#include <sleet/storm/json_reader.hpp>
#include <sleet/support/log.hpp>
#include <sleet/system/pipes.hpp>
#include <sleet/system/thread.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

namespace sleet::detail::storm {

/// The frames to and from Storm. What the process prints or logs becomes Storm's log. It lasts until the process exits,
/// which only `leave` makes it do: no task that is stuck can delay that.
class link {
public:
    static constexpr std::size_t max_frame = std::size_t{64} << 20U;

    std::mutex mutex; ///< Orders all that is sent.
    json_value handshake;
    std::atomic<bool> gathers{true}; ///< Not for a spout, whose answers Storm awaits one by one. It orders nothing.

    link() {
        try {
            if (!next(handshake)) leave(1, "multilang is started by Storm, and no handshake came");
            if (handshake["pidDir"].is != json_value::kind::string) throw protocol_error("the handshake has no pidDir");
            const std::string pid = std::to_string(system::process_id());
            if (!std::ofstream{handshake["pidDir"].text + '/' + pid})
                raise<protocol_error>({"cannot create a file in ", handshake["pidDir"].text});
            append("{\"pid\":" + pid + '}');
            start("writer", [](void* self) { static_cast<link*>(self)->write_frames(); });
            greeted_ = true;
            start("printed", [](void* self) { static_cast<link*>(self)->relay_printed(); });
        } catch (const std::exception& error) {
            leave(1, error.what());
        }
        set_log_sink([this](log_level level, std::string_view text) { note(static_cast<int>(level) + 1, text); });
    }

    /// False at the end of the input. `before_waiting` runs whenever it is about to block.
    template <class Idle = void (*)()>
    bool next(json_value& into, Idle before_waiting = [] {}) {
        constexpr std::string_view end = "\nend\n";
        for (std::size_t searched = read_;;) {
            const std::size_t found = input_.find(end, searched);
            if (std::min(found, input_.size()) - read_ > max_frame)
                throw protocol_error("a frame is larger than 64 MiB");
            if (found != std::string::npos) {
                const std::size_t first = std::exchange(read_, found + end.size());
                json_reader::read(std::string_view{input_}.substr(first, found - first), into);
                return true;
            }
            input_.erase(0, std::exchange(read_, 0));
            searched = input_.size() - std::min(input_.size(), end.size());
            before_waiting();
            if (system::read_some(pipes_.input, input_)) continue;
            if (input_.find_first_not_of(" \r\n") != std::string::npos)
                throw protocol_error("Storm went away in the middle of a frame");
            return false;
        }
    }

    /// Waits for that, but no longer than `deadline`.
    [[nodiscard]] bool has_hung_up(instant deadline) const {
        system::interest watched{pipes_.input, system::interest::hang_up};
        system::wait_for({&watched, 1}, deadline);
        return watched.is_ready();
    }

    // These three need `mutex`.

    void append(std::string_view frame) {
        if (output_.empty()) changed_.notify_all();
        (output_ += frame) += "\nend\n";
    }

    [[nodiscard]] bool is_full() const { return output_.size() >= enough; }

    /// This is the back pressure on the task.
    void wait_for_room(std::unique_lock<std::mutex>& lock) {
        changed_.wait(lock, [this] { return !is_full(); });
    }

    void send(std::string_view frame) {
        const std::lock_guard lock{mutex};
        append(frame);
    }

    /// For Storm's UI.
    void report(std::string_view error) { send(json::object({{"command", "error"}, {"msg", error}}).text); }

    [[noreturn]] void leave(int status, std::string_view error = {}) {
        if (greeted_ && !error.empty()) report(error);
        leave_reported(status, error);
    }

    /// Repeats `error` on standard error, gives what is unsent three seconds, and exits.
    [[noreturn]] void leave_reported(int status, std::string_view error) {
        system::interest room{pipes_.errors, system::interest::writing};
        system::wait_for({&room, 1}, {});
        if (!error.empty() && room.is_ready())
            system::write_all(pipes_.errors, join({"sleet: ", error.substr(0, 4000), "\n"}));
        if (greeted_) {
            std::unique_lock lock{mutex};
            changed_.wait_for(lock, std::chrono::seconds{3}, [this] { return output_.empty() && !writing_; });
        }
        std::_Exit(status);
    }

private:
    static constexpr std::size_t enough = std::size_t{64} << 10U;
    static constexpr std::size_t max_backlog = std::size_t{16} << 20U;

    void start(std::string_view job, void (*run)(void*)) { system::start_thread("sleet", job, run, this).detach(); }

    /// While frames stream, it lets them gather for a moment, so that one write takes many.
    void write_frames() {
        std::string frames;
        for (std::unique_lock lock{mutex};; frames.clear()) {
            writing_ = false;
            changed_.notify_all();
            changed_.wait(lock, [this] { return !output_.empty(); });
            frames.swap(output_);
            writing_ = true;
            changed_.notify_all();
            lock.unlock();
            if (!system::write_all(pipes_.output, frames)) std::_Exit(0);
            if (gathers && frames.size() > 256 && frames.size() < enough / 2)
                std::this_thread::sleep_for(std::chrono::microseconds{100});
            lock.lock();
        }
    }

    /// It never waits for Storm, which does not read a spout that is deactivated. Levels are from 0 to 4.
    void note(int level, std::string_view text) {
        const auto frame = [](int at, std::string_view message) {
            return json::object({{"command", "log"}, {"level", at}, {"msg", message}}).text;
        };
        const std::string made = frame(level, text);
        const std::lock_guard lock{mutex};
        if (output_.size() > max_backlog) return void(dropped_ += text.size());
        if (dropped_ > 0)
            append(frame(
                3, join({decimal{std::exchange(dropped_, 0)}, " bytes of the log came too fast, and were dropped"})));
        append(made);
    }

    void relay_printed() {
        for (std::string text; system::read_some(pipes_.printed, text);) {
            const std::size_t size = text.size() >= enough ? text.size() : text.rfind('\n') + 1;
            if (size > 0) note(2, std::string_view{text}.substr(0, text[size - 1] == '\n' ? size - 1 : size));
            text.erase(0, size);
        }
    }

    system::parent_pipes pipes_;
    std::string input_;
    std::size_t read_ = 0;
    std::condition_variable changed_;
    std::string output_;
    std::size_t dropped_ = 0;
    bool writing_ = false;
    bool greeted_ = false;
};

} // namespace sleet::detail::storm
