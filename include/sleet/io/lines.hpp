#pragma once

#include <sleet/coroutine/task.hpp>
#include <sleet/io/file_stripes.hpp>
#include <sleet/io/line_buffer.hpp>
#include <sleet/io/pipe_reader.hpp>
#include <sleet/system/file.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace sleet {
namespace detail {

/// What the tasks of a `lines` agree on: each file's size when the job began, and one reader for each pipe.
class line_sources {
public:
    /// Checks every path, so that a wrong one fails the job before it has read a line.
    explicit line_sources(const std::vector<std::string>& paths) {
        for (const std::string& path : paths) {
            sources_.push_back({path, path == "-" ? std::nullopt : system::seekable_size(path), {}, false});
        }
    }

    [[nodiscard]] std::optional<std::uint64_t> size(std::size_t index) const { return sources_[index].size; }

    /// The reader lives while a task holds it. It is null once all have let go: they had reached its end, or stopped.
    std::shared_ptr<pipe_reader> pipe(std::size_t index) {
        const std::scoped_lock lock{mutex_};
        source& wanted = sources_[index];
        if (std::exchange(wanted.opened, true)) return wanted.reader.lock();
        auto reader = std::make_shared<pipe_reader>(wanted.path == "-" ? system::file::standard_input()
                                                                       : system::file::open(wanted.path));
        wanted.reader = reader;
        return reader;
    }

private:
    struct source {
        std::string path;
        std::optional<std::uint64_t> size;
        std::weak_ptr<pipe_reader> reader;
        bool opened;
    };

    std::mutex mutex_;
    std::vector<source> sources_;
};

} // namespace detail

/// A spout of the lines of files, without their endings. No path, or `-`, means standard input.
///
/// It takes LF and CRLF, a UTF-8 byte order mark and a missing last newline, and passes other bytes through. Its
/// tasks share the input: each line is emitted once, and a single task emits them in order.
class lines {
public:
    using output = std::string;

    template <class... Paths>
        requires(std::constructible_from<std::string, const Paths&> && ...)
    explicit lines(const Paths&... paths) : lines(std::vector<std::string>{std::string(paths)...}) {}

    template <class Paths>
        requires(!std::constructible_from<std::string, const Paths&>) &&
                requires(const Paths& paths) { std::string(*std::begin(paths)); }
    explicit lines(const Paths& paths) : paths_(std::begin(paths), std::end(paths)) {
        if (paths_.empty()) paths_.emplace_back("-");
    }

    SLEET_BEGIN_COROUTINE
    task<> run(auto& ctx) {
        auto& sources = ctx.template shared<detail::line_sources>(paths_);
        detail::line_buffer buffer;
        for (std::size_t index = 0; index < paths_.size(); ++index) {
            std::optional<detail::file_stripes> file;
            std::shared_ptr<detail::pipe_reader> pipe;
            if (const auto size = sources.size(index))
                file.emplace(paths_[index], *size, ctx.task_index(), ctx.task_count());
            else pipe = sources.pipe(index);

            for (;;) {
                const bool go_on = co_await ctx.ready();
                if (!go_on) co_return;
                if (!buffer.empty()) {
                    ctx.emit(std::string{buffer.pop()});
                } else if (file && !file->ended()) {
                    file->read(buffer);
                } else {
                    using enum detail::pipe_reader::status;
                    const auto status = pipe ? pipe->read(buffer, ctx.waker()) : ended;
                    if (status == ended) break;
                    if (status == not_yet) co_await ctx.woken();
                }
            }
        }
    }
    SLEET_END_COROUTINE

private:
    std::vector<std::string> paths_;
};

} // namespace sleet
