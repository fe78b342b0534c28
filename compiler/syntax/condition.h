#pragma once

#include <functional>

#include "syntax/macros.h"

namespace shd::syntax {

/// The value of the expression after `#if` or `#elif`. `line` starts at the directive's name. `exists` says whether a
/// string names a file that can be included.
bool evaluate_condition(std::span<const Token> line, Macros& macros, const std::function<bool(const Token&)>& exists,
                        Diagnostics& diagnostics);

}  // namespace shd::syntax
