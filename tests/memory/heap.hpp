// Counts what this program takes from operator new.
#pragma once

#include <cstddef>

namespace heap {

std::size_t allocations();

/// The most bytes in use at once since the last call.
std::size_t take_peak();

} // namespace heap
