#pragma once

#include "editor/shot.h"
#include "shdc/describe.h"

/// What a page is told with each preview; page/api.js has the types.
namespace shd::editor {

using command::Json;

Json describe_input(Pictures& pictures, int64_t frame);
/// Each link's parameters with their values, its textures with their files, and its targets.
Json describe_shader(const Document& document, const Document::Compiled& shaders, Pictures& pictures, const Shot& shot);

/// One that lies in another file, or nowhere, has no line in the text.
Json describe_problem(const Diagnostic& diagnostic, const std::string& own_file);
Json describe_remark(std::string_view severity, const std::string& message);

double ratio_of(std::array<int, 2> pixel_aspect);

}  // namespace shd::editor
