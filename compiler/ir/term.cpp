#include "ir/term.h"

#include <algorithm>

namespace shd::ir {
namespace {

Builder& builder_of(std::initializer_list<Term> terms) {
    return *std::find_if(terms.begin(), terms.end(), [](Term t) { return t.builder() != nullptr; })->builder();
}

bool is_float(Term t) { return t.kind() == Kind::Float; }
bool is_bool(Term t) { return t.kind() == Kind::Bool; }

}  // namespace

Term apply(Op op, std::initializer_list<Term> operands, uint32_t imm) {
    Builder& out = builder_of(operands);
    const char result = info(op).signature.front();
    Inst inst{op, result == '*' ? std::rbegin(operands)->kind() : kind_of_letter(result), 1, imm};
    size_t n = 0;
    for (const Term operand : operands) inst.args[n++] = operand.in(out);
    return {out, out.emit(inst)};
}

Term load(Kind kind, uint32_t plane, Term x, Term y) {
    Builder& out = builder_of({x, y});
    return {out, out.emit(Inst{Op::Load, kind, 1, plane, {x.in(out), y.in(out)}})};
}

Term operator+(Term a, Term b) { return apply(is_float(a) ? Op::FAdd : Op::IAdd, {a, b}); }
Term operator-(Term a, Term b) { return apply(is_float(a) ? Op::FSub : Op::ISub, {a, b}); }
Term operator*(Term a, Term b) { return apply(is_float(a) ? Op::FMul : Op::IMul, {a, b}); }
Term operator-(Term a) { return is_float(a) ? apply(Op::FNeg, {a}) : 0 - a; }
Term operator&(Term a, Term b) { return apply(is_bool(a) ? Op::BAnd : Op::And, {a, b}); }
Term operator|(Term a, Term b) { return apply(is_bool(a) ? Op::BOr : Op::Or, {a, b}); }
Term operator^(Term a, Term b) { return apply(is_bool(a) ? Op::BXor : Op::Xor, {a, b}); }
Term operator<(Term a, Term b) { return is_float(a) ? apply(Op::FLt, {a, b}) : apply(Op::IGt, {b, a}); }
Term operator<=(Term a, Term b) { return is_float(a) ? apply(Op::FLe, {a, b}) : !(b < a); }
Term equal(Term a, Term b) { return is_bool(a) ? !(a ^ b) : apply(is_float(a) ? Op::FEq : Op::IEq, {a, b}); }
Term not_equal(Term a, Term b) { return is_float(a) ? apply(Op::FNe, {a, b}) : !equal(a, b); }
Term min(Term a, Term b) { return apply(is_float(a) ? Op::FMin : Op::IMin, {a, b}); }
Term max(Term a, Term b) { return apply(is_float(a) ? Op::FMax : Op::IMax, {a, b}); }

}  // namespace shd::ir
