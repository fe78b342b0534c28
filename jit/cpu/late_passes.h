#pragma once

#include "ir/program.h"

/// Rewrites of scalar IR for a machine whose lanes all run together.
namespace shd::jit::cpu {

/// Makes the masks of divergent control flow explicit. Afterwards `if` skips its body when no lane's condition holds,
/// and `while` leaves when none does.
ir::Program predicate(const ir::Program& in);

/// Runs `factor` rows of a predicated program side by side.
ir::Program unroll_and_jam(const ir::Program& in, uint32_t factor);

/// How many rows are worth it, and safe.
uint32_t best_unroll_factor(const ir::Program& program, uint32_t vector_registers);

}  // namespace shd::jit::cpu
