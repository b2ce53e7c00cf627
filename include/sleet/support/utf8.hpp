#pragma once

#include <string>

namespace sleet::detail {

inline void append_utf8(std::string& into, unsigned code) {
    const int more = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
    into += static_cast<char>(more == 0 ? code : (0xFF80U >> more) | code >> (6 * more));
    for (int i = more - 1; i >= 0; --i) into += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
}

} // namespace sleet::detail
