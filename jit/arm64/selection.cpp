// The arithmetic of NEON, and the calling convention of AArch64.
#include "arm64/selection.h"

#include <cstddef>
#include <utility>

#include "arm64/memory_selection.h"
#include "arm64/native_forms.h"
#include "cpu/liveness.h"
#include "cpu/selection.h"

namespace shd::jit::arm64 {
namespace {

using namespace ir;

/// Registers that are kept on the stack for a while.
struct Frame {
    std::vector<Gp> general;
    uint32_t first_vector;
    uint32_t vectors;
    uint8_t vector_bytes;

    uint32_t size() const { return vectors * vector_bytes + static_cast<uint32_t>(general.size() + 1) / 2 * 16; }
};

class NeonSelector final : public Selector {
public:
    NeonSelector(Selection& selection, Neon& neon, MemorySelector& memory)
        : Selector(selection, neon, memory), neon_(neon) {}

private:
    /// What a function must keep: the lower halves of v8 to v15, and the general registers from x19 on.
    Frame own_frame() const {
        Frame frame{.general = {link_register}, .first_vector = 8, .vectors = 8, .vector_bytes = 8};
        std::ranges::copy_if(used_pointers_, std::back_inserter(frame.general), [](Gp gp) { return gp >= x(19); });
        return frame;
    }

    void transfer(const Frame& frame, bool saves) {
        if (saves) neon_.emit(Opcode::Subtract, r64(stack_pointer), immediate(frame.size()));
        uint32_t offset = 0;
        const auto move = [&](Opcode opcode, Operand reg, uint8_t bytes) {
            const Operand place = memory(stack_pointer).plus(std::exchange(offset, offset + bytes)).sized(bytes);
            neon_.emit(opcode, saves ? place : reg, saves ? reg : place);
        };
        for (uint32_t n = 0; n < frame.vectors; ++n)
            move(op::Move, numbered(Operand::Vector, frame.first_vector + n), frame.vector_bytes);
        for (const Gp gp : frame.general) move(Opcode::Copy, r64(gp), 8);
        if (!saves) neon_.emit(Opcode::Add, r64(stack_pointer), immediate(frame.size()));
    }

    void enter() override { transfer(own_frame(), true); }

    void leave(Operand result) override {
        neon_.emit(Opcode::Copy, r32(x(0)), result);
        transfer(own_frame(), false);
        neon_.emit(Opcode::Return);
    }

    void emit_refuel() override {
        Frame frame{
            .general = {link_register}, .first_vector = 0, .vectors = first_of_list, .vector_bytes = vector_bytes};
        for (uint8_t n = 0; x(n) <= constants_register; ++n)
            if (x(n) != gp_.fuel) frame.general.push_back(x(n));
        transfer(frame, true);
        const Operand refuels = neon_.in_context(offsetof(Header, refuels)).sized(8);
        neon_.emit(Opcode::Copy, r64(x(1)), refuels);
        neon_.emit(Opcode::Add, r64(x(1)), immediate(1));
        neon_.emit(Opcode::Copy, refuels, r64(x(1)));
        neon_.emit(Opcode::Copy, r64(gp_.temporary), neon_.in_context(offsetof(Header, refuel)));
        neon_.emit(Opcode::Copy, r64(x(0)), neon_.in_context(offsetof(Header, limits)));
        neon_.emit(Opcode::Call, r64(gp_.temporary));
        neon_.emit(Opcode::Copy, r64(gp_.fuel), r64(x(0)));
        transfer(frame, false);
        neon_.emit(Opcode::Subtract, r64(gp_.fuel), immediate(1));
        neon_.emit(Opcode::Return);
    }

    Operand select_arithmetic(const Inst& inst) override {
        NeonSelector& in = *this;
        const Value a = inst.args[0];
        const Value b = inst.args[1];
        const Value c = inst.args[2];
        const auto unary = [&](Opcode opcode) { return neon_.unary(opcode, in[a]); };
        const auto binary = [&](Opcode opcode) { return neon_.binary(opcode, in[a], in[b]); };
        switch (inst.op) {
        case Op::Select: return select(a, b, c);
        case Op::FAdd: return binary(op::FAdd);
        case Op::FSub: return binary(op::FSub);
        case Op::FMul: return binary(op::FMul);
        case Op::FDiv: return binary(op::FDiv);
        case Op::FMulAdd: return neon_.overwriting(op::FMulAdd, in[c], in[a], in[b]);
        case Op::FMulSub: return neon_.overwriting(op::FMulAdd, neon_.unary(op::FNeg, in[c]), in[a], in[b]);
        case Op::FNegMulAdd: return neon_.overwriting(op::FNegMulAdd, in[c], in[a], in[b]);
        case Op::FMin: return extreme(op::FMin, op::FMinNumber, in[a], in[b]);
        case Op::FMax: return extreme(op::FMax, op::FMaxNumber, in[a], in[b]);
        case Op::FNeg: return unary(op::FNeg);
        case Op::FAbs: return unary(op::FAbs);
        case Op::FSqrt: return unary(op::FSqrt);
        case Op::Floor: return unary(op::Floor);
        case Op::Ceil: return unary(op::Ceil);
        case Op::Trunc: return unary(op::Trunc);
        case Op::Round: return unary(op::Round);
        case Op::FEq: return binary(op::FEq);
        case Op::FNe: return neon_.unary(op::Not, binary(op::FEq));
        case Op::FLt: return neon_.binary(op::FGt, in[b], in[a]);
        case Op::FLe: return neon_.binary(op::FGe, in[b], in[a]);
        case Op::IMul: return binary(op::IMul);
        case Op::IMin: return binary(op::IMin);
        case Op::IMax: return binary(op::IMax);
        case Op::IGt: return binary(op::IGt);
        case Op::BAnd: return binary(op::And);
        case Op::Or: return binary(op::Or);
        case Op::Xor:
        case Op::BXor: return binary(op::Xor);
        case Op::Shl:
        case Op::Shr:
        case Op::Sar: return shift(inst);
        case Op::Add16:
            return uses_[a] == 1 && uses_[b] == 1 && !is_leaf(a) ? neon_.accumulate16(in[a], in[b])
                                                                 : neon_.add16(in[a], in[b]);
        case Op::Sub16: return neon_.subtract16(in[a], in[b]);
        case Op::Mul16: return neon_.multiply16(in[a], in[b]);
        case Op::MulHigh16: return neon_.multiply_high16(in[a], in[b]);
        case Op::Sar16:
            return program_[b].imm % 16 == 0 ? in[a] : neon_.binary(op::Sar16, in[a], immediate(program_[b].imm % 16));
        case Op::IDot16: return neon_.dot16(in[a], in[b]);
        case Op::Widen16: return abi_.is_narrow() ? in[a] : neon_.dot16(in[a], neon_.constant(1));
        case Op::OddBytes: return neon_.binary(op::Shr16, in[a], immediate(8));
        case Op::Pack16: {
            const Operand even = unary(op::ShortsToBytes);
            return neon_.binary(op::ZipBytes, even, neon_.unary(op::ShortsToBytes, in[b]));
        }
        case Op::Byte:  // narrow lanes have a vector for each byte
            if (abi_.is_narrow()) return neon_.widen(in[a].plus(program_[b].imm & 3), 1, part() % 2 == 1);
            return neon_.extract_byte(in[a], program_[b].imm & 3);
        case Op::ShuffleBytes: return neon_.shuffle(in[a], in[b], program_[c].imm);
        case Op::PackBytes: return neon_.pack_bytes({in[a], in[b], in[c], in[inst.args[3]]});
        case Op::TruncToInt: return to_integer(op::TruncToInt, a);
        case Op::RoundToInt: return to_integer(op::RoundToInt, a);
        case Op::ToFloat: return unary(op::ToFloat);
        default: return neon_.apply(inst.op, in[a], b ? in[b] : Operand{});
        }
    }

    /// There is an instruction to overwrite each of the three.
    Operand select(Value mask, Value yes, Value no) {
        NeonSelector& in = *this;
        if (program_.constant_bits(no) == 0U) return neon_.binary(op::And, in[mask], in[yes]);
        if (dies(no) || program_[no].op == Op::Carried)
            return neon_.overwriting(op::InsertIf, in[no], in[yes], in[mask]);
        if (dies(yes)) return neon_.overwriting(op::InsertUnless, in[yes], in[no], in[mask]);
        return neon_.overwriting(op::Select, in[mask], in[yes], in[no]);
    }

    Operand extreme(Opcode plain, Opcode numeric, Operand a, Operand b) {
        if (const NativeForm form = forms_[now()]; form != NativeForm::None)
            return neon_.binary(form == NativeForm::Plain ? plain : numeric, a, b);
        return neon_.overwriting(op::Select,
                                 plain == op::FMax ? neon_.binary(op::FGt, a, b) : neon_.binary(op::FGt, b, a), a, b);
    }

    /// An overflow downwards gives the lowest integer by itself.
    Operand to_integer(Opcode opcode, Value real) {
        const NativeForm form = forms_[now()];
        const Operand value = (*this)[form == NativeForm::Unclamped ? program_[real].args[1] : real];
        const Operand saturated = neon_.unary(opcode, value);
        if (form != NativeForm::None) return saturated;
        const Operand fits = neon_.binary(op::FGt, neon_.constant(std::bit_cast<uint32_t>(0x1p31F)), value);
        return neon_.overwriting(op::Select, fits, saturated, neon_.constant(0x80000000));
    }

    /// NEON takes the lowest byte of a count, with its sign.
    Operand shift(const Inst& inst) {
        const Operand value = (*this)[inst.args[0]];
        if (const std::optional<uint32_t> count = program_.constant_bits(inst.args[1])) {
            if (*count == 0) return value;
            if (*count > 31 && inst.op != Op::Sar) return neon_.constant(0);
            const Opcode opcode = inst.op == Op::Shl ? op::Shl : inst.op == Op::Shr ? op::Shr : op::Sar;
            return neon_.binary(opcode, value, immediate(std::min(*count, 31U)));
        }
        Operand counts = (*this)[inst.args[1]];
        if (forms_[now()] == NativeForm::None) counts = neon_.binary(op::UMin, counts, neon_.constant(32));
        if (inst.op != Op::Shl) counts = neon_.unary(op::INeg, counts);
        return neon_.binary(inst.op == Op::Sar ? op::ShiftEachSigned : op::ShiftEach, value, counts);
    }

    Neon& neon_;
    ValueMap<uint32_t> uses_ = count_uses(program_);
    ValueMap<NativeForm> forms_ = find_native_forms(program_);
};

}  // namespace

void select_instructions(Selection& selection, const Registers& registers) {
    Neon neon(selection.function, registers);
    NeonMemorySelector memory(neon, selection);
    NeonSelector(selection, neon, memory).run();
    remove_dead_code(selection.function);
}

}  // namespace shd::jit::arm64
