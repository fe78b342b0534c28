#pragma once

#include <limits>
#include <span>

#include "ir/program.h"

namespace shd::ir {

/// Floats hold every integer up to here.
constexpr double exact_limit = 0x1p24;

/// Bounds on a scalar value in every lane. Integers are taken as signed.
struct Range {
    static constexpr double infinity = std::numeric_limits<double>::infinity();

    double low = -infinity;
    double high = infinity;
    bool maybe_nan = true;

    bool within(double least, double most) const { return !maybe_nan && low >= least && high <= most; }
    bool is_finite() const { return !maybe_nan && low > -infinity && high < infinity; }
};

/// The range of the result of `inst`, given those of its operands.
Range range_of(const Inst& inst, std::span<const Range, 4> operands);

ValueMap<Range> find_ranges(const Program& program);

}  // namespace shd::ir
