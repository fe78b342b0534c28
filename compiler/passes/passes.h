#pragma once

#include <optional>
#include <variant>

#include "ir/builder.h"
#include "ir/machine_model.h"

/// A pass is a function from program to program. It may leave dead code; `pipeline.h` clears that away
/// and puts the passes in order.
namespace shd::passes {

using ir::Program;

/// Copy propagation, constant folding and value numbering, as far as `rules` ask, in one sweep. Also
/// removes branches on constants and turns short ones into selects.
Program simplify(const Program& in, ir::Rules rules);

Program remove_dead_code(const Program& in);

/// Leaves only values of width 1.
Program scalarise(const Program& in, ir::Rules rules);

enum class Unexpanded : uint8_t {
    CannotRepeat,  ///< an operand depends on a local array, or on a loop that it is in and that varies between pixels
    TooMany,
};

/// Computes the operand of each `neighbour` again for the other pixel of the quad.
std::variant<Program, Unexpanded> expand_neighbours(const Program& in, ir::Rules rules);

/// Moves values out of loops that do not change them, and out of branches if they are not per-pixel.
Program hoist_invariants(const Program& in, ir::Rules rules);

/// Uses the range of each value to drop clamps and NaN tests and to keep whole numbers as integers.
Program exploit_ranges(const Program& in, ir::Rules rules);
/// The same, but sums and products of floats stay so.
Program drop_idle_tests(const Program& in);

/// Finds the cheapest way to each `pack_bytes`: bytes that lie in one or two words are picked from there, and
/// otherwise the pack's saturation stands in for clamps, as it does for a store of one byte. Gives nothing if no
/// bytes are stored.
std::optional<Program> shuffle_bytes(const Program& in);

/// Takes the branches that the known `uniforms` decide, and unrolls the loops with reads that they count,
/// unless those are long and marked as counted. The result still reads the uniforms, so most values that lead the same
/// way give the same program.
Program specialise(const Program& in, std::span<const std::optional<uint32_t>> uniforms);

// The rest are inexact: they round differently from the program as written.

/// Postpones divisions by constants, so that a pixel's 1/255 meets the 255 of the store and cancels.
Program sink_divisions(const Program& in);

/// Filters all four bytes of words at once, as two pairs of 16-bit numbers, where the weights are small and whole
/// but for a power of two. Gives nothing if that would not pay.
std::optional<Program> pair_bytes(const Program& in);

/// Computes in 16 bits, if all that is stored is bytes that are sums of bytes with constant weights. Weights that are
/// whole but for a power of two change nothing, and others move a sum by up to 0.03 of a code. Otherwise gives nothing.
std::optional<Program> narrow_sums(const Program& in, ir::HalfLanes half_lanes);

/// Multiplies out the matrices and scales that lead to a store of codes. Gives nothing if that would not pay.
std::optional<Program> reassociate_sums(const Program& in);

/// Moves the scale of a sum into its weights, where those are tables. Gives nothing if there is none.
std::optional<Program> fold_scales(const Program& in);

/// Weighs bytes of a row in fixed point, if the weights go by the column and the sum is only stored. That moves it by
/// up to 1/32000 of the largest weight, times all the steps from one tap to the next. Gives nothing if there is no such
/// sum.
std::optional<Program> pair_taps(const Program& in);

/// Multiplies a pixel's value once, where it has a constant factor and another that needs no pixel. Gives nothing if
/// none has.
std::optional<Program> merge_factors(const Program& in);

Program fuse_multiply_adds(const Program& in);

/// Multiplies by the reciprocal where that is computed less often than the quotient. Gives nothing if there is none.
std::optional<Program> use_reciprocals(const Program& in);

}  // namespace shd::passes
