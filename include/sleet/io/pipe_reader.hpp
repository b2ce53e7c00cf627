#pragma once

#include <sleet/io/line_buffer.hpp>
#include <sleet/runtime/waker.hpp>
#include <sleet/support/list.hpp>
#include <sleet/system/file.hpp>
#include <sleet/system/thread.hpp>

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>

namespace sleet::detail {

/// Reads what cannot be read at an offset, such as a pipe, for whichever task asks next. The waiting is done on a
/// thread of its own, so that it holds up no executor.
class pipe_reader {
public:
    enum class status : unsigned char { filled, not_yet, ended };

    /// `-` is standard input. Nothing is opened until the first `read`.
    explicit pipe_reader(const char* path) : path_(path) {}

    /// After `not_yet`, `task` is woken when it should ask again.
    [[gnu::noinline]] status read(line_buffer& into, const waker& task) {
        const std::lock_guard lock{mutex_};
        if (!ready_.empty()) {
            into.bytes.swap(ready_);
            into.rewind(0, std::exchange(at_start_, false));
            ready_.clear();
            taken_.notify_one();
            return status::filled;
        }
        if (error_) std::rethrow_exception(error_);
        if (ended_) return status::ended;
        if (!thread_.joinable()) start();
        if (std::find(waiting_.begin(), waiting_.end(), task) == waiting_.end()) waiting_.push_back(task);
        return status::not_yet;
    }

    /// Ends the thread. A task calls this as it leaves, which it does only at the end or when all are stopping.
    [[gnu::cold]] void close() {
        std::unique_lock lock{mutex_};
        end();
        std::thread reader = std::move(thread_);
        lock.unlock();
        if (!reader.joinable()) return;
        taken_.notify_one();
        hang_up_.close();
        reader.join();
        source_.close();
        cancel_.close();
    }

private:
    static constexpr std::size_t read_size = std::size_t{64} << 10U;

    [[gnu::cold]] void start() {
        if (std::string_view{path_} == "-") source_.open_standard_input();
        else source_.open(path_);
        system::file::open_pipe(cancel_, hang_up_);
        thread_ =
            system::start_thread("sleet", "pipe", [](void* self) { static_cast<pipe_reader*>(self)->feed(); }, this);
    }

    void end() {
        ended_ = true;
        for (const waker& task : waiting_) task.wake();
        waiting_.clear();
    }

    [[gnu::cold]] void feed() {
        std::exception_ptr error;
        try {
            read_lines();
        } catch (...) {
            error = std::current_exception();
        }
        const std::lock_guard lock{mutex_};
        error_ = error;
        end();
    }

    void read_lines() {
        line_buffer text;
        for (std::size_t fresh = 1; fresh > 0;) {
            const std::size_t old = text.bytes.size();
            fresh = source_.read_unless(cancel_, text.extend(read_size, source_.path()), read_size);
            if (fresh == system::file::cancelled) return;
            text.unfill(read_size - fresh);
            const std::size_t last = std::string_view{text.bytes.begin() + old, fresh}.rfind('\n');
            if (fresh == 0 || last != std::string_view::npos) offer(text, fresh == 0 ? old : old + last + 1);
        }
    }

    /// Hands over the first `size` bytes, and leaves the rest in `text`.
    void offer(line_buffer& text, std::size_t size) {
        std::unique_lock lock{mutex_};
        while (!ready_.empty() && !ended_) taken_.wait(lock);
        text.split_off(size, ready_);
        // The task that has waited longest, so that they take turns.
        if (waiting_.empty()) return;
        waiting_[0].wake();
        for (std::size_t i = 1; i < waiting_.size(); ++i) waiting_[i - 1] = std::move(waiting_[i]);
        waiting_.pop_back();
    }

    const char* path_;
    system::file source_;
    system::file cancel_;
    system::file hang_up_;
    std::mutex mutex_;
    std::condition_variable taken_;
    list<char> ready_;
    list<waker> waiting_;
    std::exception_ptr error_;
    bool at_start_ = true;
    bool ended_ = false;
    std::thread thread_;
};

} // namespace sleet::detail
