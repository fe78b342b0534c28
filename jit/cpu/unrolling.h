#pragma once

#include "cpu/machine.h"

namespace shd::jit::cpu {

/// The end of the block that starts at `first`: plain arithmetic, which is done for one part of a step after another.
/// The block is empty if that instruction is done for all parts at once.
ir::Value end_of_block(const ir::Program& program, ir::Value first);

/// How many vectors of pixels a step of this predicated program should draw side by side.
uint32_t choose_unroll_factor(const ir::Program& program, uint32_t rows, const Registers& registers);
bool fits_registers(const ir::Program& program, uint32_t parts, const Registers& registers);

}  // namespace shd::jit::cpu
