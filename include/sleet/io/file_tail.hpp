#pragma once

#include <sleet/io/line_buffer.hpp>
#include <sleet/system/file.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace sleet::detail {

/// Reads a regular file from its start, in whole lines, and can follow it as it grows, is truncated or is replaced.
class file_tail {
public:
    static constexpr std::uint64_t endless = static_cast<std::uint64_t>(-1);

    /// Reads `size` bytes, or follows the path if that is `endless`.
    file_tail(const char* path, std::uint64_t size) : size_(size) { file_.open(path); }

    /// False if there is nothing more just now. It resets `line_count` when the lines start again.
    bool read(line_buffer& into, std::uint64_t& line_count) {
        if (offset_ == rest_.bytes.size()) line_count = 0;
        // A writer goes on in the old file until it has opened the new one. So this is asked before the last read.
        const bool replaced = size_ == endless && file_.is_replaced();
        const std::size_t old = rest_.bytes.size();
        const std::size_t wanted = std::min<std::uint64_t>(read_size, size_ - offset_);
        const std::size_t got = file_.read_at(offset_, rest_.extend(wanted, file_.path()), wanted);
        const bool truncated = size_ == endless && !still_ends_as_read();
        rest_.unfill(truncated ? wanted : wanted - got);
        if (got > 0 && !truncated) {
            const std::string_view fresh = rest_.view().substr(old);
            offset_ += got;
            ending_ += fresh.substr(got - std::min(got, ending_size));
            ending_.erase(0, ending_.size() - std::min(ending_.size(), ending_size));
            const std::size_t last = fresh.rfind('\n');
            if (last != std::string_view::npos) hand_over(into, old + last + 1);
            return true;
        }
        if (size_ == endless && !truncated && !replaced) return false;
        hand_over(into, old);
        if (size_ != endless) return old > 0;
        if (!truncated) file_.open(file_.path());
        offset_ = 0;
        ending_.clear();
        return true;
    }

private:
    static constexpr std::size_t read_size = std::size_t{128} << 10U;
    static constexpr std::size_t ending_size = 256;

    /// The size would not show a file that was truncated and has grown again.
    [[nodiscard]] bool still_ends_as_read() const {
        std::string there(ending_.size(), '\0');
        return file_.read_at(offset_ - there.size(), there.data(), there.size()) == there.size() && there == ending_;
    }

    void hand_over(line_buffer& into, std::size_t size) {
        const bool starts_file = offset_ == rest_.bytes.size();
        rest_.split_off(size, into.bytes);
        into.rewind(0, starts_file);
    }

    system::file file_;
    std::uint64_t size_;
    std::uint64_t offset_ = 0;
    line_buffer rest_;   ///< What was read and is not yet a whole line.
    std::string ending_; ///< The last bytes that were read.
};

} // namespace sleet::detail
