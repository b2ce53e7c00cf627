#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace sleet::detail {

/// Whole lines, handed out one by one. A line ends at LF or CRLF, or where the text does.
class line_buffer {
public:
    /// Longer lines are refused: such a file is hardly text, and memory should not depend on it.
    static constexpr std::size_t max_line = std::size_t{1} << 30U;

    /// `text` must begin at the start of a line, and end at the end of one.
    void assign(std::string text, bool starts_file) {
        constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
        text_ = std::move(text);
        next_ = starts_file && text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    }

    [[nodiscard]] bool empty() const { return next_ == text_.size(); }

    std::string_view pop() {
        std::string_view line = std::string_view{text_}.substr(next_);
        const std::size_t end = line.find('\n');
        next_ += end == std::string_view::npos ? line.size() : end + 1;
        if (end == std::string_view::npos) return line;
        return line.substr(0, end > 0 && line[end - 1] == '\r' ? end - 1 : end);
    }

private:
    std::string text_;
    std::size_t next_ = 0;
};

/// Appends up to `size` bytes from `read(span)`, and returns how many.
template <class Read>
std::size_t read_more(std::string& text, std::size_t size, const std::string& path, Read read) {
    const std::size_t old = text.size();
    if (old > line_buffer::max_line) throw std::length_error(path + ": a line is longer than 1 GiB");
    text.resize(old + size);
    text.resize(old + read(std::span{text}.subspan(old)));
    return text.size() - old;
}

} // namespace sleet::detail
