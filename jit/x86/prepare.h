#pragma once

#include "ir/program.h"
#include "x86/isa.h"

/// Rewrites of scalar IR that leave little for lowering to do.
namespace shd::jit::x86 {

/// Makes the masks of divergent control flow explicit. Afterwards all lanes run together: `if` skips
/// its body when no lane's condition holds, `while` leaves when none does, and there is no `else`,
/// `phi` or `exit`. Values are used outside the regions that define them.
ir::Program predicate(const ir::Program& in);

/// Runs `ways` rows of a predicated program side by side, so that a loop that waits for its own results has other
/// work. The number n of a `row`, a load or a stored plane becomes n * `ways` + its way.
ir::Program jam(const ir::Program& in, uint32_t ways);

/// How many rows are worth it, and safe.
uint32_t ways_to_jam(const ir::Program& program, Isa isa);

/// Spells out the operations for which the instruction set has no instruction.
ir::Program legalise(const ir::Program& in, Isa isa);

}  // namespace shd::jit::x86
