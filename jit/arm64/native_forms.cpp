// The IR means what x86 does, and NEON differs at the edges: a NaN, two zeros, an overflow, a long shift. Ranges show
// where those cannot come up, or make no difference.
#include "arm64/native_forms.h"

#include <algorithm>

#include "ir/range.h"

namespace shd::jit::arm64 {
namespace {

using namespace ir;

struct Facts {
    Range range{};
    bool is_quiet = false;  ///< if it is a NaN. NEON changes a signalling one, and it never loses to a number
    bool is_positive_zero = false;

    bool may_be_zero() const { return range.low <= 0 && range.high >= 0; }
};

bool is_quiet(const Inst& inst, const std::array<Facts, 4>& in) {
    constexpr std::array computed{Op::FAdd,       Op::FSub,  Op::FMul,  Op::FDiv, Op::FMulAdd, Op::FMulSub,
                                  Op::FNegMulAdd, Op::FSqrt, Op::Floor, Op::Ceil, Op::Trunc,   Op::Round};
    switch (inst.op) {
    case Op::FNeg:
    case Op::FAbs: return in[0].is_quiet;
    case Op::FMin:
    case Op::FMax: return in[1].is_quiet;
    case Op::Select: return in[1].is_quiet && in[2].is_quiet;
    default: return std::ranges::count(computed, inst.op) > 0;
    }
}

/// The IR gives `b` for a NaN and for two zeros. To NEON, -0 is less than +0.
NativeForm form_of_extreme(bool is_maximum, const Facts& a, const Facts& b) {
    const bool zeros_agree = !a.may_be_zero() || !b.may_be_zero() || (is_maximum ? b : a).is_positive_zero;
    if (!zeros_agree || !a.is_quiet || !b.is_quiet) return NativeForm::None;
    return !a.range.maybe_nan ? NativeForm::Plain : !b.range.maybe_nan ? NativeForm::Numeric : NativeForm::None;
}

/// The IR gives the lowest integer for a NaN and for an overflow. NEON gives 0 and saturates, and a byte has 0 for both
/// that and the lowest.
NativeForm form_of_conversion(const Program& program, Value real, const Range& range, bool is_only_saturated) {
    const bool is_capped = program[real].op == Op::FMin && program.constant_float(program[real].args[0]) == 255.0F;
    if (is_only_saturated && is_capped) return NativeForm::Unclamped;
    return range.high < 0x1p31 && (is_only_saturated || !range.maybe_nan) ? NativeForm::Plain : NativeForm::None;
}

}  // namespace

ValueMap<NativeForm> find_native_forms(const Program& program) {
    ValueMap<bool> is_only_saturated(program, true);
    for (const Inst& inst : program.insts)
        for (const Value arg : inst.operands())
            is_only_saturated[arg] &= inst.op == Op::PackBytes || inst.op == Op::Saturate;

    const auto unknown = [](Kind kind) { return Facts{range_of({Op::Carried, kind}, std::array<Range, 4>{})}; };
    ValueMap<NativeForm> forms(program);
    ValueMap<Facts> facts(program);
    std::vector<Value> open_branches;
    for (const Value v : program.values()) {
        const Inst& inst = program[v];
        std::array<Facts, 4> in;
        std::array<Range, 4> ranges;
        for (size_t n = 0; n < inst.arity(); ++n) ranges[n] = (in[n] = facts[inst.args[n]]).range;
        const Range range = range_of(inst, ranges);
        facts[v] = {.range = range,
                    .is_quiet = !range.maybe_nan || is_quiet(inst, in),
                    .is_positive_zero = inst.op == Op::Const && inst.imm == 0};
        switch (inst.op) {
        case Op::FMin:
        case Op::FMax: forms[v] = form_of_extreme(inst.op == Op::FMax, in[0], in[1]); break;
        case Op::TruncToInt:
        case Op::RoundToInt:
            forms[v] = form_of_conversion(program, inst.args[0], ranges[0], is_only_saturated[v]);
            break;
        case Op::Shl:
        case Op::Shr:
        case Op::Sar: forms[v] = ranges[1].within(0, INT8_MAX) ? NativeForm::Plain : NativeForm::None; break;
        case Op::If: open_branches.push_back(v); break;
        case Op::EndIf:
            // A branch that is skipped leaves rubbish, which a clamp must still keep from becoming an address.
            for (const Value inner : ValueRange{open_branches.back(), v})
                if (!program[inner].has(Leaf)) facts[inner] = unknown(program[inner].kind);
            open_branches.pop_back();
            break;
        default: break;
        }
    }
    return forms;
}

}  // namespace shd::jit::arm64
