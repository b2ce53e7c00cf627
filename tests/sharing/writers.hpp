// Which threads write each cache line, in code that was compiled with -fsanitize=thread and is linked without it.
#pragma once

#include <cstddef>

namespace writers {

void watch(bool on);

/// How many lines at least this many threads wrote while it watched.
std::size_t lines_written_by(int threads);

} // namespace writers
