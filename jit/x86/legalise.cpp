// Expands missing instructions as IR rather than in the selector, so that the builder folds the expansions and the
// verifier checks them.
#include "x86/legalise.h"

#include <cstdlib>
#include <map>

#include "ir/term.h"

namespace shd::jit::x86 {
namespace {

using namespace ir;

/// From here on, every float is a whole number.
constexpr float all_whole = 0x1p23F;

Term with_sign_of(Term x, Term whole) {
    const Term is_small = as_float(as_int(x) & ~sign_bit) < all_whole;
    return select(is_small, as_float(as_int(whole) | (as_int(x) & sign_bit)), x);
}

Term truncated(Term x) { return with_sign_of(x, to_float(apply(Op::TruncToInt, {x}))); }

/// The bytes that go the same distance from the same word go together.
Term shuffle_by_shifts(const std::array<Term, 2>& words, uint32_t picks) {
    std::map<std::pair<uint32_t, int32_t>, uint32_t> masks;
    for (int32_t n = 0; n < 4; ++n) {
        const uint32_t pick = picks >> 8 * n & 7;
        masks[{pick / 4, 8 * (n - static_cast<int32_t>(pick % 4))}] |= 255U << 8 * n;
    }
    std::optional<Term> shuffled;
    for (const auto& [move, mask] : masks) {
        const auto [which, distance] = move;
        Term part =
            distance == 0 ? words[which] : apply(distance > 0 ? Op::Shl : Op::Shr, {words[which], std::abs(distance)});
        if (std::abs(distance) != 24) part = part & mask;
        shuffled = shuffled ? *shuffled | part : part;
    }
    return *shuffled;
}

std::optional<Term> for_sse2(Op op, Term a, Term b) {
    switch (op) {
    case Op::Round: return with_sign_of(a, to_float(round_to_int(a)));
    case Op::Trunc: return truncated(a);
    case Op::Floor: return select(truncated(a) > a, truncated(a) - 1.0F, truncated(a));
    case Op::Ceil: return select(truncated(a) < a, truncated(a) + 1.0F, truncated(a));
    case Op::IMin: return select(a > b, b, a);
    case Op::IMax: return select(a > b, a, b);
    default: return std::nullopt;
    }
}

std::optional<Term> replacement(Builder& out, Inst inst, Isa isa) {
    const auto operand = [&](size_t n) { return n < inst.arity() ? Term(out, inst.args[n]) : Term(); };
    const Term a = operand(0);
    const Term b = operand(1);
    switch (inst.op) {
    case Op::FNeg: return as_float(as_int(a) ^ sign_bit);
    case Op::FAbs: return as_float(as_int(a) & ~sign_bit);
    case Op::ShuffleBytes:
        return isa == Isa::Sse2 ? std::optional(shuffle_by_shifts({a, b}, out[inst.args[2]].imm)) : std::nullopt;
    case Op::Byte: {
        const uint32_t position = 8 * (b.constant().value_or(0) & 3);
        if (position == 0) return a & 255;
        if (position == 24) return shift_right_unsigned(a, position);
        return isa == Isa::Sse2 ? std::optional(shift_right_unsigned(a, position) & 255) : std::nullopt;
    }
    case Op::Select: return inst.kind == Kind::Bool ? std::optional((a & b) | ((!a) & operand(2))) : std::nullopt;
    case Op::Column:
    case Op::LoopUniform:
    case Op::LoopColumn:
    case Op::LoopRow:
    case Op::Load:
        // A mask register cannot be loaded from a word for each lane.
        if (inst.kind != Kind::Bool || isa != Isa::Avx512) return std::nullopt;
        inst.kind = Kind::Int;
        return Term(out, out.emit(inst)) < 0;
    default: return isa == Isa::Sse2 ? for_sse2(inst.op, a, b) : std::nullopt;
    }
}

}  // namespace

Program legalise(const Program& in, Isa isa) {
    Rewriter out(in, {.number_values = true});
    for (const Value v : in.values()) {
        const std::optional<Term> legal = replacement(out, out.translate(v), isa);
        if (legal) out.replace(v, legal->value());
        else out.copy(v);
    }
    return std::move(out).finish();
}

}  // namespace shd::jit::x86
