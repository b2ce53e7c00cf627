#pragma once

#include <sleet/component/basic_context.hpp>
#include <sleet/coroutine/task.hpp>
#include <sleet/io/file_stripes.hpp>
#include <sleet/io/line_buffer.hpp>
#include <sleet/io/pipe_reader.hpp>
#include <sleet/support/list.hpp>
#include <sleet/support/owner.hpp>
#include <sleet/support/text.hpp>
#include <sleet/system/file.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace sleet {
namespace detail {

inline constexpr std::string_view nul{"\0", 1};

/// What the tasks of a `lines` agree on: each file's size when the job began, and one reader for each pipe.
class line_sources {
public:
    struct source {
        const char* path = nullptr;
        std::uint64_t size = 0;
        pipe_reader* pipe = nullptr;
    };

    static constexpr bool may_be_per_process = true;
    list<source> all;

    /// `paths` each end in a NUL. It checks them all, so that a wrong one fails the job before it has read a line.
    [[gnu::cold]] explicit line_sources(std::string_view paths) {
        paths_ += paths;
        if (paths.empty()) (paths_ += "-") += nul;
        for (std::size_t at = 0; at < paths_.view().size(); at = paths_.view().find('\0', at) + 1) {
            const char* const path = paths_.view().data() + at;
            const std::uint64_t size = std::string_view{path} == "-" ? 0 : system::seekable_size(path);
            all.push_back({path, size, size == 0 ? &pipes_.make<pipe_reader>(path) : nullptr});
        }
    }

private:
    text paths_;
    owner pipes_;
};

/// One task's way through the sources.
class line_cursor {
public:
    using status = pipe_reader::status;

    line_buffer lines;
    instant recheck = never; ///< After `not_yet`: when to ask again, if the task is not woken before.
    std::size_t file = 0;    ///< Where `lines` are from, and how many came before them, if the cursor knows.
    std::uint64_t line_count = 0;

    /// Reads on. After `filled` there may still be no line.
    virtual status refill() = 0;

protected:
    ~line_cursor() = default;
};

using cursor_maker = line_cursor& (*)(owner& keeper, const basic_context& ctx, std::string_view paths);

template <class Cursor>
line_cursor& make_cursor(owner& keeper, const basic_context& ctx, std::string_view paths) {
    return keeper.make<Cursor>(ctx, paths);
}

/// Every task reads a share of every source.
class striped_files final : public line_cursor {
public:
    striped_files(const basic_context& ctx, std::string_view paths)
        : ctx_(&ctx), sources_(&ctx.shared<line_sources>(paths)) {}
    striped_files(const striped_files&) = delete;
    striped_files& operator=(const striped_files&) = delete;
    [[gnu::cold, gnu::noinline]] ~striped_files() { leave(); }

    status refill() override {
        using enum pipe_reader::status;
        if (pipe_ == nullptr && file_.read(lines)) return filled;
        if (const status piped = pipe_ == nullptr ? ended : pipe_->read(lines, ctx_->waker()); piped != ended)
            return piped;
        leave();
        if (next_ == sources_->all.size()) return ended;
        const line_sources::source& source = sources_->all[next_++];
        pipe_ = source.pipe;
        file_.open(source.path, source.size, ctx_->task_index(), ctx_->task_count());
        return filled;
    }

private:
    void leave() {
        if (pipe_ != nullptr) std::exchange(pipe_, nullptr)->close();
    }

    const basic_context* ctx_;
    line_sources* sources_;
    std::size_t next_ = 0;
    file_stripes file_;
    pipe_reader* pipe_ = nullptr;
};

template <class Line, class Cursor>
class basic_lines {
public:
    using output = Line;

    /// Each argument is a string, a `std::filesystem::path`, a range of those, or a `follow`.
    template <class... Paths>
    explicit basic_lines(const Paths&... paths) {
        (add(paths), ...);
    }

    /// Each ends in a NUL.
    [[nodiscard]] std::string_view paths() const { return paths_.view(); }

    task<> run(auto& ctx) {
        using enum pipe_reader::status;
        owner keeper;
        line_cursor& cursor = make_(keeper, ctx, paths_.view());
        for (auto status = filled; status != ended;) {
            if (status == not_yet) co_await ctx.woken(cursor.recheck);
            const bool go_on = co_await ctx.ready();
            if (!go_on) break;
            if (cursor.lines.empty()) status = cursor.refill();
            else if constexpr (std::is_same_v<Line, std::string>) ctx.emit(std::string{cursor.lines.pop()});
            else ctx.emit(Line{std::string{cursor.lines.pop()}, cursor.file, ++cursor.line_count});
        }
    }

private:
    template <class Path>
    void add(const Path& path) {
        if constexpr (std::convertible_to<const Path&, std::string_view>) {
            (paths_ += path) += nul;
        } else if constexpr (requires { path.sleet_cursor(); }) {
            if (path.sleet_cursor() != nullptr) make_ = path.sleet_cursor();
        } else if constexpr (requires { path.native(); }) {
            add(path.native());
        } else {
            for (const auto& each : path) add(each);
        }
    }

    text paths_;
    cursor_maker make_ = make_cursor<Cursor>;
};

} // namespace detail

/// A spout of the lines of files, without their endings. No path, or `-`, means standard input.
///
/// It takes LF and CRLF, a UTF-8 byte order mark and a missing last newline, and passes other bytes through. Its
/// tasks share the input: each line is emitted once, and a single task emits them in order.
using lines = detail::basic_lines<std::string, detail::striped_files>;

} // namespace sleet
