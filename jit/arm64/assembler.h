#pragma once

#include <string>

#include "arm64/opcodes.h"

namespace shd::jit::arm64 {

std::vector<std::byte> assemble(const Function& function);
std::string list(const Function& function, const ir::Program& origins);

}  // namespace shd::jit::arm64
