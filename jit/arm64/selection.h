#pragma once

#include "cpu/target.h"

namespace shd::jit::arm64 {

void select_instructions(cpu::Selection& selection, const cpu::Registers& registers);

}  // namespace shd::jit::arm64
