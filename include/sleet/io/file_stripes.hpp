#pragma once

#include <sleet/io/line_buffer.hpp>
#include <sleet/system/file.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace sleet::detail {

/// One task's share of a regular file. The file is cut into stripes that are dealt round the tasks, and a line
/// belongs to the stripe in which it starts. So the tasks need not talk, and every run splits a file the same way.
class file_stripes {
public:
    file_stripes(const std::string& path, std::uint64_t size, std::size_t task, std::size_t tasks)
        : file_(system::file::open(path)), size_(size), stripe_(std::min(max_stripe, (size + tasks - 1) / tasks)),
          next_(task * stripe_), step_(tasks * stripe_) {}

    [[nodiscard]] bool ended() const { return next_ >= size_; }

    /// Reads the lines of the next stripe, which may have none.
    void read(line_buffer& into) {
        const std::uint64_t begin = std::exchange(next_, next_ + step_);
        // From the byte before the stripe, which tells whether a line starts at its first.
        const std::uint64_t from = begin == 0 ? 0 : begin - 1;
        const std::size_t wanted = std::min(begin + stripe_, size_) - from;
        std::string text;
        const auto more = [&](std::size_t size) {
            const std::uint64_t offset = from + text.size();
            return read_more(text, size, file_.path(), [&](std::span<char> to) { return file_.read_at(offset, to); });
        };
        while (text.size() < wanted && more(wanted - text.size()) > 0) {}

        const std::size_t first = begin == 0 ? 0 : std::min(text.find('\n'), text.size()) + 1;
        if (first >= text.size()) return;
        for (std::size_t seen = text.size() - 1, size = 256;; size = std::min(2 * size, max_stripe)) {
            if (const std::size_t end = text.find('\n', seen); end != std::string::npos) {
                text.resize(end + 1);
                break;
            }
            seen = text.size();
            if (more(size) == 0) break;
        }
        text.erase(0, first);
        into.assign(std::move(text), begin == 0);
    }

private:
    static constexpr std::uint64_t max_stripe = std::uint64_t{128} << 10U;

    system::file file_;
    std::uint64_t size_;
    std::uint64_t stripe_;
    std::uint64_t next_;
    std::uint64_t step_;
};

} // namespace sleet::detail
