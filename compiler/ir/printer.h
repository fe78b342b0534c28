#pragma once

#include <string>

#include "ir/program.h"

namespace shd::ir {

std::string to_text(const Program& program);
std::string to_text(const Program& program, Value v);

}  // namespace shd::ir
