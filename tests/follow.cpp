#include "support/events.hpp"
#include "support/process.hpp"

using namespace support;
using sleet::line;

namespace {

void append(const std::string& path, const std::string& bytes) {
    std::ofstream{path, std::ios::app | std::ios::binary} << bytes;
}

} // namespace

TEST_CASE("a followed file is read through growth, truncation and rotation, beside another") {
    const Scratch folder;
    const std::string path = folder.write("log", "\xEF\xBB\xBFone\r\ntw");
    const std::string other = folder.write("other", "");
    sleet::testing::spout_harness<sleet::numbered_lines> spout{sleet::follow{}, path, other};
    const auto fresh = [&] {
        spout.advance(100ms);
        spout.pull(100);
        return std::exchange(spout.emitted(), {});
    };
    using Lines = std::vector<line>;
    CHECK(fresh() == Lines{{"one", 0, 1}});
    append(path, "o\r");
    append(other, "elsewhere\n");
    CHECK(fresh() == Lines{{"elsewhere", 1, 1}});
    append(path, "\n");
    CHECK(fresh() == Lines{{"two", 0, 2}});

    (void)folder.write("log", "longer than what was truncated\n");
    CHECK(fresh() == Lines{{"longer than what was truncated", 0, 1}});

    std::filesystem::rename(path, path + ".1");
    CHECK(fresh().empty());
    (void)folder.write("log", "");
    CHECK(fresh().empty());
    append(path + ".1", "after the rename\nunfinished");
    append(path, "new\n");
    CHECK(fresh() == Lines{{"after the rename", 0, 2}, {"unfinished", 0, 3}, {"new", 0, 1}});
    spout.stop();
    CHECK(spout.has_ended());
}

TEST_CASE("lines follows a file on a real thread until stop") {
    const Scratch folder;
    const std::string path = folder.write("log", "first\n");
    const sleet::port<std::string> out;
    const auto job = sleet::start<Hop<sleet::lines, sleet::to_port<std::string>>>(
        sleet::config{}.tasks("source", 2), with<"source">(sleet::follow{}, path), with<"sink">(out));
    CHECK(out.pop() == "first");
    append(path, "second\n");
    CHECK(out.pop() == "second");
    job.stop();
    CHECK(out.pop() == std::nullopt);
}

TEST_CASE("numbered lines know their file and their number") {
    const Scratch folder;
    std::mt19937 random{GENERATE(range(0U, 4U))};
    std::vector<std::string> paths;
    std::vector<std::tuple<std::size_t, std::uint64_t, std::string>> expected;
    for (std::size_t file = 0; file < 5; ++file) {
        std::string bytes;
        for (std::uint64_t number = 1, count = file * 30; number <= count; ++number) {
            const std::string text(static_cast<std::size_t>(draw(random, 0, 20) == 0
                                                                ? draw(random, 1, 300'000)
                                                                : draw(random, number == count ? 1 : 0, 50)),
                                   'a');
            expected.emplace_back(file, number, text);
            bytes += text;
            if (number < count || file % 2 == 1) bytes += file == 3 ? "\r\n" : "\n";
        }
        paths.push_back(folder.write(std::to_string(file), bytes));
    }
    const auto job = sleet::run<Hop<sleet::numbered_lines, Collect<line>>>(sleet::config{}.executors("source", 2),
                                                                           with<"source">(paths));
    decltype(expected) seen;
    for (const line& each : job.instances<"sink">()[0].seen) seen.emplace_back(each.file, each.number, each.text);
    std::ranges::sort(seen);
    CHECK((seen == expected));
}
