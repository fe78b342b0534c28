#pragma once

#include "semantics/checker.h"

namespace shd::semantics {

/// The semantics of GLSL's inputs and outputs start so. One that no vertex shader gives is the texture coordinate.
constexpr std::string_view varying_prefix = "varying ";
constexpr std::string_view fragment_position = "varying gl_fragcoord.";

/// Emits the program of each pass: the globals, the vertex shader, the pixel shader and the stores.
void emit_passes(const Tree& tree, const Dialect& dialect, Module& module, syntax::Diagnostics& diagnostics);

}  // namespace shd::semantics
