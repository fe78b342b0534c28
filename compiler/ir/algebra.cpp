// Peephole rules, applied as each instruction is built, as in LuaJIT's FOLD. They only simplify, so they need no search
// and cannot cycle.
#include "ir/algebra.h"

#include <cmath>

#include "ir/term.h"

namespace shd::ir {
namespace {

class Simplifier {
public:
    Simplifier(Builder& out, const Inst& inst) : out_(out), inst_(inst), a_(inst.args[0]), b_(inst.args[1]) {}

    Value simplify() {
        switch (inst_.op) {
        case Op::FAdd: return float_sum(Op::FSub, -0.0F);
        case Op::FSub: return float_sum(Op::FAdd, 0.0F);
        case Op::FMul: return float_product();
        case Op::FDiv: return float_quotient();
        case Op::FMin:
        case Op::FMax: return a_ == b_ || is(a_, inst_.op, b_) ? a_ : Value{};
        case Op::FAbs: return is(a_, Op::FNeg) || is(a_, Op::FAbs) ? out_.emit(Op::FAbs, {inner(a_)}) : Value{};
        case Op::Floor:
        case Op::Ceil:
        case Op::Trunc:
        case Op::Round: return is_whole(a_) ? a_ : Value{};
        case Op::FNeg:
        case Op::BNot: return undo(inst_.op);
        case Op::AsInt: return undo(Op::AsFloat);
        case Op::AsFloat: return undo(Op::AsInt);
        case Op::IAdd: return integer_sum();
        case Op::ISub: return integer_difference();
        case Op::IMul: return integer_product();
        case Op::IMin:
        case Op::IMax: return a_ == b_ ? a_ : Value{};
        case Op::And: return lattice(true_bits);
        case Op::BAnd: return conjunction();
        case Op::Or:
        case Op::BOr: return lattice(0);
        case Op::Xor:
        case Op::BXor: return a_ == b_ ? out_.constant(inst_.kind, 0) : identity(0);
        case Op::Shl:
        case Op::Shr:
        case Op::Sar: return identity(0);
        case Op::IEq:
        case Op::IGt: return a_ == b_ ? out_.constant(inst_.op == Op::IEq) : Value{};
        case Op::Select: return selection();
        default: return {};
        }
    }

private:
    bool is(Value v, Op op) const { return out_[v].op == op; }
    bool is(Value v, Op op, Value second) const { return is(v, op) && out_[v].args[1] == second; }
    Value inner(Value v) const { return out_[v].args[0]; }
    std::optional<uint32_t> bits(Value v) const { return out_.program().constant_bits(v); }
    std::optional<float> number(Value v) const { return out_.program().constant_float(v); }
    bool relaxed() const { return out_.rules().relaxed; }

    bool is_whole(Value v) const {
        return is(v, Op::ToFloat) || is(v, Op::Floor) || is(v, Op::Ceil) || is(v, Op::Trunc) || is(v, Op::Round);
    }

    Value identity(uint32_t neutral) const { return bits(b_) == neutral ? a_ : Value{}; }
    Value undo(Op inverse) const { return is(a_, inverse) ? inner(a_) : Value{}; }

    Value float_sum(Op opposite, float neutral) {
        // -0 + 0 is +0, so only one of the two zeros is exactly neutral.
        if (bits(b_) == std::bit_cast<uint32_t>(neutral) || (relaxed() && number(b_) == 0.0F)) return a_;
        if (relaxed() && inst_.op == Op::FSub && a_ == b_) return out_.constant(0.0F);
        if (relaxed() && a_ == b_) return out_.emit(Op::FMul, {a_, out_.constant(2.0F)});
        if (is(b_, Op::FNeg)) return out_.emit(opposite, {a_, inner(b_)});
        if (inst_.op == Op::FAdd && is(a_, Op::FNeg)) return out_.emit(Op::FSub, {b_, inner(a_)});
        return {};
    }

    Value float_product() {
        const auto factor = number(b_);
        if (!factor) return {};
        if (*factor == 1) return a_;
        if (*factor == -1) return out_.emit(Op::FNeg, {a_});
        if (is(a_, Op::FNeg)) return out_.emit(Op::FMul, {inner(a_), out_.constant(-*factor)});
        if (!relaxed()) return {};
        if (*factor == 0) return b_;
        const auto earlier = is(a_, Op::FMul) ? number(out_[a_].args[1]) : std::nullopt;
        if (!earlier || !std::isnormal(*earlier * *factor)) return {};
        return out_.emit(Op::FMul, {inner(a_), out_.constant(*earlier * *factor)});
    }

    Value float_quotient() {
        const auto divisor = number(b_);
        int exponent = 0;
        if (!divisor || std::fabs(std::frexp(*divisor, &exponent)) != 0.5F || !std::isnormal(1 / *divisor)) return {};
        return out_.emit(Op::FMul, {a_, out_.constant(1 / *divisor)});
    }

    Value integer_sum() {
        const auto earlier = is(a_, Op::IAdd) ? bits(out_[a_].args[1]) : std::nullopt;
        if (!earlier || !bits(b_)) return identity(0);
        return out_.emit(Op::IAdd, {inner(a_), out_.constant(Kind::Int, *earlier + *bits(b_))});
    }

    Value integer_difference() {
        if (a_ == b_) return out_.constant(0);
        return bits(b_) ? out_.emit(Op::IAdd, {a_, out_.constant(Kind::Int, 0 - *bits(b_))}) : Value{};
    }

    Value integer_product() {
        const auto factor = bits(b_);
        if (factor == 0U) return b_;
        if (!factor || !std::has_single_bit(*factor)) return {};
        return out_.emit(Op::Shl, {a_, out_.constant(std::countr_zero(*factor))});
    }

    Value lattice(uint32_t neutral) const {
        if (a_ == b_) return a_;
        return bits(b_) == ~neutral ? b_ : identity(neutral);
    }

    /// a && !(a && b) is what a guarded `break` leaves.
    Value conjunction() {
        if (!is(b_, Op::BNot) || !is(inner(b_), Op::BAnd) || inner(inner(b_)) != a_) return lattice(true_bits);
        return out_.emit(Op::BAnd, {a_, out_.emit(Op::BNot, {out_[inner(b_)].args[1]})});
    }

    Value selection() {
        const Value condition = a_;
        const Value yes = b_;
        const Value no = inst_.args[2];
        if (is(condition, Op::BNot)) return out_.emit(Op::Select, {inner(condition), no, yes});
        const auto asks_again = [&](Value v) { return is(v, Op::Select) && inner(v) == condition; };
        if (asks_again(yes)) return out_.emit(Op::Select, {condition, out_[yes].args[1], no});
        if (asks_again(no)) return out_.emit(Op::Select, {condition, yes, out_[no].args[2]});
        if (inst_.kind != Kind::Bool) return {};
        if (bits(no) == 0U) return out_.emit(Op::BAnd, {condition, yes});
        if (bits(yes) == true_bits) return out_.emit(Op::BOr, {condition, no});
        if (bits(yes) == 0U) return out_.emit(Op::BAnd, {out_.emit(Op::BNot, {condition}), no});
        return {};
    }

    Builder& out_;
    const Inst& inst_;
    Value a_;
    Value b_;
};

}  // namespace

Value simplify(Builder& out, const Inst& inst) { return Simplifier(out, inst).simplify(); }

}  // namespace shd::ir
