#pragma once

#include <functional>

#include "ir/program.h"

namespace shd::ir {

/// How many instructions a function of one byte must take for `lookup` to be better, by the size of its result.
struct LookupCosts {
    uint32_t byte = UINT32_MAX;
    uint32_t word = UINT32_MAX;
};

/// What can be loaded into lanes of 16 bits, of which there are twice as many: planes of bytes, or any bytes of words
/// too.
enum class HalfLanes : uint8_t { None, FromBytes, FromWords };

/// All that the optimiser knows of a back end.
struct MachineModel {
    using Rewrite = std::function<Program(const Program&)>;

    bool has_fused_multiply_add = true;
    HalfLanes half_lanes = HalfLanes::None;
    LookupCosts lookup_costs{};

    /// The late passes of a machine whose lanes all run together. Others have neither.
    Rewrite predicate{};
    Rewrite legalise{};
};

}  // namespace shd::ir
