// Lowers each pass twice. The first time only collects what lowering would like to know, such as whether a bilinear
// weight is always zero; the oracle answers by computing it, and the second time uses the answers.
#include "graph/rewrites.h"
#include "pixels/lowering.h"

namespace shd::graph {
namespace {

/// What a read gives may depend on the answers even where it loads nothing, as the alpha of a format without one does
/// at a border. So to the questions each channel is a load of its own, about which nothing is known.
ir::Program with_unknown_texels(ir::Program program) {
    for (const ir::Value v : program.values())
        if (ir::Inst& inst = program.insts[v.index]; inst.op == ir::Op::Channel)
            inst = {ir::Op::Load, inst.kind, 1, ir::first_plane_of(v.index), program[inst.args[0]].args};
    return program;
}

std::vector<bool> ask_about(const Stage& stage, Oracle& oracle) {
    if (stage.level == passes::Level::None) return {};
    std::vector<ir::Value> questions;
    const ir::Program program =
        lower_pixels(with_unknown_texels(stage.program), *stage.variant, rules_for(stage.level), [&](ir::Term value) {
            questions.push_back(value.value());
            return true;  // which makes the least code, and this code is only asked about
        });
    return oracle.are_zero(program, questions, stage);
}

ir::Program lower_stage(const Stage& stage, Oracle& oracle) {
    const std::vector<bool> answers = ask_about(stage, oracle);
    auto answer = answers.begin();
    return lower_pixels(stage.program, *stage.variant, rules_for(stage.level),
                        [&](ir::Term) { return answer != answers.end() && *answer++; });
}

}  // namespace

Graph lower(Graph graph, Oracle& oracle) {
    // The two planes of chroma have the very same passes.
    std::vector<std::pair<Stage, ir::Program>> done;
    const auto lowered = [&](const Stage& stage) -> const ir::Program& {
        for (const auto& [twin, program] : done)
            if (twin.scopes == stage.scopes && twin.domain == stage.domain && twin.level == stage.level &&
                twin.variant == stage.variant && twin.program == stage.program)
                return program;
        return done.emplace_back(stage, lower_stage(stage, oracle)).second;
    };
    for (Stage& stage : graph.stages) {
        if (stage.variant) {
            if (auto& target = stage.variant->target;
                target && stage.level == passes::Level::Fast && !stage.targets.empty())
                target->unifies_nans = !graph.is_temporary(stage.targets[0]);
            stage.program = lowered(stage);
            stage.variant.reset();
        }
        stage = compacted(std::move(stage));
    }
    return graph;
}

}  // namespace shd::graph
