#include "ir/integer_math.h"

namespace shd::ir {
namespace {

constexpr float two_to_31 = 0x1p31F;

Term truncate(Term x) { return apply(Op::TruncToInt, {x}); }

/// For 0 <= x < 2^32.
Term truncate_unsigned(Term x) {
    const Term low = truncate(x);
    return select(x < two_to_31, low, truncate(x - two_to_31) ^ sign_bit);
}

Term swap_groups(Term x, int size, uint32_t low_groups) {
    const Term lowered = shift_right_unsigned(x, size) & low_groups;
    return lowered | ((x & low_groups) << size);
}

Term negate_where(Term condition, Term x) { return select(condition, -x, x); }

}  // namespace

Term less_unsigned(Term a, Term b) {
    const auto biased = [](Term x) { return x.builder() != nullptr ? x ^ sign_bit : Term(*x.constant() ^ sign_bit); };
    const Term left = biased(a);
    return left < biased(b);
}

Term unsigned_to_float(Term x) {
    // Both halves convert exactly, so the sum is rounded once.
    const Term high = to_float(shift_right_unsigned(x, 16)) * 65536.0F;
    return high + to_float(x & 0xFFFF);
}

Term float_to_int(Term x) {
    const Term truncated = truncate(x);
    const Term saturated = select(x >= two_to_31, 0x7FFFFFFF, truncated);
    return select(is_nan(x), 0, saturated);
}

Term float_to_unsigned(Term x) {
    const Term truncated = truncate_unsigned(max(x, 0.0F));
    return select(x >= 0x1p32F, ~0U, truncated);
}

Division divide_unsigned(Term a, Term b) {
    if (const auto divisor = b.constant(); divisor && std::has_single_bit(*divisor))
        return {shift_right_unsigned(a, std::countr_zero(*divisor)), a & (*divisor - 1)};

    // The reciprocal is a little low, so no estimate overshoots. The first leaves less than 2^13
    // divisors over and the second less than two.
    const Term reciprocal = (1 - 0x1p-21F) / unsigned_to_float(b);
    const Term coarse = truncate_unsigned(unsigned_to_float(a) * reciprocal);
    const Term coarse_rest = a - coarse * b;
    const Term fine = truncate(unsigned_to_float(coarse_rest) * reciprocal);
    const Term rest = coarse_rest - fine * b;
    const Term done = less_unsigned(rest, b);
    const Term estimate = coarse + fine;
    const Term by_zero = equal(b, 0);
    return {select(by_zero, ~0U, select(done, estimate, estimate + 1)),
            select(by_zero, ~0U, select(done, rest, rest - b))};
}

Division divide_signed(Term a, Term b) {
    const Term dividend = abs(a);
    const Division magnitudes = divide_unsigned(dividend, abs(b));
    return {negate_where((a ^ b) < 0, magnitudes.quotient), negate_where(a < 0, magnitudes.remainder)};
}

Term count_bits(Term x) {
    const Term pairs = x - (shift_right_unsigned(x, 1) & 0x55555555);
    const Term high_pairs = shift_right_unsigned(pairs, 2) & 0x33333333;
    const Term nibbles = high_pairs + (pairs & 0x33333333);
    const Term bytes = (nibbles + shift_right_unsigned(nibbles, 4)) & 0x0F0F0F0F;
    return shift_right_unsigned(bytes * 0x01010101, 24);
}

Term reverse_bits(Term x) {
    x = swap_groups(x, 1, 0x55555555);
    x = swap_groups(x, 2, 0x33333333);
    x = swap_groups(x, 4, 0x0F0F0F0F);
    x = swap_groups(x, 8, 0x00FF00FF);
    return swap_groups(x, 16, 0x0000FFFF);
}

Term highest_bit(Term x) {
    for (int distance = 1; distance < 32; distance *= 2) x = x | shift_right_unsigned(x, distance);
    return count_bits(x) - 1;
}

Term lowest_bit(Term x) { return highest_bit(x & -x); }

}  // namespace shd::ir
