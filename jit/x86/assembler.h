#pragma once

#include <span>
#include <string>

#include "x86/opcodes.h"

namespace shd::jit::x86 {

std::vector<std::byte> assemble(const Function& function, Isa isa);
/// In Intel syntax.
std::string list(const Function& function, Isa isa, const ir::Program& origins);

}  // namespace shd::jit::x86
