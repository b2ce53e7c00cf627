// What Linux says about this process.
#pragma once

#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <string_view>

#include <unistd.h>

namespace support {

/// The names of the threads that start with `prefix`. Poll it after a join: Linux may still list that thread, and skip
/// another as it goes.
inline std::multiset<std::string> threads_named(std::string_view prefix) {
    std::multiset<std::string> names;
    for (const auto& thread : std::filesystem::directory_iterator{"/proc/self/task"}) {
        std::string name;
        if (std::getline(std::ifstream{thread.path() / "comm"}, name) && name.starts_with(prefix)) names.insert(name);
    }
    return names;
}

/// How often those threads have left a core.
inline long context_switches(std::string_view prefix) {
    long sum = 0;
    for (const auto& thread : std::filesystem::directory_iterator{"/proc/self/task"}) {
        std::ifstream status{thread.path() / "status"};
        std::string word;
        if (!(status >> word >> word) || !word.starts_with(prefix)) continue;
        for (long count = 0; status >> word;) {
            if (word.ends_with("ctxt_switches:") && status >> count) sum += count;
        }
    }
    return sum;
}

/// A folder that is removed with its contents.
class Scratch {
public:
    Scratch() { std::filesystem::create_directory(path_); }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { std::filesystem::remove_all(path_); }

    [[nodiscard]] std::string path(const std::string& name = "") const { return path_ / name; }

    [[nodiscard]] std::string write(const std::string& name, const std::string& bytes) const {
        std::ofstream{path_ / name, std::ios::binary} << bytes;
        return path(name);
    }

private:
    std::filesystem::path path_ = std::filesystem::temp_directory_path() / ("sleet-test-" + std::to_string(getpid()));
};

} // namespace support
