// Peers in other languages. Each has a script `peers/NAME/run`, which takes `build`, or else a workload, an input file
// and a count, and then prints a checksum and its own time in seconds.
#pragma once

#include "../harness/files.hpp"
#include "../harness/race.hpp"
#include "../workloads.hpp"

#include <bit>
#include <cstdio>
#include <sstream>
#include <string>

namespace bench::external {

inline std::string script(const std::string& peer) { return "peers/" + peer + "/run"; }

inline bool builds(const std::string& peer) {
    if (output_of(script(peer), {"build"})) return true;
    (void)std::fprintf(stderr, "benchmarks: %s did not build, so it is left out\n", peer.c_str());
    return false;
}

inline answer run(const std::string& peer, const char* job, const scratch_file& input, std::size_t count) {
    std::istringstream line{output_of(script(peer), {job, input.path, std::to_string(count)}).value_or("")};
    std::uint64_t checksum = 0;
    double seconds = 0;
    if (!(line >> checksum >> seconds)) throw std::runtime_error(peer + " failed on " + job);
    return {checksum, seconds};
}

inline answer word_count(const std::string& peer, std::size_t count) {
    static const scratch_file input{"sentences", [](std::ostream& out) {
                                        for (const std::string& sentence : sentences()) out << sentence << '\n';
                                    }};
    return run(peer, "word-count", input, count);
}

inline answer keyed(const std::string& peer, std::size_t count) {
    static_assert(std::endian::native == std::endian::little);
    static const scratch_file input{"pairs", [](std::ostream& out) {
                                        for (const Pair& pair : keyed_pairs())
                                            out.write(reinterpret_cast<const char*>(&pair), sizeof pair);
                                    }};
    return run(peer, "keyed", input, count);
}

} // namespace bench::external
