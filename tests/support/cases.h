#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace shd::test {

/// A file of cases has a line `=== title` before each.
struct Case {
    std::string title;
    std::string text;
};

std::vector<std::filesystem::path> files_in(const std::string& folder, const std::string& extension);
std::vector<Case> read_cases(const std::filesystem::path& file);

/// Compares what `produce` makes of each case with the same case of the file's `.expected` twin.
void check_goldens(const std::string& folder, const std::string& extension,
                   const std::function<std::string(const std::string&)>& produce);

}  // namespace shd::test
