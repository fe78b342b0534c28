#include "semantics/intrinsics.h"

#include <limits>
#include <numbers>

#include "ir/float_math.h"
#include "ir/integer_math.h"

namespace shd::semantics {
namespace {

using namespace ir;
using enum Intrinsic::Domain;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float pi = std::numbers::pi_v<float>;

Term component(Term vector, unsigned n) {
    Builder& out = *vector.builder();
    return {out, out.scalar(out.lane(vector.value(), n))};
}

Term vector_of(Builder& out, std::initializer_list<Term> scalars) {
    Lanes lanes;
    for (const Term scalar : scalars) lanes.push_back({scalar.in(out)});
    return {out, out.compose(lanes)};
}

Term dot(Term a, Term b, unsigned size) {
    const Term products = a * b;
    Term sum = component(products, 0);
    for (unsigned n = 1; n < size; ++n) sum = sum + component(products, n);
    return sum;
}

Term length(Term a, unsigned size) { return size == 1 ? abs(a) : sqrt(dot(a, a, size)); }
Term saturate(Term x) { return clamp(x, 0.0F, 1.0F); }
Term less(Term a, Term b, Base base) { return base == Base::Uint ? less_unsigned(a, b) : a < b; }
Term at_most(Term a, Term b, Base base) { return is_real(base) ? a <= b : !less(b, a, base); }

Term smaller(Term a, Term b, Base base) {
    return is_real(base) ? min_number(a, b) : base == Base::Uint ? select(less_unsigned(a, b), a, b) : min(a, b);
}

Term larger(Term a, Term b, Base base) {
    return is_real(base) ? max_number(a, b) : base == Base::Uint ? select(less_unsigned(a, b), b, a) : max(a, b);
}

Division divide(Operands& a) { return a.base == Base::Uint ? divide_unsigned(a[0], a[1]) : divide_signed(a[0], a[1]); }

Term sign(Operands& a) {
    if (a.base == Base::Uint) return select(equal(a[0], 0), 0, 1);
    const Term zero = is_real(a.base) ? Term(0.0F) : Term(0);
    const Term unless_positive = select(a[0] < zero, -1, 0);
    return select(zero < a[0], 1, unless_positive);
}

Term smoothstep(Operands& a) {
    const Term span = a[1] - a[0];
    const Term t = saturate((a[2] - a[0]) / span);
    const Term square = t * t;
    return square * (3.0F - 2.0F * t);
}

Term frac(Operands& a) {
    // Just below a negative whole number the difference would round up to 1.
    return min(1 - 0x1p-24F, a[0] - floor(a[0]));
}

Term frexp(Operands& a) {
    const Term is_zero = equal(a[0], 0.0F);
    a[1] = select(is_zero, 0.0F, to_float(((as_int(a[0]) >> 23) & 255) - 126));
    return select(is_zero, 0.0F, as_float((as_int(a[0]) & 0x007FFFFF) | 0x3F000000));
}

Term cross(Operands& a) {
    Builder& out = *a[0].builder();
    const auto turned = [&](Term v, unsigned by) {
        return vector_of(out, {component(v, by % 3), component(v, (by + 1) % 3), component(v, (by + 2) % 3)});
    };
    const auto product = [&](unsigned left, unsigned right) {
        const Term factor = turned(a[0], left);
        return factor * turned(a[1], right);
    };
    const Term forward = product(1, 2);
    return forward - product(2, 1);
}

Term refract(Operands& a) {
    const Term cosine = dot(a[1], a[0], a.size);
    const Term sine_squared = 1.0F - cosine * cosine;
    const Term k = 1.0F - a[2] * a[2] * sine_squared;
    const Term along_normal = (a[2] * cosine + sqrt(k)) * a[1];
    return select(k < 0.0F, 0.0F, a[2] * a[0] - along_normal);
}

Term lit(Operands& a) {
    const Term specular = select((a[0] < 0.0F) | (a[1] < 0.0F), 0.0F, pow(a[1], a[2]));
    return vector_of(*a[0].builder(), {1.0F, max(a[0], 0.0F), specular, 1.0F});
}

Term dst(Operands& a) {
    return vector_of(*a[0].builder(), {1.0F, component(a[0] * a[1], 1), component(a[0], 2), component(a[1], 3)});
}

Term colour_to_bytes(Operands& a) {
    const Term bgra =
        vector_of(*a[0].builder(), {component(a[0], 2), component(a[0], 1), component(a[0], 0), component(a[0], 3)});
    return float_to_int(bgra * 255.001953F);
}

/// The right pixel of the quad less the left, or the lower less the upper.
Term derivative(Term value, uint32_t axis) {
    Builder& out = *value.builder();
    const Term other = apply(Op::Neighbour, {value}, axis);
    const Term is_first = equal(Term(out, out.emit(axis == 0 ? Op::X : Op::Y)) & 1, 0);
    const Term forward = other - value;
    return select(is_first, forward, value - other);
}

Term ddx(Operands& a) { return derivative(a[0], 0); }
Term ddy(Operands& a) { return derivative(a[0], 1); }

Term fwidth(Operands& a) {
    const Term across = abs(ddx(a));
    return across + abs(ddy(a));
}

Term scalar_at(const WholeOperands& a, size_t operand, size_t n) { return {a.out, a.out.scalar(a.values[operand][n])}; }

template <Op join> Lanes reduce(const WholeOperands& a) {
    Term result = scalar_at(a, 0, 0);
    for (size_t n = 1; n < a.values[0].size(); ++n) result = apply(join, {result, scalar_at(a, 0, n)});
    return {{result.value()}};
}

/// A vector is a row on the left and a column on the right.
Lanes multiply(const WholeOperands& a) {
    const Type& left = *a.types[0];
    const Type& right = *a.types[1];
    const bool by_vector = right.kind != Type::Matrix;
    const uint32_t columns = by_vector ? 1 : right.columns;
    const uint32_t inner = std::min(left.columns, by_vector ? right.columns : right.rows);
    const auto pack = [&](const Lanes& lanes, size_t first, size_t count) {
        return Term(a.out, a.out.compose(std::span(lanes).subspan(first, count)));
    };
    Lanes product;
    for (size_t row = 0; row < left.rows; ++row) {
        Term sum;
        for (size_t k = 0; k < (by_vector ? 1 : inner); ++k) {
            const Term factor = pack(a.values[0], row * left.columns + k, by_vector ? inner : 1);
            const Term other = pack(a.values[1], k * columns, by_vector ? inner : columns);
            sum = by_vector ? dot(factor, other, inner) : k == 0 ? factor * other : sum + factor * other;
        }
        for (unsigned column = 0; column < columns; ++column) product.push_back(a.out.lane(sum.value(), column));
    }
    return product;
}

Lanes transpose(const WholeOperands& a) {
    const Type& type = *a.types[0];
    Lanes turned;
    for (uint32_t n = 0; n < type.size(); ++n)
        turned.push_back(a.values[0][n % type.rows * type.columns + n / type.rows]);
    return turned;
}

/// Expands along `row`, over the columns whose bits are set.
Term minor(const WholeOperands& a, uint32_t row, unsigned columns) {
    Term sum;
    for (unsigned column = 0, seen = 0; column < 4; ++column) {
        const unsigned others = columns & ~(1U << column);
        if (others == columns) continue;
        Term term = scalar_at(a, 0, size_t{row} * a.types[0]->columns + column);
        if (others != 0) term = term * minor(a, row + 1, others);
        sum = seen == 0 ? term : seen % 2 == 0 ? sum + term : sum - term;
        ++seen;
    }
    return sum;
}

Lanes determinant(const WholeOperands& a) {
    return {{minor(a, 0, (1U << std::min(a.types[0]->rows, a.types[0]->columns)) - 1).value()}};
}

Lanes same(const WholeOperands& a) {
    Term all(a.out, a.out.constant(true));
    for (size_t n = 0; n < a.values[0].size(); ++n) {
        const Term first = scalar_at(a, 0, n);
        all = all & equal(first, scalar_at(a, 1, n));
    }
    return {{all.value()}};
}

template <Term (*function)(Term)> Term unary(Operands& a) { return function(a[0]); }
template <Term (*function)(Term, Term)> Term binary(Operands& a) { return function(a[0], a[1]); }
template <Op op> Term primitive(Operands& a) { return apply(op, {a[0]}); }

// clang-format off
constexpr auto table = std::to_array<Intrinsic>({
    {"+",  "TTT", Numeric, binary<operator+>},
    {"-",  "TTT", Numeric, binary<operator- >},
    {"*",  "TTT", Numeric, binary<operator*>},
    {"/",  "TTT", Numeric, [](Operands& a) { return is_real(a.base) ? a[0] / a[1] : divide(a).quotient; }},
    {"%",  "TTT", Numeric, [](Operands& a) { return is_real(a.base) ? fmod(a[0], a[1]) : divide(a).remainder; }},
    {"<",  "BTT", Numeric, [](Operands& a) { return less(a[0], a[1], a.base); }},
    {">",  "BTT", Numeric, [](Operands& a) { return less(a[1], a[0], a.base); }},
    {"<=", "BTT", Numeric, [](Operands& a) { return at_most(a[0], a[1], a.base); }},
    {">=", "BTT", Numeric, [](Operands& a) { return at_most(a[1], a[0], a.base); }},
    {"==", "BTT", Any,     binary<equal>},
    {"!=", "BTT", Any,     binary<not_equal>},
    {"&&", "TTT", Logical, binary<operator&>},
    {"||", "TTT", Logical, binary<operator|>},
    {"&",  "TTT", Integer, binary<operator&>},
    {"|",  "TTT", Integer, binary<operator|>},
    {"^",  "TTT", Integer, binary<operator^>},
    {"<<", "TTT", Shift,   [](Operands& a) { return a[0] << (a[1] & 31); }},
    {">>", "TTT", Shift,   [](Operands& a) { return apply(a.base == Base::Uint ? Op::Shr : Op::Sar, {a[0], a[1] & 31}); }},
    {"+",  "TT",  Numeric, [](Operands& a) { return a[0]; }},
    {"-",  "TT",  Numeric, [](Operands& a) { return -a[0]; }},
    {"!",  "TT",  Logical, primitive<Op::BNot>},
    {"~",  "TT",  Integer, [](Operands& a) { return a[0] ^ ~0U; }},

    {"abs",        "TT",   Numeric, [](Operands& a) { return a.base == Base::Uint ? a[0] : abs(a[0]); }},
    {"sign",       "IT",   Numeric, sign},
    {"min",        "TTT",  Numeric, [](Operands& a) { return smaller(a[0], a[1], a.base); }},
    {"max",        "TTT",  Numeric, [](Operands& a) { return larger(a[0], a[1], a.base); }},
    {"clamp",      "TTTT", Numeric, [](Operands& a) { return smaller(larger(a[0], a[1], a.base), a[2], a.base); }},
    {"mad",        "TTTT", Numeric, [](Operands& a) { return a[0] * a[1] + a[2]; }},
    {"fma",        "TTTT", Real,    [](Operands& a) { return a[0] * a[1] + a[2]; }},
    {"saturate",   "TT",   Real,    unary<saturate>},
    {"lerp",       "TTTT", Real,    [](Operands& a) { return (a[1] - a[0]) * a[2] + a[0]; }},
    {"step",       "TTT",  Real,    [](Operands& a) { return select(a[0] <= a[1], 1.0F, 0.0F); }},
    {"smoothstep", "TTTT", Real,    smoothstep},
    {"floor",      "TT",   Real,    primitive<Op::Floor>},
    {"ceil",       "TT",   Real,    primitive<Op::Ceil>},
    {"trunc",      "TT",   Real,    primitive<Op::Trunc>},
    {"round",      "TT",   Real,    primitive<Op::Round>},
    {"frac",       "TT",   Real,    frac},
    {"fmod",       "TTT",  Real,    binary<fmod>},
    {"mod()",      "TTT",  Real,    [](Operands& a) { return a[0] - floor(a[0] / a[1]) * a[1]; }},  // GLSL's
    {"modf",       "TTO",  Real,    [](Operands& a) { a[1] = trunc(a[0]); return a[0] - a[1]; }},
    {"frexp",      "TTO",  Real,    frexp},
    {"ldexp",      "TTT",  Real,    [](Operands& a) { return a[0] * exp2(a[1]); }},
    {"rcp",        "TT",   Real,    [](Operands& a) { return 1.0F / a[0]; }},
    {"sqrt",       "TT",   Real,    primitive<Op::FSqrt>},
    {"rsqrt",      "TT",   Real,    [](Operands& a) { return 1.0F / sqrt(a[0]); }},
    {"isnan",      "BT",   Real,    unary<is_nan>},
    {"isinf",      "BT",   Real,    [](Operands& a) { return equal(abs(a[0]), infinity); }},
    {"isfinite",   "BT",   Real,    [](Operands& a) { return abs(a[0]) < infinity; }},

    {"exp",     "TT",   Real, unary<exp>},
    {"exp2",    "TT",   Real, unary<exp2>},
    {"log",     "TT",   Real, [](Operands& a) { return log2(a[0]) * std::numbers::ln2_v<float>; }},
    {"log2",    "TT",   Real, unary<log2>},
    {"log10",   "TT",   Real, [](Operands& a) { return log2(a[0]) * static_cast<float>(std::numbers::ln2 / std::numbers::ln10); }},
    {"pow",     "TTT",  Real, binary<pow>},
    {"radians", "TT",   Real, [](Operands& a) { return a[0] * (pi / 180); }},
    {"degrees", "TT",   Real, [](Operands& a) { return a[0] * static_cast<float>(180 / std::numbers::pi); }},
    {"sin",     "TT",   Real, unary<sin>},
    {"cos",     "TT",   Real, unary<cos>},
    {"sincos",  "-TOO", Real, [](Operands& a) { a[1] = sin(a[0]); return a[2] = cos(a[0]); }},
    {"tan",     "TT",   Real, unary<tan>},
    {"asin",    "TT",   Real, unary<asin>},
    {"acos",    "TT",   Real, unary<acos>},
    {"atan",    "TT",   Real, unary<atan>},
    {"atan2",   "TTT",  Real, binary<atan2>},
    {"sinh",    "TT",   Real, unary<sinh>},
    {"cosh",    "TT",   Real, unary<cosh>},
    {"tanh",    "TT",   Real, unary<tanh>},

    {"dot",         "sVV",  Numeric, [](Operands& a) { return dot(a[0], a[1], a.size); }},
    {"length",      "sV",   Real,    [](Operands& a) { return length(a[0], a.size); }},
    {"distance",    "sVV",  Real,    [](Operands& a) { return length(a[0] - a[1], a.size); }},
    {"normalize",   "TV",   Real,    [](Operands& a) { return a[0] / length(a[0], a.size); }},
    {"cross",       "333",  Real,    cross},
    {"reflect",     "TVV",  Real,    [](Operands& a) { return a[0] - dot(a[0], a[1], a.size) * 2.0F * a[1]; }},
    {"refract",     "TVVs", Real,    refract},
    {"faceforward", "TVVV", Real,    [](Operands& a) { return a[0] * select(dot(a[1], a[2], a.size) < 0.0F, 1.0F, -1.0F); }},
    {"lit",         "4SSS", Real,    lit},
    {"dst",         "444",  Real,    dst},
    {"D3DCOLORtoUBYTE4", "I4", Real, colour_to_bytes},
    {"project()",   "44",   Real,    [](Operands& a) { return a[0] / component(a[0], 3); }},  // for tex2Dproj; no shader can name it
    {"all",         "bM",   Logical, nullptr, reduce<Op::BAnd>},
    {"any",         "bM",   Logical, nullptr, reduce<Op::BOr>},
    {"same()",      "bMM",  Any,     nullptr, same},  // GLSL's ==, of any two values of one type
    {"mul",         "?MM",  Numeric, nullptr, multiply},
    {"transpose",   "?M",   Any,     nullptr, transpose},
    {"determinant", "sM",   Real,    nullptr, determinant},

    {"asfloat",      "FT", Bits,     unary<as_float>},
    {"asint",        "IT", Bits,     unary<as_int>},
    {"asuint",       "UT", Bits,     unary<as_int>},
    {"f32tof16",     "UT", Real,     unary<to_half>},
    {"f16tof32",     "FT", Unsigned, unary<from_half>},
    {"countbits",    "UT", Unsigned, unary<count_bits>},
    {"reversebits",  "UT", Unsigned, unary<reverse_bits>},
    {"firstbitlow",  "TT", Integer,  unary<lowest_bit>},
    {"firstbithigh", "TT", Integer,  [](Operands& a) { return highest_bit(a.base == Base::Uint ? a[0] : a[0] ^ (a[0] >> 31)); }},

    {"ddx",        "TT", Real, ddx},
    {"ddy",        "TT", Real, ddy},
    {"ddx_fine",   "TT", Real, ddx},
    {"ddy_fine",   "TT", Real, ddy},
    {"ddx_coarse", "TT", Real, ddx},
    {"ddy_coarse", "TT", Real, ddy},
    {"fwidth",     "TT", Real, fwidth},
});
// clang-format on

}  // namespace

std::span<const Intrinsic> all_intrinsics() { return table; }

const Intrinsic* find_intrinsic(std::string_view name, size_t argument_count) {
    const Intrinsic* found = nullptr;
    for (const Intrinsic& intrinsic : table) {
        if (intrinsic.name != name) continue;
        found = &intrinsic;
        if (intrinsic.signature.size() == argument_count + 1) break;
    }
    return found;
}

Term convert(Term value, Base from, Base to) {
    if (kind_of(from) == kind_of(to)) return value;
    if (to == Base::Bool) return not_equal(value, is_real(from) ? Term(0.0F) : Term(0));
    if (from == Base::Bool) return is_real(to) ? select(value, 1.0F, 0.0F) : select(value, 1, 0);
    if (is_real(to)) return from == Base::Uint ? unsigned_to_float(value) : to_float(value);
    return to == Base::Uint ? float_to_unsigned(value) : float_to_int(value);
}

}  // namespace shd::semantics
