#pragma once

#include "cpu/machine.h"

namespace shd::jit::cpu {

/// A copy between real registers, slots or memory.
struct Move {
    Bank bank = Bank::Vector;
    Operand to;
    Operand from;
};

void emit_move(std::vector<Instruction>& code, const Registers& registers, const Move& move);

/// Has the effect of reading every source before writing any destination. `temporary` is memory.
void emit_parallel_moves(std::vector<Instruction>& code, const Registers& registers, std::vector<Move> moves,
                         Operand temporary);

}  // namespace shd::jit::cpu
