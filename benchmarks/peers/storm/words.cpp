// The word count on sleet. words.py and Words.java do the same work.

#include <sleet/main.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string>
#include <unordered_map>

struct Sentences {
    using output = std::string;
    using message_id = std::int64_t;

    sleet::task<> run(auto& ctx) {
        for (std::int64_t id = 0; co_await ctx.ready(); ++id)
            ctx.emit_tracked(id, "the cow w" + std::to_string(id % 1009) + " jumped over the moon x" +
                                     std::to_string(id % 13));
    }
    void ack(std::int64_t /*id*/, auto& /*ctx*/) {}
};

struct Split {
    using output = std::string;

    void execute(const std::string& sentence, auto& ctx) {
        for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
            end = sentence.find(' ', start);
            ctx.emit(sentence.substr(start, end - start));
        }
    }
};

struct Count {
    std::ofstream marks;
    std::unordered_map<std::string, std::int64_t> counts;
    std::int64_t words = 0;
    std::int64_t checksum = 0;

    void open(auto& ctx) { marks.open(ctx.settings().get("marks", std::string{})); }

    void execute(const std::string& word, auto& /*ctx*/) {
        checksum = (checksum * 31 + ++counts[word]) % 1'000'000'007;
        if (++words % 10'000 != 0) return;
        const auto now = std::chrono::steady_clock::now().time_since_epoch();
        marks << words << ' ' << checksum << ' ' << now / std::chrono::nanoseconds{1} << '\n' << std::flush;
    }
};

using Words = sleet::topology<sleet::spout<"sentences", Sentences>,
                              sleet::bolt<"split", Split, sleet::from<"sentences", sleet::shuffle>>,
                              sleet::bolt<"count", Count, sleet::from<"split", sleet::fields<>>>>;

int main(int argc, char** argv) { return sleet::main<Words>(argc, argv); }
