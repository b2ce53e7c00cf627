// cluster FOLDER FILE...   Counts words into a file for each task: in this process, or unchanged on Apache Storm.

#include <sleet/main.hpp>
#include <sleet/operators/functions.hpp>
#include <sleet/operators/reduce.hpp>

#include <fstream>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

/// It is no plain struct, so Storm needs to be told how to carry it.
class Word {
public:
    explicit Word(std::string text) : text_(std::move(text)) {}
    [[nodiscard]] const std::string& text() const { return text_; }

private:
    std::string text_;
};

template <>
struct sleet::storm_form<Word> {
    static std::string to(const Word& word) { return word.text(); }
    static Word from(std::string text) { return Word{std::move(text)}; }
};

std::vector<Word> words_of(const std::string& line) {
    std::istringstream in{line};
    std::vector<Word> words;
    for (std::string text; in >> text;) words.emplace_back(std::move(text));
    return words;
}

using Count = sleet::count_by<&Word::text>;

struct Write {
    std::string folder;
    std::ofstream out{};

    void open(auto& ctx) {
        out.exceptions(std::ios::failbit | std::ios::badbit);
        out.open(folder + "/counts-" + std::to_string(ctx.task_index()));
    }
    void execute(const Count::result& total, auto&) { out << total.key << '\t' << total.value << '\n'; }
    void close(auto&) { out.close(); }
};

using WordCount = sleet::topology<
    sleet::spout<"lines", sleet::lines>,
    sleet::bolt<"split", sleet::flat_map<words_of>, sleet::executors<2>, sleet::from<"lines", sleet::shuffle>>,
    sleet::bolt<"count", Count, sleet::executors<2>, sleet::from<"split", sleet::fields<&Word::text>>>,
    sleet::bolt<"write", Write, sleet::from<"count", sleet::chained, "final">>>;

int main(int argc, char** argv) {
    return sleet::main<WordCount>(argc, argv, sleet::usage{"FOLDER FILE..."}, [](const std::vector<std::string>& own) {
        if (own.size() < 2) throw sleet::usage_error("a folder and a file are needed");
        return std::tuple{sleet::with<"write">(own[0]), sleet::with<"lines">(std::vector(own.begin() + 1, own.end()))};
    });
}
