// Races as an SVG bar chart. It has no background, and its colours show on light and dark pages alike.
#pragma once

#include "race.hpp"
#include "table.hpp"

#include <algorithm>
#include <cstddef>
#include <sstream>
#include <string>

namespace bench {

/// A panel for each race, on a scale of its own, in two columns. Names must need no escaping in XML.
class chart {
public:
    chart() {
        text(0, line, "title", "Million tuples a second, each race on its own scale");
        bar(column_width, line, "ours", 11, "sleet");
        bar(column_width + 70, line, "slower", 11, "slower than sleet");
        bar(column_width + 210, line, "faster", 11, "faster than sleet");
    }

    void add(const workload& work, const heat& result) {
        if (column_ == 0) top_ = bottom_;
        const int left = column_ * column_width;
        int y = top_ + 2 * line;
        text(left, y, "title", work.name);
        double best = 0;
        for (std::size_t i = 0; i < work.contestants.size(); ++i) best = std::max(best, result.speed(i));
        for (std::size_t i = 0; i < work.contestants.size(); ++i) {
            const char* kind = i < work.ours ? "ours" : "slower";
            std::string label = figure(result.speed(i));
            for (std::size_t ours = 0; ours < work.ours && i >= work.ours; ++ours) {
                if (result.ratio(ours, i) < 1) kind = "faster";
                label += (ours == 0 ? " · sleet " : ", ") + figure(result.ratio(ours, i)) + "×";
            }
            const int length = std::max(1, static_cast<int>(longest_bar * result.speed(i) / best));
            y += line;
            text(left, y, "name", work.contestants[i].name);
            bar(left + name_width, y, kind, length, label);
        }
        bottom_ = std::max(bottom_, y);
        column_ = 1 - column_;
    }

    void write(std::ostream& out) const {
        out << R"(<svg xmlns="http://www.w3.org/2000/svg" width=")" << 2 * column_width << R"(" height=")"
            << bottom_ + line << R"(" font-family="system-ui, sans-serif" font-size="12" fill="#747d87">)"
            << "\n<title>sleet's speed beside its peers'</title>\n<style>.title{font-weight:600;font-size:13px} "
               ".ours{fill:#2f7be5} rect.slower{fill:#8c959f} .faster{fill:#d2601a}</style>\n"
            << body_.str() << "</svg>\n";
    }

private:
    static constexpr int line = 17;
    static constexpr int column_width = 440;
    static constexpr int name_width = 110;
    static constexpr int longest_bar = 150;

    static std::string figure(double value) { return cell{value, (value < 100 ? 1 : 0) + (value < 10 ? 1 : 0)}.text; }

    void text(int x, int y, const char* kind, const std::string& words) {
        body_ << R"(<text class=")" << kind << R"(" x=")" << x << R"(" y=")" << y << R"(">)" << words << "</text>\n";
    }

    void bar(int x, int y, const char* kind, int length, const std::string& label) {
        body_ << R"(<rect class=")" << kind << R"(" x=")" << x << R"(" y=")" << y - 10 << R"(" width=")" << length
              << R"(" height="11"/>)";
        text(x + length + 5, y, kind, label);
    }

    std::ostringstream body_;
    int column_ = 0;
    int top_ = 0; ///< Of this row of panels.
    int bottom_ = line;
};

} // namespace bench
