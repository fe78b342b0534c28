#pragma once

#include "cpu/steps.h"
#include "cpu/target.h"

namespace shd::jit::cpu {

struct Callee {
    KernelEntry* entry;
    const Abi& abi;
    const Steps& steps;
    const Target& target;
};

void reserve_for_calls(const Abi& abi, const Steps& steps, const Job& job, Workspace& workspace);

/// Returns false if it met one of the job's limits.
bool call(const Callee& callee, const Job& job, Span rows, Workspace& workspace);

}  // namespace shd::jit::cpu
