#pragma once

#include "syntax/macros.h"

namespace shd::syntax {

/// The value of the expression after `#if` or `#elif`. `line` starts at the directive's name.
bool evaluate_condition(std::span<const Token> line, Macros& macros, Diagnostics& diagnostics);

}  // namespace shd::syntax
