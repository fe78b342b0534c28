#include "passes/pipeline.h"

#include <stdexcept>

#include "ir/verifier.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

/// Follows every pass: drops what it left unused and, in a checked build, verifies the rest.
Program tidy(const Program& program) {
#ifdef SHD_VERIFY_IR
    if (const std::string fault = ir::find_fault(program); !fault.empty()) throw std::logic_error(fault);
#endif
    return remove_dead_code(program);
}

}  // namespace

ir::Rules rules_for(Level level) {
    return level == Level::None ? ir::Rules{} : level == Level::Precise ? ir::Rules::exact() : ir::Rules::all();
}

Program optimise(const Program& program, Level level) {
    // Dead code goes first too: it would make branches look longer than they are.
    return level == Level::None ? program : tidy(simplify(tidy(program), rules_for(level)));
}

Program optimise_scalar(const Program& program, Level level) {
    return level == Level::None ? program : tidy(hoist_invariants(optimise(program, level), rules_for(level)));
}

Program optimise_kernel(const Program& program, Level level, bool has_fused_multiply_add) {
    if (level == Level::None) return program;
    const ir::Rules rules = rules_for(level);
    Program kernel = optimise_scalar(program, level);
    if (level == Level::Precise) return tidy(exploit_ranges(kernel, rules));

    kernel = tidy(sink_divisions(kernel));
    if (const std::optional<Program> shorter = pair_bytes(kernel)) kernel = tidy(*shorter);
    kernel = tidy(exploit_ranges(kernel, rules));
    if (const std::optional<Program> shorter = refold_sums(kernel))
        kernel = tidy(exploit_ranges(tidy(*shorter), rules));
    kernel = tidy(hoist_invariants(kernel, rules));
    // Fusing comes before the reciprocals, so that 255 / 255 is rounded to 1 before anything uses it.
    if (has_fused_multiply_add) kernel = tidy(fuse_multiply_adds(kernel));
    return tidy(hoist_invariants(use_reciprocals(kernel), rules));
}

}  // namespace shd::passes
