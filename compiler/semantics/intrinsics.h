#pragma once

#include <span>
#include <string_view>

#include "ir/term.h"
#include "semantics/types.h"

namespace shd::semantics {

/// The components of a value, as the emitter sees them.
using Lanes = std::vector<ir::Lane>;

/// Up to four components of each argument of an intrinsic.
struct Operands {
    std::array<ir::Term, 3> terms;
    Base base = Base::Float;  ///< of the first argument
    unsigned size = 1;

    ir::Term& operator[](size_t n) { return terms[n]; }
};

/// Arguments in full, for intrinsics that look at a whole matrix.
struct WholeOperands {
    ir::Builder& out;
    std::span<const Lanes> values;
    std::span<const Type* const> types;
};

/// An operator or a built-in function.
struct Intrinsic {
    /// What becomes of the base that the arguments have in common.
    enum Domain : uint8_t {
        Real,      ///< integers become floats
        Numeric,   ///< bools become integers
        Integer,   ///< floats are refused
        Shift,     ///< the same, and only the first argument counts
        Unsigned,  ///< everything becomes uint
        Logical,   ///< everything becomes bool
        Bits,      ///< bools are refused
        Any,
    };

    std::string_view name;
    /// The result, then the parameters. T has the shape that the arguments share, and O is an `out` T.
    /// V is a T that must be no matrix; s is a scalar, S one to which nothing is cut, and 2, 3 and 4 are vectors;
    /// M keeps its own shape.
    /// As results, B, I, U and F are T with another base, b is a bool, and ? follows from the matrices.
    std::string_view signature;
    Domain domain = Real;
    ir::Term (*by_vector)(Operands&) = nullptr;
    Lanes (*by_whole)(const WholeOperands&) = nullptr;
};

const Intrinsic* find_intrinsic(std::string_view name, size_t argument_count);
std::span<const Intrinsic> all_intrinsics();

ir::Term convert(ir::Term value, Base from, Base to);

}  // namespace shd::semantics
