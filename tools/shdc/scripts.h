#pragma once

#include <filesystem>

#include "media/failure.h"
#include "shdc/request.h"

namespace shd::command {

using media::take;

/// A shader's text, found and ready to compile.
struct Script {
    std::string name;  ///< what `-p NAME.PARAMETER` calls it
    std::string text;
    CompileOptions options;

    /// Prints the diagnostics, and the host if that was a guess. Throws the error, if any.
    Shader compile_and_report() const;

    /// The path of a picture that the text names, if there is one.
    std::optional<std::string> find_picture(const std::string& file) const;
};

std::vector<Script> find_scripts(const Request& request);

std::string read_source(const std::filesystem::path& path);

/// Looks beside the includer, and then in the folders.
std::optional<std::filesystem::path> find_include(std::string name, const std::filesystem::path& includer,
                                                  const std::vector<std::string>& folders);

}  // namespace shd::command
