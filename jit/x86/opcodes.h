#pragma once

#include "cpu/machine.h"
#include "x86/isa.h"

/// What machine IR's numbers mean on x86: its instructions, and its general registers.
namespace shd::jit::x86 {

using namespace cpu;

/// The rows of opcodes.def.
enum class Mnemonic : uint8_t {
#define VECTOR(id, ...) id,
#define GENERAL(id, name)
#include "x86/opcodes.def"
#undef VECTOR
#undef GENERAL
};

namespace op {
#define VECTOR(id, ...) constexpr Opcode id = opcode_of_target(static_cast<uint8_t>(Mnemonic::id));
#define GENERAL(id, name)
#include "x86/opcodes.def"
#undef VECTOR
#undef GENERAL
}  // namespace op

constexpr Gp rax{0}, rcx{1}, rdx{2}, rbx{3}, rsp{4}, rbp{5}, rsi{6}, rdi{7};
constexpr Gp r8{8}, r9{9}, r10{10}, r11{11}, r12{12}, r13{13}, r14{14}, r15{15};

}  // namespace shd::jit::x86
