#pragma once

#include "ir/program.h"

namespace shd::jit::cpu {

/// Makes the masks of divergent control flow explicit, for a machine whose lanes all run together. Afterwards `if`
/// skips its body when no lane's condition holds, and `while` leaves when none does.
ir::Program predicate(const ir::Program& in);

}  // namespace shd::jit::cpu
