// Which threads write each cache line, in code that was compiled with -fsanitize=thread and is linked without it.
#pragma once

#include <cstddef>

namespace writers {

void watch(bool on);

struct traffic {
    std::size_t lines = 0;
    std::size_t writes = 0;
};

/// Of the lines that at least this many threads wrote while it watched.
traffic written_by(int threads);

} // namespace writers
