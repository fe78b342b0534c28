#pragma once

#include "cpu/machine.h"
#include "x86/isa.h"

/// What machine IR's numbers mean on x86: its instructions, and its general registers with their jobs.
namespace shd::jit::x86 {

using namespace cpu;

/// The rows of opcodes.def.
enum class Mnemonic : uint8_t {
#define VECTOR(id, ...) id,
#define GENERAL(id) id,
#include "x86/opcodes.def"
#undef VECTOR
#undef GENERAL
};

namespace op {
#define GENERAL(id) constexpr Opcode id = opcode_of_target(static_cast<uint8_t>(Mnemonic::id));
#define VECTOR(id, ...) GENERAL(id)
#include "x86/opcodes.def"
#undef VECTOR
#undef GENERAL
}  // namespace op

constexpr Gp rax{0}, rcx{1}, rdx{2}, rbx{3}, rsp{4}, rbp{5}, rsi{6}, rdi{7};
constexpr Gp r8{8}, r9{9}, r10{10}, r11{11}, r12{12}, r13{13}, r14{14}, r15{15};

constexpr Gp context_register = rdi;
constexpr Gp step_register = rsi;
constexpr Gp record_register = rbx;
constexpr Gp position_register = r8;
constexpr Gp end_register = r9;
constexpr Gp fuel_register = r10;
/// These hold the first few pointers to rows, unless counted loops need the last two.
inline constexpr std::array pointer_registers{rbp, r12, r13, r14, r15};
constexpr Gp stretch_register = r14;
constexpr Gp entry_register = r15;

inline Operand in_context(size_t offset) { return memory(context_register).plus(static_cast<uint32_t>(offset)); }
inline Operand in_record(uint32_t offset) { return memory(record_register).plus(offset); }

}  // namespace shd::jit::x86
