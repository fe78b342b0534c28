#pragma once

#include <functional>

#include "ir/program.h"

namespace shd::ir {

/// How many instructions a function of one byte must take for `lookup` to be better, by the size of its result.
struct LookupCosts {
    uint32_t byte = UINT32_MAX;
    uint32_t word = UINT32_MAX;
};

/// All that the optimiser knows of a back end.
struct MachineModel {
    using Rewrite = std::function<Program(const Program&)>;

    bool has_fused_multiply_add = true;
    bool has_half_lanes = false;  ///< twice as many of 16 bits
    LookupCosts lookup_costs{};

    /// The late passes of a machine whose lanes all run together. Others have neither.
    Rewrite predicate{};
    Rewrite legalise{};
};

}  // namespace shd::ir
