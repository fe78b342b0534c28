#include "ir/float_math.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

// Each polynomial is a minimax fit of the relative error over the reduced range named beside it.
namespace shd::ir {
namespace {

constexpr float pi = std::numbers::pi_v<float>;
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr int mantissa_bits = 23;

/// Horner's rule; the constant coefficient comes first.
Term polynomial(Term x, std::initializer_list<float> coefficients) {
    auto next = std::rbegin(coefficients);
    Term sum = *next++;
    for (; next != std::rend(coefficients); ++next) sum = sum * x + *next;
    return sum;
}

/// x + x^3 P(x^2)
Term odd_series(Term x, std::initializer_list<float> coefficients) {
    const Term square = x * x;
    const Term cube = square * x;
    return cube * polynomial(square, coefficients) + x;
}

/// An angle as a number of quarter turns, and the sine and cosine of what is left.
struct ReducedAngle {
    Term quarters;
    Term sine;
    Term cosine;

    explicit ReducedAngle(Term angle) : quarters(round_to_int(angle * (2 / pi))) {
        // pi/2 in pieces of 8 bits, whose products with up to 2^16 quarter turns are exact.
        const Term count = to_float(quarters);
        Term rest = angle;
        for (const float piece : {0x1.92p+0F, 0x1.fap-12F, 0x1.54p-20F, 0x1.10b46p-30F}) rest = rest - count * piece;
        // Beyond that the rest is inaccurate, but the results stay within -1..1. NaN passes.
        rest = min(1.0F, max(-1.0F, rest));
        sine = odd_series(rest, {-0.166666538F, 0.00833213143F, -0.000195108398F});  // |x| < pi/4
        cosine = polynomial(rest * rest, {1.0F, -0.5F, 0.0416666195F, -0.00138866785F, 2.43822506e-05F});
    }

    Term sine_at(Term turned) const {
        const Term magnitude = select(equal(turned & 1, 0), sine, cosine);
        return flip_sign(magnitude, turned << 30);
    }
};

/// The same by half turns, which needs only one polynomial for each function. Near a zero of the cosine its error is
/// small, but not in proportion.
struct HalfTurns {
    Term turns;
    Term rest;  ///< |x| < pi/2

    explicit HalfTurns(Term angle) : turns(round_to_int(angle * (1 / pi))), rest(angle) {
        const Term count = to_float(turns);
        for (const float piece : {0x1.92p+1F, 0x1.fbp-11F, 0x1.5110b4p-21F}) rest = rest - count * piece;
    }

    Term sine() const { return turned(odd_series(rest, {-0.16666657F, 0.008333F, -0.00019805366F, 2.5985e-06F})); }
    Term cosine() const {
        return turned(
            polynomial(rest * rest, {1.0F, -0.5F, 0.041666657F, -0.0013888552F, 2.4768138e-05F, -2.616962e-07F}));
    }
    /// NaN passes.
    Term turned(Term value) const { return min(1.0F, max(-1.0F, as_float(as_int(value) ^ (turns << 31)))); }
};

/// The arcsine of |x| up to 1/2; beyond that, half the arccosine.
Term reduced_arcsine(Term x, Term is_small) {
    const Term reduced = select(is_small, abs(x), sqrt(0.5F - 0.5F * abs(x)));
    return odd_series(reduced, {0.166667536F, 0.0749524161F, 0.0454770997F, 0.0241475999F, 0.0422185659F});
}

/// For a positive, normal, finite x.
Term log2_of_normal(Term x) {
    constexpr uint32_t sqrt_half = 0x3F3504F3;
    const Term exponent = (as_int(x) - sqrt_half) >> mantissa_bits;
    const Term t = as_float(as_int(x) - (exponent << mantissa_bits)) - 1.0F;  // sqrt(1/2) <= 1 + t < sqrt(2)
    const Term quotient = polynomial(t, {1.4426949F, -0.721352816F, 0.480923235F, -0.360239625F, 0.287098706F,
                                         -0.24887687F, 0.234042332F, -0.145811617F});
    return t * quotient + to_float(exponent);
}

/// Takes everything below the smallest normal number, negatives too, as 0.
Term log2_from_zero(Term x) {
    const Term unless_huge = select(x < infinity, log2_of_normal(x), x);
    return select(x < std::numeric_limits<float>::min(), -infinity, unless_huge);
}

Term integer_power(Term base, uint32_t exponent) {
    if (exponent == 1) return base;
    const Term half = integer_power(base, exponent / 2);
    return exponent % 2 == 0 ? half * half : half * half * base;
}

/// The same products as `integer_power`, for an exponent of `bits` bits that is known only at run time.
Term integer_power(Term base, Term exponent, int bits) {
    const auto has_bit = [&](int n) { return !equal(exponent & (1 << n), 0); };
    Term product = select(has_bit(bits - 1), base, 1.0F);
    for (int n = bits - 2; n >= 0; --n) {
        const Term square = product * product;
        const Term with_base = square * base;
        product = select(has_bit(n), with_base, square);
    }
    return product;
}

Term power_by_logarithm(Term base, Term exponent) {
    // The logarithm of 1 times an infinite exponent must be 0. NaN passes.
    constexpr float largest = std::numeric_limits<float>::max();
    const Term finite = min(largest, max(-largest, exponent));
    return exp2(log2_from_zero(base) * finite);
}

/// Each choice here depends on the exponent alone, so where that is a parameter, only one arm reaches the kernel.
Term any_power(Term base, Term exponent) {
    const Term is_whole = equal(trunc(exponent), exponent);
    const Term whole = select(is_whole, round_to_int(exponent), 0);  // what overflows is even, and converts so
    const Term magnitude = power_by_logarithm(select(is_whole, abs(base), base), exponent);
    const Term is_even = equal(whole & 1, 0);
    const Term general = select(is_even, magnitude, flip_sign(magnitude, base));

    // 3^16 has more bits than a float. So from there on only powers of two are exact, and the logarithm gives those.
    constexpr int exact_bits = 4;
    const Term is_small = is_whole & (abs(exponent) < float{1 << exact_bits});
    const Term count = select(is_small, whole, 0);
    const Term product = integer_power(base, abs(count), exact_bits);
    const Term inverse = 1.0F / product;
    return select(is_small, select(count < 0, inverse, product), general);
}

Term uniform_power(Term base, Term exponent) {
    const auto bits = exponent.constant();
    if (!bits) return any_power(base, exponent);
    const auto power = std::bit_cast<float>(*bits);
    if (power == 0) return {*base.builder(), base.builder()->constant(1.0F)};
    if (power == 0.5F) return sqrt(max(0.0F, base));
    if (power != std::trunc(power)) return power_by_logarithm(base, exponent);
    // The error of a product grows with the exponent, and past this the logarithm does better.
    constexpr float longest_product = 256;
    if (std::fabs(power) > longest_product) return any_power(base, exponent);
    const Term product = integer_power(base, static_cast<uint32_t>(std::fabs(power)));
    return power > 0 ? product : 1.0F / product;
}

Term ignoring_nan(Term (*choose)(Term, Term), Term a, Term b) {
    if (a.constant() && !b.constant()) std::swap(a, b);
    return select(is_nan(b), a, choose(a, b));
}

}  // namespace

Term min_number(Term a, Term b) { return ignoring_nan(min, a, b); }
Term max_number(Term a, Term b) { return ignoring_nan(max, a, b); }

Term fmod(Term x, Term y) {
    const Term dividend = abs(x);
    const Term divisor = abs(y);
    const Term whole = trunc(dividend / divisor);
    // The quotient may have rounded up to a whole number, which leaves the rest just below zero.
    const Term rest = max(0.0F, dividend - whole * divisor);
    return flip_sign(select(dividend < divisor, dividend, rest), x);
}

Term sin(Term x) {
    if (x.builder()->rules().relaxed) return HalfTurns(x).sine();
    const ReducedAngle angle(x);
    return angle.sine_at(angle.quarters);
}

Term cos(Term x) {
    if (x.builder()->rules().relaxed) return HalfTurns(x).cosine();
    const ReducedAngle angle(x);
    return angle.sine_at(angle.quarters + 1);
}

Term tan(Term x) {
    const ReducedAngle angle(x);
    const Term even = equal(angle.quarters & 1, 0);
    const Term numerator = select(even, angle.sine, -angle.cosine);
    return numerator / select(even, angle.cosine, angle.sine);
}

Term asin(Term x) {
    const Term is_small = abs(x) <= 0.5F;
    const Term angle = reduced_arcsine(x, is_small);
    return flip_sign(select(is_small, angle, pi / 2 - 2.0F * angle), x);
}

Term acos(Term x) {
    const Term is_small = abs(x) <= 0.5F;
    const Term angle = flip_sign(reduced_arcsine(x, is_small), x);
    const Term from_end = select(x < 0.0F, pi, 0.0F) + 2.0F * angle;
    return select(is_small, pi / 2 - angle, from_end);
}

Term atan(Term x) { return atan2(x, {*x.builder(), x.builder()->constant(1.0F)}); }

Term atan2(Term y, Term x) {
    const Term across = abs(x);
    const Term up = abs(y);
    const Term steep = across < up;
    const Term shorter = select(steep, across, up);
    const Term longer = select(steep, up, across);
    // Equal sides are not divided, since both may be 0 or infinite.
    const Term diagonal = select(equal(longer, 0.0F), 0.0F, 1.0F);
    const Term slope = select(equal(across, up), diagonal, shorter / longer);
    const Term octant = odd_series(slope, {-0.333323926F, 0.199742138F, -0.140413269F, 0.0996847227F, -0.0602031164F,
                                           0.0247340538F, -0.00482253172F});  // 0 <= x <= 1
    const Term quadrant = select(steep, pi / 2 - octant, octant);
    const Term half = select(x < 0.0F, pi - quadrant, quadrant);
    return select(y < 0.0F, -half, half);
}

Term sinh(Term x) {
    const Term half_growth = exp2(abs(x) * std::numbers::log2e_v<float> - 1.0F);
    const Term far = flip_sign(half_growth - 0.25F / half_growth, x);
    const Term near = odd_series(x, {0.166667178F, 0.00833021104F, 0.000203774049F});
    return select(abs(x) < 1.0F, near, far);
}

Term cosh(Term x) {
    const Term half_growth = exp2(abs(x) * std::numbers::log2e_v<float> - 1.0F);
    return half_growth + 0.25F / half_growth;
}

Term tanh(Term x) {
    const Term far = flip_sign(1.0F - 2.0F / (exp(2.0F * abs(x)) + 1.0F), x);
    const Term near = odd_series(x, {-0.333332837F, 0.133315012F, -0.0537444316F, 0.0206538066F, -0.00572082074F});
    return select(abs(x) < 0.625F, near, far);
}

Term exp2(Term x) {
    // The scale is half of 2^whole and the polynomial is doubled, so that the two ends of the clamp
    // give exactly 0 and infinity and 2^127.9 stays finite. NaN passes.
    const Term clamped = min(129.0F, max(-126.0F, x));
    const Term whole = round_to_int(clamped);
    const Term twice_rest =
        polynomial(clamped - to_float(whole),  // |x| <= 1/2
                   {2.0F, 1.386294008F, 0.480444848F, 0.1110146716F, 0.01934302598F, 0.00265294546F});
    return twice_rest * as_float((whole + 126) << mantissa_bits);
}

Term exp(Term x) { return exp2(x * std::numbers::log2e_v<float>); }

Term log2(Term x) {
    const Term logarithm = log2_from_zero(x);
    return select(x < 0.0F, not_a_number, logarithm);
}

Term pow(Term base, Term exponent) {
    Builder& out = *base.builder();
    const Value exponents = exponent.in(out);
    const Inst vector = out[exponents];
    const auto is_constant = [&](Value v) { return out[v].op == Op::Const; };
    const auto operands = vector.operands();
    if (vector.op != Op::Compose || std::none_of(operands.begin(), operands.end(), is_constant))
        return uniform_power(base, exponent);

    std::array<Lane, max_width> powers;
    for (unsigned i = 0; i < vector.width; ++i) {
        const Term one_base(out, out.scalar(out.lane(base.value(), i)));
        powers[i] = {uniform_power(one_base, {out, out.scalar(vector.composed(i))}).value()};
    }
    return {out, out.compose({powers.data(), vector.width})};
}

Term to_half(Term x) {
    // Direct3D rounds towards zero here, so overflow gives the largest finite half.
    const Term magnitude = abs(x);
    const Term normal = (as_int(min(magnitude, 65504.0F)) >> 13) - ((127 - 15) << 10);
    const Term subnormal = apply(Op::TruncToInt, {magnitude * 0x1p24F});
    const Term finite = select(magnitude < 0x1p-14F, subnormal, normal);
    const Term number = select(magnitude < infinity, finite, 0x7C00) | (shift_right_unsigned(as_int(x), 16) & 0x8000);
    return select(is_nan(x), 0x7FFF, number);
}

Term to_nearest_half(Term x) {
    const Term bits = as_int(min(abs(x), 65536.0F));
    const Term to_even = bits + 0xFFF;
    const Term normal = ((to_even + ((bits >> 13) & 1)) >> 13) - ((127 - 15) << 10);
    const Term subnormal = round_to_int(abs(x) * 0x1p24F);
    const Term magnitude = select(abs(x) < 0x1p-14F, subnormal, normal);
    const Term number = magnitude | (shift_right_unsigned(as_int(x), 16) & 0x8000);
    return select(is_nan(x), 0x7E00, number);
}

Term from_half(Term bits) {
    const Term magnitude = bits & 0x7FFF;
    const Term rebias = select(magnitude < 0x7C00, (127 - 15) << mantissa_bits, (255 - 31) << mantissa_bits);
    const Term normal = as_float((magnitude << 13) + rebias);
    const Term subnormal = to_float(magnitude) * 0x1p-24F;
    return flip_sign(select(magnitude < 0x400, subnormal, normal), bits << 16);
}

}  // namespace shd::ir
