#pragma once

#include <string>
#include <vector>

/// Many files in one run, each on its own.
namespace shd::command {

struct FileJob {
    std::string input;
    std::string output;
};

/// Whether it is a folder, or if either is a pattern with `*`.
bool is_batch(const std::string& input, const std::string& output);

/// Throws if an output would be written twice, or would replace another input or one of `also_read`.
std::vector<FileJob> plan_batch(const std::string& input, const std::string& output,
                                const std::vector<std::string>& also_read);

}  // namespace shd::command
