#pragma once

#include <cstdint>

namespace bench {

/// It is set before any input is made.
inline std::uint64_t seed = 0;

/// Each kind of input has its own number.
inline std::uint64_t seed_for(std::uint64_t input) { return (seed << 32U | seed >> 32U) + input; }

} // namespace bench
