#pragma once

#include "cpu/machine.h"

namespace shd::jit::cpu {

/// Gives every virtual register a real one. Spills go to the memory from `spill_area` on. Returns the number of bytes
/// that they take.
uint32_t allocate_registers(Function& function, const Registers& registers, Operand spill_area, uint32_t slot_bytes);

}  // namespace shd::jit::cpu
