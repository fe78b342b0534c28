#pragma once

#include "glsl/program.h"
#include "semantics/checker.h"
#include "syntax/preprocessor.h"

namespace shd::glsl {

/// The tokens of a unit, after the declarations that every shader of its stage has.
syntax::Tokens preprocess(const Unit& unit, syntax::Preprocessor& preprocessor, syntax::Sources& sources);

/// Parses and checks the units, each of which has its `tokens`, with what `host` has predeclared. `tree` refers to
/// `syntax`.
void check(const Program& program, std::span<const syntax::Tokens> tokens, ast::Unit& syntax, semantics::Checker&& host,
           syntax::Diagnostics& diagnostics, bool seeks_cursor);

}  // namespace shd::glsl
