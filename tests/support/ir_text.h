#pragma once

#include <string>

#include "ir/program.h"

namespace shd::test {

/// Reads what the printer writes, but that `sample` and `fetch` name no texture. Values may have any names, and a bare
/// number as an operand stands for a constant.
ir::Program parse_ir(const std::string& text);

}  // namespace shd::test
