#pragma once

#include "ir/term.h"

/// Integer functions that SIMD hardware lacks, written once as IR.
namespace shd::ir {

Term less_unsigned(Term a, Term b);
Term unsigned_to_float(Term x);
/// Both truncate and saturate, and give 0 for NaN.
Term float_to_int(Term x);
Term float_to_unsigned(Term x);

struct Division {
    Term quotient;
    Term remainder;
};

/// Division by zero gives all ones for both results, as in Direct3D.
Division divide_unsigned(Term a, Term b);
/// Divides the magnitudes; the quotient rounds towards zero and the remainder has the sign of `a`.
Division divide_signed(Term a, Term b);

Term count_bits(Term x);
Term reverse_bits(Term x);
/// The position of a set bit, or -1 if there is none.
Term highest_bit(Term x);
Term lowest_bit(Term x);

}  // namespace shd::ir
