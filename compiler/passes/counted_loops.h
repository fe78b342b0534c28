#pragma once

#include "ir/program.h"

/// Loops that stay loops, although their reads are as well known as if they had been unrolled.
namespace shd::passes {

/// Marks the loops whose trips only the uniforms decide, if one of them reads a picture. The marks promise that the
/// loops are short, so whoever keeps them must first have run `census_of` with the real uniforms.
ir::Program mark_counted_loops(const ir::Program& in);
ir::Program without_counted_loops(ir::Program program);

/// A program for one pixel. It counts the iterations of all counted loops, and then about how many tables they need.
ir::Program census_of(const ir::Program& marked);

/// Takes both arms of each branch that may differ between pixels, so that a slice of the result needs no pixel. What
/// comes from a loop that might then never end is an `argument`. Every value keeps its position.
ir::Program speculate(const ir::Program& in);

/// The programs that append to the tables of one loop, or something for each of them. The last three tables have a row
/// for each iteration.
template <class T> struct ForLoop {
    T census;  ///< counts its tests, and then its iterations
    T tests;
    T uniforms;
    T columns;
    T rows;  ///< runs with x over the rows
};
using LoopPrograms = ForLoop<ir::Program>;

/// Moves what is not per-pixel out of the innermost counted loops with reads. `rest` is `whole` with leaves in the
/// place of some values.
std::vector<LoopPrograms> move_out_of_loops(const ir::Program& whole, ir::Program& rest);

}  // namespace shd::passes
