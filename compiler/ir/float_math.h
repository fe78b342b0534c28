#pragma once

#include "ir/term.h"

/// Float functions, written once as IR so that every back end inlines them and gets the same bits.
/// docs/language.md gives their error bounds.
namespace shd::ir {

/// As in Direct3D, a NaN loses to a number.
Term min_number(Term a, Term b);
Term max_number(Term a, Term b);
Term fmod(Term x, Term y);

Term sin(Term x);
Term cos(Term x);
Term tan(Term x);
Term asin(Term x);
Term acos(Term x);
Term atan(Term x);
Term atan2(Term y, Term x);
Term sinh(Term x);
Term cosh(Term x);
Term tanh(Term x);
Term exp2(Term x);
Term exp(Term x);
Term log2(Term x);
/// A negative base counts as 0, unless the exponent is whole.
Term pow(Term base, Term exponent);

/// The bits of a 16-bit float, in the low half of an integer.
Term to_half(Term x);  ///< rounds towards zero, as `f32tof16` does
Term to_nearest_half(Term x);
Term from_half(Term bits);

}  // namespace shd::ir
