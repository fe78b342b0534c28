#pragma once

#include "ir/program.h"
#include "x86/isa.h"

/// Rewrites of scalar IR that leave little for lowering to do.
namespace shd::jit::x86 {

/// Makes the masks of divergent control flow explicit. Afterwards all lanes run together: `if` skips
/// its body when no lane's condition holds, `while` leaves when none does, and there is no `else`,
/// `phi` or `exit`. Values are used outside the regions that define them.
ir::Program predicate(const ir::Program& in);

/// Spells out the operations for which the instruction set has no instruction.
ir::Program legalise(const ir::Program& in, Isa isa);

}  // namespace shd::jit::x86
