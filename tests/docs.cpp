#include "support/support.hpp"

#include <filesystem>
#include <fstream>

namespace {

namespace fs = std::filesystem;

/// Without white space, so that indentation and line breaks do not matter.
std::string squeezed(const fs::path& file) {
    std::ifstream in{file};
    return {std::istream_iterator<char>{in}, std::istream_iterator<char>{}};
}

} // namespace

TEST_CASE("each C++ sample in the docs stands in an example") {
    const fs::path root = SLEET_ROOT;
    std::string code;
    for (const auto& example : fs::recursive_directory_iterator{root / "examples"}) {
        if (example.is_regular_file()) code += squeezed(example);
    }
    std::vector<fs::path> pages{fs::directory_iterator{root / "docs"}, {}};
    pages.push_back(root / "README.md");
    for (const fs::path& page : pages) {
        const std::string text = squeezed(page);
        for (std::size_t at = 0; (at = text.find("```cpp", at)) != std::string::npos;) {
            at += 6;
            const std::string sample = text.substr(at, text.find("```", at) - at);
            const bool found = code.find(sample) != std::string::npos;
            CAPTURE(page, sample);
            CHECK(found);
        }
    }
}
