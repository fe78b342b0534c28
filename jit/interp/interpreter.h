#pragma once

#include "backend.h"

namespace shd::jit::interp {

/// The reference for the other back ends, so it shares nothing with them but the evaluators of the opcode table.
class InterpreterBackend final : public Backend {
public:
    InterpreterBackend() { machine.lookup_costs = {.byte = 24, .word = 24}; }

    std::unique_ptr<Kernel> make_kernel() const override;
    std::string list(const Group& /*group*/, std::span<const std::string> /*sources*/) const override { return ""; }
};

}  // namespace shd::jit::interp
