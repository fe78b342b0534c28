#include "x86/target.h"

#include "x86/assembler.h"
#include "x86/legalise.h"
#include "x86/load_folding.h"
#include "x86/memory_selection.h"
#include "x86/selection.h"

namespace shd::jit::x86 {

X86Target::X86Target(Isa isa) : isa_(isa) {
    lanes = lanes_of(isa);
    static constexpr std::array pointers{rbp, r12, r13, r14, r15};
    // Sparing ymm4 also keeps it from being the index of a gather, which QEMU 7.2 gets wrong; k0 cannot mask anything.
    registers = {.vectors = isa == Isa::Avx512 ? 32U : 16U,
                 .masks = isa == Isa::Avx512 ? 8U : 0U,
                 .spare = {4, 0},
                 .move = {op::Move, op::MaskMove},
                 .context = rdi,
                 .step = rsi,
                 .position = r8,
                 .end = r9,
                 .record = rbx,
                 .fuel = r10,
                 .temporary = rax,
                 .offset = rcx,
                 .address = rdx,
                 .element = r11,
                 .pointers = pointers};
    has_fused_multiply_add = has_gather = shuffles_bytes = isa != Isa::Sse2;
    lookup_costs = has_byte_permutes(isa) ? ir::LookupCosts{.byte = 10, .word = 20} : ir::LookupCosts{.byte = 24};
}

ir::Program X86Target::legalise(const ir::Program& program) const { return x86::legalise(program, isa_); }
void X86Target::select(Selection& selection) const {
    select_instructions(selection, registers, isa_);
    if (isa_ != Isa::Sse2) fold_loads(selection.function);
}

std::vector<std::byte> X86Target::encode(const Function& function) const { return assemble(function, isa_); }

std::string X86Target::list(const Function& function, const ir::Program& origins) const {
    return x86::list(function, isa_, origins);
}

void X86Target::lay_out_lookup(std::span<const std::byte, 256> table, std::byte* to) const {
    x86::lay_out_lookup(table, isa_, to);
}

}  // namespace shd::jit::x86
