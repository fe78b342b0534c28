#pragma once

#include "ir/machine_model.h"
#include "passes/passes.h"
#include "passes/split.h"

/// The passes in their order. A shader goes through these functions from top to bottom.
namespace shd::passes {

/// How far the optimiser may go.
enum class Level : uint8_t {
    None,     ///< the program as written: the reference for the others
    Precise,  ///< every result keeps its bits
    Fast,     ///< may reassociate and fuse multiply-adds
};

ir::Rules rules_for(Level level);

/// Copy propagation, folding, value numbering and dead-code elimination, for vector or scalar code.
Program optimise(const Program& program, Level level);

Program to_scalar(const Program& vector, Level level);
std::variant<Program, Unexpanded> without_neighbours(const Program& scalar, Level level);

/// Optimises scalar code and moves its values to where their rates put them.
Program optimise_scalar(const Program& program, Level level);

/// Only the paths that the known uniforms choose.
Program for_uniforms(const Program& program, std::span<const std::optional<uint32_t>> uniforms);

/// For code whose reads and writes are loads and stores: uses what their ranges and scales allow.
Program optimise_arithmetic(const Program& program, Level level, ir::HalfLanes half_lanes = ir::HalfLanes::None);

struct Finished {
    Split parts;                   ///< a back end gets `pixels`
    std::vector<Program> lookups;  ///< as `tabulate` gives them
};

/// `ends_in_bytes` says that all which comes of its results is rounded to 8 bits, so 16 are enough on the way.
Finished finish(const Program& program, uint32_t uniform_count, Level level, bool ends_in_bytes,
                const ir::MachineModel& machine);

}  // namespace shd::passes
