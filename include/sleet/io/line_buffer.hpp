#pragma once

#include <sleet/support/join.hpp>
#include <sleet/support/list.hpp>

#include <cstddef>
#include <stdexcept>
#include <string_view>

namespace sleet::detail {

/// Bytes of a file, handed out line by line. A line ends at LF or CRLF, or where the bytes do.
class line_buffer {
public:
    list<char> bytes;

    [[nodiscard]] std::string_view view() const { return {bytes.begin(), bytes.size()}; }

    /// Adds `size` bytes to be filled, of which `unfill` takes back the rest.
    [[gnu::noinline]] char* extend(std::size_t size, std::string_view path) {
        const std::size_t old = bytes.size();
        if (old > max_line) raise<std::length_error>({path, ": a line is longer than 1 GiB"});
        bytes.resize(old + size);
        return bytes.begin() + old;
    }

    void unfill(std::size_t size) { bytes.resize(bytes.size() - size); }

    /// Moves the first `size` bytes into `head`, and keeps the rest.
    void split_off(std::size_t size, list<char>& head) {
        head.swap(bytes);
        bytes.clear();
        for (std::size_t i = size; i < head.size(); ++i) bytes.push_back(head[i]);
        head.resize(size);
    }

    /// Starts at `first`, or after the byte order mark if that is the start of the file.
    void rewind(std::size_t first, bool starts_file) {
        constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
        next_ = starts_file && view().starts_with(byte_order_mark) ? byte_order_mark.size() : first;
    }

    [[nodiscard]] bool empty() const { return next_ >= bytes.size(); }

    std::string_view pop() {
        const std::string_view line{bytes.begin() + next_, bytes.size() - next_};
        const std::size_t end = line.find('\n');
        next_ += end == std::string_view::npos ? line.size() : end + 1;
        if (end == std::string_view::npos) return line;
        return line.substr(0, end > 0 && line[end - 1] == '\r' ? end - 1 : end);
    }

private:
    /// Such a file is hardly text, and memory should not depend on it.
    static constexpr std::size_t max_line = std::size_t{1} << 30U;

    std::size_t next_ = 0;
};

} // namespace sleet::detail
