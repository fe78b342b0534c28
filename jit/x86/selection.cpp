// The arithmetic of SSE2, AVX2 and AVX-512, and the System V calling convention.
#include "x86/selection.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "cpu/selection.h"
#include "x86/memory_selection.h"

namespace shd::jit::x86 {
namespace {

using namespace ir;

// The immediates of cmpps and roundps.
enum Predicate : uint8_t { Equal = 0, Less = 1, LessOrEqual = 2, NotEqual = 4 };
enum Rounding : uint8_t { ToNearest = 8, Down, Up, TowardsZero };

class X86Selector final : public Selector {
public:
    X86Selector(Selection& selection, Simd& simd, MemorySelector& memory)
        : Selector(selection, simd, memory), simd_(simd) {}

private:
    void enter() override {
        simd_.emit(Opcode::Copy, r64(gp_.position), r64(rdx));
        simd_.emit(Opcode::Copy, r64(gp_.end), r64(rcx));
        simd_.emit(Opcode::Push, r64(gp_.record));
        for (const Gp pointer : used_pointers_) simd_.emit(Opcode::Push, r64(pointer));
    }

    void leave(Operand result) override {
        simd_.finish();
        simd_.emit(Opcode::Copy, r32(rax), result);
        for (size_t n = used_pointers_.size(); n-- > 0;) simd_.emit(Opcode::Pop, r64(used_pointers_[n]));
        simd_.emit(Opcode::Pop, r64(gp_.record));
        simd_.emit(Opcode::Return);
    }

    void emit_refuel() override {
        const std::array kept{gp_.context, gp_.step, gp_.position, gp_.end};
        const bool has_masks = simd_.mask_bank() == Bank::Mask;
        const uint32_t vectors = has_masks ? 32 : 16;
        // With two return addresses and the record's register.
        const auto on_stack = static_cast<uint32_t>(used_pointers_.size() + kept.size() + 3);
        const uint32_t room = (vectors + 1) * simd_.bytes() + on_stack % 2 * 8;  // a call needs 16-byte alignment
        const auto move_vectors = [&](bool saves) {
            const auto move = [&](Opcode opcode, Operand reg, uint32_t offset) {
                const Operand place = memory(rsp).plus(offset);
                simd_.emit(opcode, saves ? place : reg, saves ? reg : place);
            };
            for (uint32_t n = 0; n < vectors; ++n)
                move(op::MoveUnaligned, numbered(Operand::Vector, n), n * simd_.bytes());
            for (uint32_t n = 0; n < 8 && has_masks; ++n)
                move(op::MaskMove, numbered(Operand::Mask, n), vectors * simd_.bytes() + 2 * n);
        };
        for (const Gp gp : kept) simd_.emit(Opcode::Push, r64(gp));
        simd_.emit(Opcode::Subtract, r64(rsp), immediate(room));
        move_vectors(true);
        simd_.finish();
        const Operand refuels = simd_.in_context(offsetof(Header, refuels)).sized(8);
        simd_.emit(Opcode::Add, refuels, immediate(1));
        simd_.emit(Opcode::Copy, r64(rax), simd_.in_context(offsetof(Header, refuel)));
        simd_.emit(Opcode::Copy, r64(rsi), refuels);
        simd_.emit(Opcode::Copy, r64(rdi), simd_.in_context(offsetof(Header, limits)));
        simd_.emit(Opcode::Call, r64(rax));
        move_vectors(false);
        simd_.emit(Opcode::Add, r64(rsp), immediate(room));
        for (size_t n = kept.size(); n-- > 0;) simd_.emit(Opcode::Pop, r64(kept[n]));
        simd_.emit(Opcode::Copy, r64(gp_.fuel), r64(rax));
        simd_.emit(Opcode::Subtract, r64(gp_.fuel), immediate(1));
        simd_.emit(Opcode::Return);
    }

    /// The first operand may be overwritten, and the second may be in memory.
    std::pair<Value, Value> best_order(Value a, Value b) const {
        return is_leaf(a) || (dies(b) && !dies(a)) ? std::pair(b, a) : std::pair(a, b);
    }

    Operand select_arithmetic(const Inst& inst) override {
        X86Selector& in = *this;
        Value a = inst.args[0];
        Value b = inst.args[1];
        if (inst.has(Commutes)) std::tie(a, b) = best_order(a, b);
        const auto binary = [&](Opcode opcode) { return simd_.binary(opcode, in[a], in[b]); };
        const auto compare = [&](Predicate p) { return simd_.compare(op::FCompare, in[a], in[b], immediate(p)); };
        const auto round = [&](Rounding mode) { return simd_.unary(op::FRound, in[a], immediate(mode)); };
        const auto shift = [&](Opcode by_constant, Opcode by_lane) {
            const auto count = program_.constant_bits(b);
            return count ? simd_.binary(by_constant, in[a], immediate(std::min(*count, 32U)))
                         : simd_.shift_each(by_constant, by_lane, in[a], in[b]);
        };
        switch (inst.op) {
        case Op::Select:
            if (simd_.mask_bank() == Bank::Vector && program_.constant_bits(inst.args[2]) == 0U) return binary(op::And);
            return simd_.select(in[a], in[b], in[inst.args[2]]);
        case Op::FAdd: return binary(op::FAdd);
        case Op::FSub: return binary(op::FSub);
        case Op::FMul: return binary(op::FMul);
        case Op::FDiv: return binary(op::FDiv);
        case Op::FMulAdd: return fused(inst, op::MulAdd132, op::MulAdd213, op::MulAdd231);
        case Op::FMulSub: return fused(inst, op::MulSub132, op::MulSub213, op::MulSub231);
        case Op::FNegMulAdd: return fused(inst, op::NegMulAdd132, op::NegMulAdd213, op::NegMulAdd231);
        case Op::FMin: return binary(op::FMin);
        case Op::FMax: return binary(op::FMax);
        case Op::FSqrt: return simd_.unary(op::FSqrt, in[a]);
        case Op::Floor: return round(Down);
        case Op::Ceil: return round(Up);
        case Op::Trunc: return round(TowardsZero);
        case Op::Round: return round(ToNearest);
        case Op::FEq: return compare(Equal);
        case Op::FNe: return compare(NotEqual);
        case Op::FLt: return compare(Less);
        case Op::FLe: return compare(LessOrEqual);
        case Op::IMul: return simd_.multiply_integers(in[a], in[b]);
        case Op::Add16: return binary(op::Add16);
        case Op::Sub16: return binary(op::Sub16);
        case Op::Mul16: return binary(op::Mul16);
        case Op::MulHigh16: return binary(op::MulHigh16);
        case Op::Sar16: return simd_.binary(op::Sar16, in[a], immediate(program_[b].imm & 15));
        case Op::Widen16: return abi_.is_narrow() ? in[a] : simd_.binary(op::IDot16, in[a], simd_.constant(1));
        case Op::OddBytes: return simd_.binary(op::Shr16, in[a], immediate(8));
        case Op::Pack16: return simd_.pack_pairs(in[a], in[b]);
        case Op::IDot16: return binary(op::IDot16);
        case Op::IMin: return binary(op::IMin);
        case Op::IMax: return binary(op::IMax);
        case Op::Or: return binary(op::Or);
        case Op::Xor: return binary(op::Xor);
        case Op::Shl: return shift(op::Shl, op::ShlEach);
        case Op::Shr: return shift(op::Shr, op::ShrEach);
        case Op::Sar: return shift(op::Sar, op::SarEach);
        case Op::IGt: return simd_.compare(op::IGt, in[a], in[b]);
        case Op::Byte: return simd_.extract_byte(in[a], program_[b].imm & 3);
        case Op::ShuffleBytes: return simd_.shuffle(in[a], in[b], program_[inst.args[2]].imm);
        case Op::PackBytes: return simd_.pack_bytes(in[a], in[b], in[inst.args[2]], in[inst.args[3]]);
        case Op::BAnd: return simd_.combine_masks(op::MaskAnd, in[a], in[b]);
        case Op::BXor: return simd_.combine_masks(op::MaskXor, in[a], in[b]);
        case Op::TruncToInt: return simd_.unary(op::TruncToInt, in[a]);
        case Op::RoundToInt: return simd_.unary(op::RoundToInt, in[a]);
        case Op::ToFloat: return simd_.unary(op::ToFloat, in[a]);
        default: return simd_.apply(inst.op, in[a], b ? in[b] : Operand{});
        }
    }

    /// The digits say which operands are multiplied and which is added. The first is overwritten.
    Operand fused(const Inst& inst, Opcode form132, Opcode form213, Opcode form231) {
        X86Selector& in = *this;
        const auto [a, b] = best_order(inst.args[0], inst.args[1]);
        const Value addend = inst.args[2];
        if (dies(addend) || program_[addend].op == Op::Carried || !dies(a))
            return simd_.overwriting(form231, in[addend], in[a], in[b]);
        if (is_leaf(addend)) return simd_.overwriting(form213, in[a], in[b], in[addend]);
        return simd_.overwriting(form132, in[a], in[addend], in[b]);
    }

    Simd& simd_;
};

}  // namespace

void select_instructions(Selection& selection, const Registers& registers, Isa isa) {
    Simd simd(selection.function, registers, isa);
    X86MemorySelector memory(simd, selection);
    X86Selector(selection, simd, memory).run();
}

}  // namespace shd::jit::x86
