#pragma once

#include <sleet/io/line_buffer.hpp>
#include <sleet/system/file.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace sleet::detail {

/// One task's share of a regular file. The file is cut into stripes that are dealt round the tasks, and a line
/// belongs to the stripe in which it starts. So the tasks need not talk, and every run splits a file the same way.
class file_stripes {
public:
    void open(const char* path, std::uint64_t size, std::size_t task, std::size_t tasks) {
        size_ = size;
        stripe_ = std::min(max_stripe, (size + tasks - 1) / tasks);
        next_ = task * stripe_;
        step_ = tasks * stripe_;
        if (next_ < size_) file_.open(path);
    }

    /// Reads the lines of the next stripe, which may have none. False if there is no next stripe.
    [[gnu::noinline]] bool read(line_buffer& into) {
        if (next_ >= size_) return false;
        const std::uint64_t begin = std::exchange(next_, next_ + step_);
        // From the byte before the stripe, which tells whether a line starts at its first.
        const std::uint64_t from = begin == 0 ? 0 : begin - 1;
        const std::size_t wanted = std::min(begin + stripe_, size_) - from;
        into.bytes.clear();
        while (into.bytes.size() < wanted && more(into, from, wanted - into.bytes.size())) {}

        const std::size_t first = begin == 0 ? 0 : std::min(into.view().find('\n'), wanted) + 1;
        for (std::size_t seen = into.bytes.size() - 1, size = 256; first < into.bytes.size();) {
            if (const std::size_t end = into.view().find('\n', seen); end != std::string_view::npos) {
                into.bytes.resize(end + 1);
                break;
            }
            seen = into.bytes.size();
            if (!more(into, from, size)) break;
            size = std::min(2 * size, max_stripe);
        }
        into.rewind(first, begin == 0);
        return true;
    }

private:
    static constexpr std::uint64_t max_stripe = std::uint64_t{128} << 10U;

    /// Appends up to `size` bytes to those that were read from offset `from`. False at the end of the file.
    [[gnu::noinline]] bool more(line_buffer& into, std::uint64_t from, std::size_t size) const {
        const std::uint64_t offset = from + into.bytes.size();
        const std::size_t got = file_.read_at(offset, into.extend(size, file_.path()), size);
        into.unfill(size - got);
        return got > 0;
    }

    system::file file_;
    std::uint64_t size_ = 0;
    std::uint64_t stripe_ = 0;
    std::uint64_t next_ = 0;
    std::uint64_t step_ = 0;
};

} // namespace sleet::detail
