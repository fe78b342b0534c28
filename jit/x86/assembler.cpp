#include "x86/assembler.h"

#include <asmjit/x86.h>

#include <stdexcept>

#include "cpu/encoder.h"

namespace shd::jit::x86 {
namespace {

namespace aj = asmjit::x86;

asmjit::InstId id_of(Opcode opcode, Isa isa) {
    static constexpr std::array<asmjit::InstId, 3> vector_ids[] = {
#define VECTOR(id, sse2, avx2, avx512) {aj::Inst::kId##sse2, aj::Inst::kId##avx2, aj::Inst::kId##avx512},
#define GENERAL(id, name)
#include "x86/opcodes.def"
#undef VECTOR
#undef GENERAL
    };
    switch (opcode) {
#define VECTOR(id, ...)
#define GENERAL(id, name) \
    case Opcode::id:      \
        return aj::Inst::kId##name;
#include "x86/opcodes.def"
#undef VECTOR
#undef GENERAL
    default: return vector_ids[static_cast<size_t>(opcode) - common_opcodes][static_cast<size_t>(isa)];
    }
}

class X86Encoder final : public Encoder {
public:
    X86Encoder(const Function& function, Isa isa) : Encoder(function, asmjit::Arch::kX64, lanes_of(isa)), isa_(isa) {}

private:
    asmjit::BaseAssembler& assembler() override { return assembler_; }
    void end() override { embed_constants(); }

    void encode(const Instruction& instruction) override {
        std::array<asmjit::Operand, 4> operands;
        size_t count = 0;
        for (const Operand& operand : instruction.operands)
            if (operand.kind != Operand::None) operands[count++] = convert(operand);
        if (instruction.mask.kind != Operand::None) assembler_.k(aj::k(instruction.mask.number));
        assembler_.emitOpArray(id_of(instruction.opcode, isa_), operands.data(), count);
    }

    static aj::Gp general(Gp gp) { return aj::gpq(static_cast<uint32_t>(gp)); }

    asmjit::Operand convert(const Operand& operand) const {
        const auto id = static_cast<uint32_t>(operand.number);
        switch (operand.kind) {
        case Operand::Vector: return vector(operand);
        case Operand::Mask: return aj::k(id);
        case Operand::General:
            if (operand.bytes < 4) return operand.bytes == 1 ? aj::Gp(aj::gpb(id)) : aj::Gp(aj::gpw(id));
            return operand.bytes == 4 ? aj::Gp(aj::gpd(id)) : aj::Gp(aj::gpq(id));
        case Operand::Memory: return address(operand);
        case Operand::Immediate: return asmjit::Imm(operand.number);
        case Operand::Label: return label(operand);
        default: throw std::logic_error("an operand has no register");
        }
    }

    asmjit::Operand vector(const Operand& operand) const {
        const auto id = static_cast<uint32_t>(operand.number);
        const uint32_t bytes = operand.bytes != 0 ? operand.bytes : vector_bytes(isa_);
        const aj::Vec vec = bytes == 64 ? aj::Vec(aj::zmm(id)) : bytes == 32 ? aj::Vec(aj::ymm(id)) : aj::xmm(id);
        if (operand.base == Gp::None) return vec;
        return aj::ptr(general(operand.base), vec);
    }

    aj::Mem address(const Operand& at) const {
        if (at.base == Gp::Pool) return aj::ptr(constants_, at.number, at.bytes);
        if (at.index == Gp::None) return aj::ptr(general(at.base), at.number, at.bytes);
        return aj::ptr(general(at.base), general(at.index), at.shift, at.number, at.bytes);
    }

    Isa isa_;
    aj::Assembler assembler_;
};

}  // namespace

std::vector<std::byte> assemble(const Function& function, Isa isa) { return X86Encoder(function, isa).assemble(); }

std::string list(const Function& function, Isa isa, const ir::Program& origins) {
    return X86Encoder(function, isa).list(origins);
}

}  // namespace shd::jit::x86
