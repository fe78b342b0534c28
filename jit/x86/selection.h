#pragma once

#include "cpu/target.h"
#include "x86/isa.h"

namespace shd::jit::x86 {

void select_instructions(cpu::Selection& selection, const cpu::Registers& registers, Isa isa);

}  // namespace shd::jit::x86
