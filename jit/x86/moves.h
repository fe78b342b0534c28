#pragma once

#include "x86/machine.h"

namespace shd::jit::x86 {

/// The allocator keeps one register of each bank for moves. Choosing ymm4 also keeps it from being
/// the index of a gather, which QEMU 7.2 gets wrong; k0 cannot mask anything.
inline Operand spare_register(Bank bank) {
    return bank == Bank::Vector ? numbered(Operand::Vector, 4) : numbered(Operand::Mask, 0);
}

/// A copy between real registers, slots or memory.
struct Move {
    Bank bank = Bank::Vector;
    Operand to;
    Operand from;
};

void emit_move(std::vector<Instruction>& code, const Move& move);

/// Has the effect of reading every source before writing any destination. `temporary` is memory.
void emit_parallel_moves(std::vector<Instruction>& code, std::vector<Move> moves, Operand temporary);

}  // namespace shd::jit::x86
