// word_count FILE...   Counts the words of files, or of standard input, most frequent first.
//
//     lines (2) --chained--> split --fields--> count (2)

#include <sleet/sleet.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

struct Word {
    std::string text;
};

struct Split {
    using output = Word;

    static constexpr auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };

    void execute(const std::string& line, auto& ctx) {
        for (auto end = line.begin();;) {
            const auto begin = std::find_if_not(end, line.end(), is_space);
            end = std::find_if(begin, line.end(), is_space);
            if (begin == end) return;
            ctx.emit(Word{{begin, end}});
        }
    }
};

struct Count { // One instance for each task, so members need no lock.
    sleet::flat_table<std::string, std::uint64_t> counts;

    void execute(const Word& word, auto&) { ++counts[word.text]; }
};

using WordCount =
    sleet::topology<sleet::spout<"lines", sleet::lines, sleet::executors<2>>,
                    sleet::bolt<"split", Split, sleet::from<"lines", sleet::chained>>,
                    sleet::bolt<"count", Count, sleet::executors<2>, sleet::from<"split", sleet::fields<&Word::text>>>>;

int main(int argc, char** argv) try {
    const auto job = sleet::run<WordCount>(sleet::with<"lines">(std::vector<std::string>(argv + 1, argv + argc)));

    std::vector<const sleet::entry<std::string, std::uint64_t>*> table;
    for (const Count& task : job.instances<"count">()) {
        for (const auto& entry : task.counts) table.push_back(&entry);
    }
    std::ranges::sort(table, [](const auto* a, const auto* b) {
        return a->value != b->value ? a->value > b->value : a->key < b->key;
    });

    for (const auto* entry : table) {
        const std::string row = entry->key + '\t' + std::to_string(entry->value) + '\n';
        (void)std::fwrite(row.data(), 1, row.size(), stdout);
    }
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return 0;
    std::perror("word_count: standard output");
    return 1;
} catch (const std::exception& error) {
    (void)std::fprintf(stderr, "word_count: %s\n", error.what());
    return 1;
}
