#pragma once

#include <span>
#include <string>

#include "x86/opcodes.h"

namespace shd::jit::x86 {

/// Encodes a function that has real registers. The bytes run at any address that is a multiple of 64.
std::vector<std::byte> assemble(const Function& function, Isa isa);

/// The same as Intel syntax, beside the instructions of `origins` that it came from.
std::string list(const Function& function, Isa isa, const ir::Program& origins);

}  // namespace shd::jit::x86
