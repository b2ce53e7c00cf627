// Writing files, and running the scripts beside the benchmarks.
#pragma once

#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <unistd.h>

namespace bench {

/// Calls `write(stream)`.
void write_file(const std::string& path, auto write) {
    std::ofstream file{path, std::ios::binary};
    write(file);
    if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

/// A path in the source tree's `build` folder.
inline std::string build_path(const std::string& name) {
    std::filesystem::create_directories(SLEET_ROOT "/build");
    return SLEET_ROOT "/build/" + name;
}

/// A file that lasts as long as this object.
struct scratch_file {
    std::string path;

    scratch_file(const std::string& name, auto write) : path(build_path(name + '.' + std::to_string(getpid()))) {
        write_file(path, write);
    }
    scratch_file(const scratch_file&) = delete;
    scratch_file& operator=(const scratch_file&) = delete;
    ~scratch_file() { (void)std::remove(path.c_str()); }
};

/// What a script under `benchmarks` printed, or nothing if it failed.
inline std::optional<std::string> output_of(const std::string& script, std::initializer_list<std::string> arguments) {
    const auto quoted = [](std::string_view word) {
        std::string text = " '";
        for (const char letter : word) text += letter == '\'' ? R"('\'')" : std::string{letter};
        return text + '\'';
    };
    std::string command = quoted(SLEET_ROOT "/benchmarks/" + script);
    for (const std::string& argument : arguments) command += quoted(argument);
    std::FILE* const pipe = popen(command.c_str(), "r");
    if (pipe == nullptr) return std::nullopt;
    std::string output;
    for (std::array<char, 256> part{}; std::fgets(part.data(), part.size(), pipe) != nullptr;) output += part.data();
    return pclose(pipe) == 0 ? std::optional{output} : std::nullopt;
}

} // namespace bench
