// Interval arithmetic, with a flag for NaN. It makes one sweep and knows nothing of what loops carry, since the clamps
// that matter stand in straight code.
#include "ir/range.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace shd::ir {
namespace {

constexpr double int_min = -0x1p31;
constexpr double int_max = 0x1p31 - 1;
constexpr Range any_int{int_min, int_max, false};

Range between(double a, double b) { return {std::min(a, b), std::max(a, b), false}; }

Range either(Range a, Range b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high), a.maybe_nan || b.maybe_nan};
}

/// Rounding is monotonic, so the rounded bounds bound the rounded results. A result that underflows
/// may be flushed to zero.
Range rounded(Range exact) {
    const auto bound = [](double x, double if_tiny) {
        if (std::fabs(x) < std::numeric_limits<float>::min()) return if_tiny;
        return std::fabs(x) > std::numeric_limits<float>::max() ? x * Range::infinity : double{static_cast<float>(x)};
    };
    constexpr double tiny = std::numeric_limits<float>::min();
    const bool overflows = std::max(-exact.low, exact.high) > std::numeric_limits<float>::max();
    if (overflows) return {exact.low >= 0 ? 0 : -Range::infinity, exact.high <= 0 ? 0 : Range::infinity, false};
    return {bound(exact.low, exact.low < 0 ? -tiny : 0), bound(exact.high, exact.high > 0 ? tiny : 0), false};
}

Range unwrapped(Range exact) { return exact.within(int_min, int_max) ? exact : any_int; }

Range sum(Range a, Range b) { return between(a.low + b.low, a.high + b.high); }
Range negated(Range a) { return {-a.high, -a.low, a.maybe_nan}; }

template <class Function> Range over_corners(Range a, Range b, Function f) {
    return either(between(f(a.low, b.low), f(a.low, b.high)), between(f(a.high, b.low), f(a.high, b.high)));
}

Range product(Range a, Range b) { return over_corners(a, b, std::multiplies{}); }

Range magnitude(Range a) { return {std::max({0.0, a.low, -a.high}), std::max(-a.low, a.high), a.maybe_nan}; }

/// As `fmin`: a NaN on either side gives `b`.
Range minimum(Range a, Range b) {
    return {std::min(a.low, b.low), a.maybe_nan ? b.high : std::min(a.high, b.high), b.maybe_nan};
}

Range whole(Range a) { return {std::floor(a.low), std::ceil(a.high), a.maybe_nan}; }

Range shifted_right(Range a, Range count, bool is_signed) {
    if (count.low != count.high || !count.within(0, 31)) return a.low >= 0 ? between(0, a.high) : any_int;
    const double divisor = std::exp2(count.low);
    if (is_signed || a.low >= 0) return between(std::floor(a.low / divisor), std::floor(a.high / divisor));
    return unwrapped(between(0, 0x1p32 / divisor - 1));
}

Range float_range(const Inst& inst, Range a, Range b, Range c) {
    const bool finite = a.is_finite() && b.is_finite();
    switch (inst.op) {
    case Op::Const: {
        const double value = std::bit_cast<float>(inst.imm);
        return std::isnan(value) ? Range{} : between(value, value);
    }
    case Op::FAdd: return finite ? rounded(sum(a, b)) : Range{};
    case Op::FSub: return finite ? rounded(sum(a, negated(b))) : Range{};
    case Op::FMul:
        if (!finite) return {};
        return rounded(inst.args[0] == inst.args[1] ? product(magnitude(a), magnitude(a)) : product(a, b));
    case Op::FDiv: return finite && (b.low > 0 || b.high < 0) ? rounded(over_corners(a, b, std::divides{})) : Range{};
    case Op::FMulAdd: return finite && c.is_finite() ? rounded(sum(product(a, b), c)) : Range{};
    case Op::FMulSub: return finite && c.is_finite() ? rounded(sum(product(a, b), negated(c))) : Range{};
    case Op::FNegMulAdd: return finite && c.is_finite() ? rounded(sum(negated(product(a, b)), c)) : Range{};
    case Op::FMin: return minimum(a, b);
    case Op::FMax: return negated(minimum(negated(a), negated(b)));
    case Op::FNeg: return negated(a);
    case Op::FAbs: return magnitude(a);
    case Op::FSqrt:
        return a.is_finite() && a.low >= 0 ? rounded(between(std::sqrt(a.low), std::sqrt(a.high))) : Range{};
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc:
    case Op::Round: return whole(a);
    case Op::ToFloat: return rounded(a);
    case Op::Select: return either(b, c);
    default: return {};
    }
}

Range integer_range(const Inst& inst, Range a, Range b, Range c) {
    switch (inst.op) {
    case Op::Const: return between(static_cast<int32_t>(inst.imm), static_cast<int32_t>(inst.imm));
    case Op::X:
    case Op::Y: return between(0, 1 << 30);
    case Op::IAdd: return unwrapped(sum(a, b));
    case Op::ISub: return unwrapped(sum(a, negated(b)));
    case Op::IMul: return unwrapped(product(a, b));
    case Op::IDot16:
        if (a.within(0, INT16_MAX) && b.within(0, INT16_MAX)) return product(a, b);
        return b.within(1, 1) || b.within(0x10000, 0x10000) ? between(INT16_MIN, INT16_MAX) : any_int;
    case Op::IMin: return minimum(a, b);
    case Op::IMax: return negated(minimum(negated(a), negated(b)));
    case Op::And:
        if (a.low < 0 && b.low < 0) return any_int;
        return between(0, std::min(a.low < 0 ? int_max : a.high, b.low < 0 ? int_max : b.high));
    case Op::Shl:
        if (b.low != b.high || !b.within(0, 31)) return any_int;
        return unwrapped(between(a.low * std::exp2(b.low), a.high * std::exp2(b.low)));
    case Op::Shr: return shifted_right(a, b, false);
    case Op::Sar: return shifted_right(a, b, true);
    case Op::Load: return unwrapped(between(0, inst.memory().largest()));
    case Op::Widen16: return between(INT16_MIN, INT16_MAX);
    case Op::Saturate:
    case Op::Byte: return between(0, 255);
    case Op::TruncToInt: return unwrapped(whole(a));
    case Op::RoundToInt: return unwrapped({std::rint(a.low), std::rint(a.high), a.maybe_nan});
    case Op::Select: return either(b, c);
    default: return any_int;
    }
}

}  // namespace

// A phi is left unknown on purpose. Its inactive lanes may hold anything, and a clamp after it may be
// what keeps a load in bounds.
Range range_of(const Inst& inst, std::span<const Range, 4> operands) {
    if (inst.kind == Kind::Float) return float_range(inst, operands[0], operands[1], operands[2]);
    if (inst.kind == Kind::Int) return integer_range(inst, operands[0], operands[1], operands[2]);
    return {};
}

ValueMap<Range> find_ranges(const Program& program) {
    ValueMap<Range> ranges(program);
    for (const Value v : program.values()) {
        const Inst& inst = program[v];
        std::array<Range, 4> operands;
        for (size_t n = 0; n < operands.size() && n < inst.arity(); ++n) operands[n] = ranges[inst.args[n]];
        ranges[v] = range_of(inst, operands);
    }
    return ranges;
}

}  // namespace shd::ir
