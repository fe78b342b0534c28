#pragma once

#include "cpu/machine.h"

/// What machine IR's numbers mean on AArch64: its vector instructions, and its registers.
namespace shd::jit::arm64 {

using namespace cpu;

/// The rows of opcodes.def.
enum class Mnemonic : uint8_t {
#define VECTOR(id, ...) id,
#include "arm64/opcodes.def"
#undef VECTOR
};

namespace op {
#define VECTOR(id, ...) constexpr Opcode id = opcode_of_target(static_cast<uint8_t>(Mnemonic::id));
#include "arm64/opcodes.def"
#undef VECTOR
}  // namespace op

/// `HALVES` makes two rows, one after the other.
constexpr Opcode for_half(Opcode lower, bool is_upper) {
    return static_cast<Opcode>(static_cast<uint8_t>(lower) + (is_upper ? 1 : 0));
}

constexpr uint32_t vector_bytes = 16;
constexpr uint32_t vector_count = 32;
/// An instruction that reads a list of registers gets these four, which the allocator leaves alone.
constexpr uint32_t first_of_list = 28;

constexpr Gp x(uint8_t number) { return Gp{number}; }
/// The encoder keeps the address of the constants in x15, and makes addresses and operands in x16 and x17.
constexpr Gp constants_register = x(15);
constexpr Gp link_register = x(30);
constexpr Gp stack_pointer = x(31);

}  // namespace shd::jit::arm64
