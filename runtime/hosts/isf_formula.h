#pragma once

#include "hosts/binding_layout.h"

namespace shd {

/// The size of a pass of ISF, from its WIDTH and its HEIGHT: arithmetic on `$WIDTH`, `$HEIGHT` and the inputs. One that
/// is empty is the output's. Errors are reported `at`.
semantics::Annotation isf_size(const std::array<std::string, 2>& formulas, LayoutBuilder& builder, syntax::Location at);

}  // namespace shd
