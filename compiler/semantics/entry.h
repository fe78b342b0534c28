#pragma once

#include "semantics/checker.h"

namespace shd::semantics {

/// Emits the program of each pass: the globals, the vertex shader, the pixel shader and the stores.
void emit_passes(const Tree& tree, const Dialect& dialect, Module& module, syntax::Diagnostics& diagnostics);

}  // namespace shd::semantics
