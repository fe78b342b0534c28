#pragma once

#include <string_view>
#include <vector>

#include "ir/term.h"

namespace shd {

/// Emits a call of a function in a header of the library, which is compiled when first needed.
/// Arguments and result go component by component.
std::vector<ir::Term> call_built_in(ir::Builder& out, std::string_view header, std::string_view function,
                                    std::initializer_list<ir::Term> arguments);

}  // namespace shd
