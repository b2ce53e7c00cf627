// Files that one task reads from end to end: to follow them, or to number their lines.
#pragma once

#include <sleet/io/file_tail.hpp>
#include <sleet/io/lines.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <string_view>

namespace sleet {
namespace detail {

/// The sources that are dealt to one task. It reads them in order, but does not wait for one that it follows.
template <bool Follows>
class whole_files final : public line_cursor {
public:
    whole_files(const basic_context& ctx, std::string_view paths) : ctx_(&ctx) {
        const auto& all = ctx.shared<line_sources>(paths).all;
        for (std::size_t i = ctx.task_index(); i < all.size(); i += ctx.task_count()) open_.emplace_back(all[i], i);
    }

    status refill() override {
        if (!open_.empty()) open_.front().line_count = line_count;
        for (std::size_t tried = 0; tried < open_.size();) {
            if (Follows) open_.splice(open_.end(), open_, open_.begin()); // So that a busy one starves no other.
            const status result = read(open_.front());
            if (result == status::ended) open_.pop_front();
            else ++tried;
            if (open_.empty()) break;
            file = open_.front().index;
            line_count = open_.front().line_count;
            if (result == status::filled || (!Follows && result == status::not_yet)) return result;
        }
        if (Follows) recheck = ctx_->now() + std::chrono::milliseconds{50};
        return open_.empty() ? status::ended : status::not_yet;
    }

private:
    struct input {
        line_sources::source source;
        std::size_t index;
        std::uint64_t line_count = 0;
        std::optional<file_tail> tail;

        input(line_sources::source from, std::size_t at) : source(from), index(at) {
            if (Follows && std::string_view{from.path} != "-" && system::is_regular(from.path)) source.pipe = nullptr;
        }
        input(const input&) = delete;
        input& operator=(const input&) = delete;
        ~input() {
            if (source.pipe != nullptr) source.pipe->close();
        }
    };

    status read(input& from) {
        if (from.source.pipe != nullptr) return from.source.pipe->read(lines, ctx_->waker());
        if (!from.tail) from.tail.emplace(from.source.path, Follows ? file_tail::endless : from.source.size);
        if (from.tail->read(lines, from.line_count)) return status::filled;
        return Follows ? status::not_yet : status::ended;
    }

    const basic_context* ctx_;
    std::list<input> open_; ///< The current one first.
};

} // namespace detail

/// As an argument of `lines` or `numbered_lines`: reads each file from its start and then as it grows, until `stop`.
struct follow {
    bool on = true;

    [[nodiscard]] detail::cursor_maker sleet_cursor() const {
        return on ? detail::make_cursor<detail::whole_files<true>> : nullptr;
    }
};

struct line {
    std::string text;
    std::size_t file = 0;     ///< The index of its path.
    std::uint64_t number = 0; ///< From 1.

    bool operator==(const line&) const = default;
};

/// As `lines`, but each says where it is from. Its tasks share the files out whole.
using numbered_lines = detail::basic_lines<line, detail::whole_files<false>>;

} // namespace sleet
