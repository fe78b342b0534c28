#pragma once

#include "cpu/target.h"

namespace shd::jit::cpu {

/// Turns a predicated program into a `KernelEntry` with real registers. `accesses` are its loads', in order.
Selection compile(const ir::Program& program, std::span<const Access> accesses, std::span<const uint16_t> successors,
                  const Target& target);

}  // namespace shd::jit::cpu
