#pragma once

#include "ir/builder.h"

namespace shd::passes {

/// How far the optimiser may go.
enum class Level : uint8_t {
    None,     ///< the program as written: the reference for the others
    Precise,  ///< every result keeps its bits
    Fast,     ///< may refold constants and fuse multiply-adds
};

ir::Rules rules_for(Level level);

/// Copy propagation, folding, value numbering and dead-code elimination, for vector or scalar code.
ir::Program optimise(const ir::Program& program, Level level);

/// Optimises scalar code and moves its values to where their rates put them.
ir::Program optimise_scalar(const ir::Program& program, Level level);

/// The last word on scalar code whose reads and writes have been lowered.
ir::Program optimise_kernel(const ir::Program& program, Level level, bool has_fused_multiply_add);

}  // namespace shd::passes
