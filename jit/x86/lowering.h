#pragma once

#include "x86/layout.h"

namespace shd::jit::x86 {

struct Lowered {
    ir::Program program;  ///< after the last rewrites: what the instructions name as their origins
    Function function;
    Layout layout;
};

/// Turns a pixel stage into a `KernelEntry` with real registers.
Lowered lower(const ir::Program& program, std::span<const Access> accesses, Isa isa);

}  // namespace shd::jit::x86
