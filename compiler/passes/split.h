#pragma once

#include "passes/counted_loops.h"

namespace shd::passes {

/// A program cut by rate. Each of the first three stores its values to planes 0, 1, ..., and later
/// parts read them as `uniform`, `column` and `row`.
struct Split {
    ir::Program frame;    ///< runs once; its results follow the uniforms
    ir::Program columns;  ///< runs with x over the columns
    ir::Program rows;     ///< runs with x over the rows
    std::vector<LoopPrograms> loops;
    ir::Program pixels;
};

/// Moves what is not per-pixel, and stands outside all regions or in a counted loop. `uniform_count` is the number of
/// uniform words that there already are.
Split split_by_rate(const ir::Program& in, uint32_t uniform_count);

/// Moves only the position, so that the program runs as written.
Split split_off_position(const ir::Program& in);

}  // namespace shd::passes
