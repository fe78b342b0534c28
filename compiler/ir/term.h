#pragma once

#include <optional>

#include "ir/builder.h"

namespace shd::ir {

/// A value with its builder, or a bare literal, so that code which emits IR reads as arithmetic.
/// Operators choose their op by the kind of the operands, and take integers as signed.
class Term {
public:
    Term() = default;
    Term(Builder& builder, Value value) : builder_(&builder), value_(value), kind_(builder[value].kind) {}
    // NOLINTBEGIN(google-explicit-constructor): literals are meant to convert.
    Term(float literal) : bits_(std::bit_cast<uint32_t>(literal)), kind_(Kind::Float) {}
    Term(int32_t literal) : bits_(static_cast<uint32_t>(literal)), kind_(Kind::Int) {}
    Term(uint32_t literal) : bits_(literal), kind_(Kind::Int) {}
    // NOLINTEND(google-explicit-constructor)

    Kind kind() const { return kind_; }
    Value value() const { return value_; }
    Builder* builder() const { return builder_; }
    Value in(Builder& builder) const { return builder_ != nullptr ? value_ : builder.constant(kind_, bits_); }
    /// The bits, if every lane holds the same constant.
    std::optional<uint32_t> constant() const {
        return builder_ != nullptr ? builder_->program().constant_bits(value_) : bits_;
    }

private:
    Builder* builder_ = nullptr;
    Value value_;
    uint32_t bits_ = 0;
    Kind kind_ = Kind::None;
};

/// At least one operand must be more than a literal.
Term apply(Op op, std::initializer_list<Term> operands, uint32_t imm = 0);
Term load(Kind kind, uint32_t plane, Term x, Term y);

Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term operator-(Term a);
Term operator&(Term a, Term b);
Term operator|(Term a, Term b);
Term operator^(Term a, Term b);
Term operator<(Term a, Term b);
Term operator<=(Term a, Term b);
Term equal(Term a, Term b);
Term not_equal(Term a, Term b);
/// With a NaN on either side, `min` and `max` give `b`.
Term min(Term a, Term b);
Term max(Term a, Term b);

inline Term operator/(Term a, Term b) { return apply(Op::FDiv, {a, b}); }
inline Term operator!(Term a) { return apply(Op::BNot, {a}); }
inline Term operator<<(Term a, Term b) { return apply(Op::Shl, {a, b}); }
inline Term operator>>(Term a, Term b) { return apply(Op::Sar, {a, b}); }
inline Term operator>(Term a, Term b) { return b < a; }
inline Term operator>=(Term a, Term b) { return b <= a; }
inline Term shift_right_unsigned(Term a, Term b) { return apply(Op::Shr, {a, b}); }
inline Term select(Term condition, Term yes, Term no) { return apply(Op::Select, {condition, yes, no}); }
/// NaN gives `low`.
inline Term clamp(Term x, Term low, Term high) { return min(max(x, low), high); }
inline Term is_nan(Term x) { return not_equal(x, x); }
inline Term abs(Term x) { return x.kind() == Kind::Float ? apply(Op::FAbs, {x}) : max(x, -x); }
inline Term sqrt(Term x) { return apply(Op::FSqrt, {x}); }
inline Term floor(Term x) { return apply(Op::Floor, {x}); }
inline Term trunc(Term x) { return apply(Op::Trunc, {x}); }
inline Term to_float(Term x) { return apply(Op::ToFloat, {x}); }
inline Term round_to_int(Term x) { return apply(Op::RoundToInt, {x}); }
inline Term as_int(Term x) { return x.kind() == Kind::Int ? x : apply(Op::AsInt, {x}); }
inline Term as_float(Term x) { return x.kind() == Kind::Float ? x : apply(Op::AsFloat, {x}); }

constexpr uint32_t sign_bit = 0x80000000;

/// `x`, negated where `sign` has its top bit set.
inline Term flip_sign(Term x, Term sign) { return as_float(as_int(x) ^ (as_int(sign) & sign_bit)); }

/// The texture coordinate of the centre of pixel `position` (X or Y) along an axis of `size` pixels.
inline Term centre_of(Term position, Term size) { return (to_float(position) + 0.5F) / size; }

}  // namespace shd::ir
