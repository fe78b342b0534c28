#pragma once

#include <string>

#include "ir/program.h"

namespace shd::ir {

/// Describes the first rule of the IR that `program` breaks. Empty if it is well formed.
std::string find_fault(const Program& program);

}  // namespace shd::ir
