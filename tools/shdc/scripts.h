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
    Request::Assignments settings{};  ///< parameters and textures, from `NAME:A=1:B=2`

    /// Prints the diagnostics, and the host if that was a guess. Throws the error, if any.
    Shader compile_and_report() const;
};

/// A text that may name files as if it lay at `path`.
Script script_at(const std::string& path, std::string text, const Request& request);

/// Splits `NAME:A=1:B=2`, unless a file has that whole name.
std::pair<std::string, Request::Assignments> split_settings(const std::string& argument);

/// One for each link.
std::vector<Script> find_scripts(const Request& request);
std::vector<Shader> compile_and_report(std::span<const Script> scripts);
std::string joined_names(std::span<const Script> scripts, std::string_view between);

/// What a link calls the name of a `-p` or a `-t`, unless that is meant for another link.
std::optional<std::string_view> name_within(std::span<const Script> scripts, size_t link, std::string_view name);

/// The declarations through which a link's code, as it is now, sees the `-p` and `-t` names that it uses.
std::string globals_for(std::span<const Script> scripts, size_t link, const Request& request);

}  // namespace shd::command
