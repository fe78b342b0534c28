#pragma once

#include "x86/opcodes.h"

namespace shd::jit::x86 {

/// Makes a load whose only user can read memory into that user's operand. SSE2 would need it aligned.
void fold_loads(Function& function);

}  // namespace shd::jit::x86
