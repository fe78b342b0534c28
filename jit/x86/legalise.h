#pragma once

#include "ir/program.h"
#include "x86/isa.h"

namespace shd::jit::x86 {

/// Spells out the operations for which the instruction set has no instruction.
ir::Program legalise(const ir::Program& in, Isa isa);

}  // namespace shd::jit::x86
