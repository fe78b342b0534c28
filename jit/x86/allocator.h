#pragma once

#include "x86/machine.h"

namespace shd::jit::x86 {

/// Gives every virtual register a real one, in one sweep, evicting whichever is needed furthest ahead.
/// Spills go to the memory from `spill_area` on. Returns the number of bytes that they take.
uint32_t allocate_registers(Function& function, Operand spill_area);

}  // namespace shd::jit::x86
