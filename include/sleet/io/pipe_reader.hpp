#pragma once

#include <sleet/io/line_buffer.hpp>
#include <sleet/runtime/waker.hpp>
#include <sleet/system/file.hpp>
#include <sleet/system/thread.hpp>

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace sleet::detail {

/// Reads what cannot be read at an offset, such as a pipe, for whichever task asks next. The waiting is done on a
/// thread of its own, so that it holds up no executor.
class pipe_reader {
public:
    enum class status : unsigned char { filled, not_yet, ended };

    explicit pipe_reader(system::file source) : source_(std::move(source)), thread_([this] { feed(); }) {
        system::name_thread(thread_.native_handle(), "sleet", "pipe");
    }

    pipe_reader(const pipe_reader&) = delete;
    pipe_reader& operator=(const pipe_reader&) = delete;

    ~pipe_reader() {
        {
            const std::scoped_lock lock{mutex_};
            ended_ = true;
        }
        taken_.notify_one();
        cancel_.second.hang_up();
        thread_.join();
    }

    /// After `not_yet`, `task` is woken when it should ask again.
    status read(line_buffer& into, const waker& task) {
        const std::scoped_lock lock{mutex_};
        if (!ready_.empty()) {
            into.assign(std::exchange(ready_, {}), std::exchange(at_start_, false));
            taken_.notify_one();
            return status::filled;
        }
        if (error_) std::rethrow_exception(error_);
        if (ended_) return status::ended;
        waiting_.push_back(task);
        return status::not_yet;
    }

private:
    void feed() {
        std::exception_ptr error;
        try {
            read_lines();
        } catch (...) {
            error = std::current_exception();
        }
        const std::scoped_lock lock{mutex_};
        error_ = error;
        ended_ = true;
        for (const waker& task : waiting_) task.wake();
    }

    void read_lines() {
        std::string text;
        for (bool cancelled = false;;) {
            const std::size_t fresh = read_more(text, read_size, source_.path(), [&](std::span<char> to) {
                const std::optional<std::size_t> size = source_.read_unless(cancel_.first, to);
                cancelled = !size;
                return size.value_or(0);
            });
            if (cancelled) return;
            if (fresh == 0) return offer(std::move(text));
            const std::size_t last = std::string_view{text}.substr(text.size() - fresh).rfind('\n');
            if (last == std::string_view::npos) continue;
            std::string rest = text.substr(text.size() - fresh + last + 1);
            text.resize(text.size() - rest.size());
            offer(std::exchange(text, std::move(rest)));
        }
    }

    void offer(std::string lines) {
        std::unique_lock lock{mutex_};
        taken_.wait(lock, [&] { return ready_.empty() || ended_; });
        ready_ = std::move(lines);
        // The task that has waited longest, so that they take turns. One that has stopped means that all have.
        if (waiting_.empty()) return;
        waiting_.front().wake();
        waiting_.erase(waiting_.begin());
    }

    static constexpr std::size_t read_size = std::size_t{64} << 10U;

    system::file source_;
    std::pair<system::file, system::file> cancel_ = system::file::pipe();
    std::mutex mutex_;
    std::condition_variable taken_;
    std::string ready_;
    std::vector<waker> waiting_;
    std::exception_ptr error_;
    bool at_start_ = true;
    bool ended_ = false;
    std::thread thread_;
};

} // namespace sleet::detail
