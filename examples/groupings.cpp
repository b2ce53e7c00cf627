// Counts the same words behind two groupings: shuffle scatters each word's count over the tasks, and fields does not.

#include <sleet/sleet.hpp>

#include <array>
#include <cstdio>
#include <exception>
#include <map>
#include <string>

constexpr std::array words{"my", "dog", "has", "fleas"};

struct Words {
    using output = std::string;

    sleet::task<> run(auto& ctx) {
        for (int round = 0; round < 300 && co_await ctx.ready(); ++round) {
            for (const char* word : words) ctx.emit(word);
        }
    }
};

struct Count {
    std::map<std::string, int> counts;
    void execute(const std::string& word, auto&) { ++counts[word]; }
};

using SideBySide =
    sleet::topology<sleet::spout<"words", Words>,
                    sleet::bolt<"shuffled", Count, sleet::executors<3>, sleet::from<"words", sleet::shuffle>>,
                    sleet::bolt<"keyed", Count, sleet::executors<3>, sleet::from<"words", sleet::fields<>>>>;

int main() try {
    auto job = sleet::run<SideBySide>();
    std::puts("       shuffle, by task | fields, by task");
    for (const char* word : words) {
        std::printf("%-8s", word);
        for (Count& task : job.instances<"shuffled">()) std::printf("%5d", task.counts[word]);
        std::printf(" |");
        for (Count& task : job.instances<"keyed">()) std::printf("%5d", task.counts[word]);
        std::puts("");
    }
} catch (const std::exception& error) {
    (void)std::fprintf(stderr, "groupings: %s\n", error.what());
    return 1;
}
