#pragma once

#include "media/failure.h"
#include "shdc/request.h"
#include "shdc/shader_files.h"

namespace shd::command {

using media::take;

/// A shader's text, found and ready to compile.
struct Script {
    std::string name;  ///< what `-p NAME.PARAMETER` calls it
    std::string text;
    CompileOptions options;
    ShaderFiles files{};

    /// Prints the diagnostics, and the host if that was a guess. Throws the error, if any.
    Shader compile_and_report() const;

    /// Whether a `-t` names it.
    bool is_given(const Texture& texture, const Request& request) const;
};

/// A text that may name files as if it lay at `path`.
Script script_at(const std::string& path, std::string text, const Request& request);

std::vector<Script> find_scripts(const Request& request);

}  // namespace shd::command
