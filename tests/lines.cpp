#include "support/process.hpp"
#include "support/support.hpp"

#include <sys/stat.h>

using namespace support;
using namespace std::string_literals;

namespace {

using Lines = std::vector<std::string>;
using Read = Hop<sleet::lines, Collect<std::string>>;

Lines read(const Lines& paths, int task_count = 1) {
    const auto job =
        sleet::run<Read>(sleet::config{}.executors("source", 2).tasks("source", task_count), with<"source">(paths));
    return job.instances<"sink">()[0].seen;
}

Lines sorted(Lines lines) {
    std::ranges::sort(lines);
    return lines;
}

std::string make_pipe(const Scratch& folder) {
    std::string path = folder.path("pipe");
    REQUIRE(mkfifo(path.c_str(), 0600) == 0);
    return path;
}

/// Reads `bytes` from a named pipe, written in pieces of `piece`.
Lines read_piped(const Scratch& folder, const std::string& bytes, std::size_t piece, int task_count = 1) {
    const std::string path = make_pipe(folder);
    const std::jthread writer{[&] {
        std::ofstream out{path, std::ios::binary};
        for (std::size_t at = 0; at < bytes.size(); at += piece) out << bytes.substr(at, piece) << std::flush;
    }};
    Lines lines = read({path}, task_count);
    std::filesystem::remove(path);
    return lines;
}

} // namespace

TEST_CASE("lines takes files as people save them") {
    const auto [bytes, expected] = GENERATE(table<std::string, Lines>({
        {"a\nb\n", {"a", "b"}},
        {"a\r\nb\r\n", {"a", "b"}},
        {"a\nb", {"a", "b"}},
        {"\xEF\xBB\xBFz\r\n\xEF\xBB\xBF\n", {"z", "\xEF\xBB\xBF"}},
        {"\n\r\n\n", {"", "", ""}},
        {"a\rb\r\r\n\0\xFF\x1A"s, {"a\rb\r", "\0\xFF\x1A"s}},
        {"", {}},
        {"\xEF\xBB\xBF", {}},
    }));
    CAPTURE(bytes);
    const Scratch folder;
    const std::string file = folder.write("file", bytes);
    CHECK(read({file}) == expected);
    for (const int task_count : {2, 3, 20}) CHECK(sorted(read({file}, task_count)) == sorted(expected));
    CHECK(read_piped(folder, bytes, 1) == expected);
}

TEST_CASE("the tasks of lines emit each line once, whatever its length") {
    const unsigned seed = GENERATE(range(0U, 12U));
    CAPTURE(seed);
    std::mt19937 random{seed};
    Lines expected;
    std::string bytes;
    const int longest = 1 << draw(random, 3, 19);
    while (bytes.size() < 400'000 && expected.size() < 20'000) {
        expected.push_back(std::to_string(expected.size()) +
                           std::string(static_cast<std::size_t>(draw(random, 0, longest)), '.'));
        bytes += expected.back() + (draw(random, 0, 1) == 0 ? "\n" : "\r\n");
    }
    const Scratch folder;
    const std::string file = folder.write("file", bytes);
    const int task_count = draw(random, 2, 9);
    const bool in_order = read({file}) == expected;
    const bool shared = sorted(read({file}, task_count)) == sorted(expected);
    const bool piped = sorted(read_piped(folder, bytes, 5000, task_count)) == sorted(expected);
    CHECK(in_order);
    CHECK(shared);
    CHECK(piped);
}

TEST_CASE("every task of lines gets a share of a file") {
    const Scratch folder;
    const std::filesystem::path file = folder.write("file", std::string(1000, '\n'));
    const auto job =
        sleet::run<Hop<sleet::lines, Tally, sleet::chained>>(sleet::config{}.tasks("source", 4), with<"source">(file));
    for (const Tally& task : job.instances<"sink">()) CHECK(task.count == 250);
}

TEST_CASE("lines reads several files in order, and those that claim to be empty") {
    const Scratch folder;
    CHECK(read({folder.write("one", "a"), "/dev/null", "/proc/sys/kernel/ostype",
                folder.write("two", "\xEF\xBB\xBFz")}) == Lines{"a", "Linux", "z"});
}

TEST_CASE("lines names a file that it cannot read, and the cause") {
    const Scratch folder;
    const std::string good = folder.write("good", "a\n");
    CHECK(message_of<sleet::task_error>([&] { read({good, folder.path("gone")}); }) ==
          "source task 0: " + folder.path("gone") + ": No such file or directory");
    CHECK(message_of<sleet::task_error>([&] { read({folder.path()}); }) ==
          "source task 0: " + folder.path() + ": Is a directory");
}

TEST_CASE("lines delivers what a pipe has so far, and can be stopped while it waits") {
    const Scratch folder;
    const std::string path = make_pipe(folder);
    std::atomic<long> progress = 0;
    const auto job = sleet::start<Hop<sleet::lines, Tally>>(sleet::config{}.tasks("source", 3), with<"source">(path),
                                                            with<"sink">(&progress));
    std::ofstream writer;
    if (GENERATE(true, false)) {
        writer.open(path);
        writer << "a\nb\nhalf a li" << std::flush;
        CHECK(eventually([&] { return progress == 2; }));
    }
    job.stop();
    job.wait();
    CHECK(progress == (writer.is_open() ? 2 : 0));
    CHECK(eventually([] { return threads_named("sleet-pipe").empty(); }));
}
