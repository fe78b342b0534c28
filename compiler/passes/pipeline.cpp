// The order of all passes over the IR. It is a fixed sequence rather than a loop to a fixed point: the builder folds as
// it goes, so one sweep finds nearly all, and the time to compile stays in proportion to the program.
//
// Between `for_uniforms` and `optimise_arithmetic` the runtime lowers reads and writes and rewrites the graph of stages
// (runtime/graph/plan.cpp). After `finish` come instruction selection and register allocation.
#include "passes/pipeline.h"

#include "ir/analysis.h"
#include "ir/verifier.h"
#include "passes/tabulate.h"

namespace shd::passes {
namespace {

Program checked(Program program, ir::Form form = ir::Form::Structured) {
    check_pass(program, form);
    return program;
}

/// Follows a pass, and drops what it left unused.
Program tidy(const Program& program, ir::Form form = ir::Form::Structured) {
    check_pass(program, form);
    return remove_dead_code(program);
}

/// For the passes that often find nothing to do. Returns whether this one did.
bool take(Program& program, const std::optional<Program>& better) {
    if (better) program = tidy(*better);
    return better.has_value();
}

Program hoisted(Program program, Level level) {
    return ir::is_straight(program) ? std::move(program) : tidy(hoist_invariants(program, rules_for(level)));
}

Program run_late_passes(Program kernel, const ir::MachineModel& machine) {
    if (!machine.predicate) return kernel;
    kernel = checked(machine.predicate(kernel), ir::Form::Predicated);
    return tidy(machine.legalise(kernel), ir::Form::Predicated);
}

}  // namespace

ir::Rules rules_for(Level level) {
    return level == Level::None ? ir::Rules{} : level == Level::Precise ? ir::Rules::exact() : ir::Rules::all();
}

Program optimise(const Program& program, Level level) {
    if (level == Level::None) return checked(program);
    if (ir::is_straight(program)) return tidy(simplify(program, rules_for(level)));
    // Dead code would make branches look longer than they are.
    return tidy(simplify(tidy(program), rules_for(level)));
}

Program to_scalar(const Program& vector, Level level) {
    return checked(scalarise(optimise(vector, level), rules_for(level)));
}

std::variant<Program, Unexpanded> without_neighbours(const Program& scalar, Level level) {
    if (scalar.count_of(ir::Op::Neighbour) == 0) return scalar;
    return expand_neighbours(scalar, rules_for(level));
}

Program optimise_scalar(const Program& program, Level level) {
    return level == Level::None ? checked(program) : hoisted(optimise(program, level), level);
}

Program for_uniforms(const Program& program, std::span<const std::optional<uint32_t>> uniforms) {
    return checked(specialise(program, uniforms));
}

Program optimise_arithmetic(const Program& program, Level level, ir::HalfLanes half_lanes) {
    if (level == Level::None) return checked(program);
    const ir::Rules rules = rules_for(level);
    Program kernel = optimise_scalar(program, level);
    if (level == Level::Precise) return tidy(exploit_ranges(kernel, rules));

    kernel = tidy(sink_divisions(kernel));
    take(kernel, narrow_sums(kernel, half_lanes));
    take(kernel, pair_bytes(kernel));
    kernel = tidy(exploit_ranges(kernel, rules));
    if (take(kernel, reassociate_sums(kernel))) kernel = tidy(exploit_ranges(kernel, rules));
    return kernel;
}

Finished finish(const Program& program, uint32_t uniform_count, Level level, bool ends_in_bytes,
                const ir::MachineModel& machine) {
    Program kernel = optimise_arithmetic(program, level, ends_in_bytes ? machine.half_lanes : ir::HalfLanes::None);
    if (level == Level::Fast) {
        kernel = hoisted(std::move(kernel), level);
        take(kernel, fold_scales(kernel));
        if (ends_in_bytes) take(kernel, pair_taps(kernel));
        take(kernel, merge_factors(kernel));
        // Fusing comes before the reciprocals, so that 255 / 255 is rounded to 1 before anything uses it.
        if (machine.has_fused_multiply_add) kernel = tidy(fuse_multiply_adds(kernel));
        take(kernel, use_reciprocals(kernel));
        kernel = hoisted(std::move(kernel), level);
    }

    Finished finished;
    if (level == Level::None) {
        finished.parts = split_off_position(kernel);
    } else {
        if (std::optional<Tabulated> tabulated = tabulate(kernel, machine.lookup_costs)) {
            kernel = tidy(tabulated->program);
            finished.lookups = std::move(tabulated->tables);
        }
        take(kernel, shuffle_bytes(kernel));
        finished.parts = split_by_rate(kernel, uniform_count);
    }
    finished.parts.pixels = run_late_passes(checked(std::move(finished.parts.pixels)), machine);
    return finished;
}

}  // namespace shd::passes
