// Index-set splitting, for a whole graph: a simpler graph draws the frame, and the full one draws a rectangle of it
// again. A branch within the kernel would skip the same arithmetic, but not the conversions around it, which cancel
// only once the condition is a constant.
#include "graph/regions.h"

#include "graph/rewrites.h"
#include "ir/analysis.h"
#include "ir/term.h"

namespace shd::graph {
namespace {

using namespace ir;

/// The most that are tried in one stage, since each is a pass over it.
constexpr int most_candidates = 4;

/// The terms of a conjunction or a disjunction that are not per-pixel, by axis.
std::array<std::vector<Value>, 2> sides_of(const Program& program, const ValueMap<Rate>& rates, Value condition) {
    std::array<std::vector<Value>, 2> sides;
    ValueMap<bool> is_term(program);
    is_term[condition] = true;
    for (Value v{condition.index + 1}; v.index-- > 0;) {
        if (!is_term[v]) continue;
        if (rates[v] != PerPixel) sides[rates[v] == PerRow ? 1 : 0].push_back(v);
        else if (program[v].op == program[condition].op)
            is_term[program[v].args[0]] = is_term[program[v].args[1]] = true;
    }
    return sides;
}

/// Stores whether all `terms` have the value that they need inside.
Program side_program(const Program& program, std::span<const Value> terms, bool value_outside) {
    Rewriter out(program, {});
    for (const Value v : program.values()) {
        if (program[v].op == Op::Y) out.replace(v, out.emit(Op::X));
        else if (!program[v].has(SideEffect)) out.copy(v);
    }
    Term is_inside(out, out.constant(true));
    for (const Value v : terms) {
        const Term term(out, out.renamed(v));
        is_inside = is_inside & (value_outside ? !term : term);
    }
    apply(Op::Store, {is_inside}, 0);
    return passes::remove_dead_code(out.program());
}

Stage settled(Stage stage, Value condition, bool value) {
    stage.program.insts[condition.index] = {Op::Const, Kind::Bool, 1, value ? true_bits : 0};
    stage.program = optimise_scalar(stage.program, stage.level);
    return compacted(std::move(stage));
}

size_t work_of(const Program& program) {
    const ValueMap<Rate> rates = find_rates(program, Regions(program));
    size_t work = 0;
    for (const Value v : program.values()) work += rates[v] == PerPixel ? 1 : 0;
    return work;
}

std::optional<Region> find_region(const Stage& stage, uint32_t number) {
    const Program& program = stage.program;
    if (stage.level == passes::Level::None || !(program.has(Op::BAnd) || program.has(Op::BOr))) return std::nullopt;
    const Regions regions(program);
    const ValueMap<Rate> rates = find_rates(program, regions);
    const auto is_nested = [&](Value v) { return bool{regions.parent[v]}; };
    // From the last, which has the most terms.
    int tried = 0;
    for (Value v{program.size()}; v.index-- > 0 && tried < most_candidates;) {
        if ((program[v].op != Op::BAnd && program[v].op != Op::BOr) || rates[v] != PerPixel) continue;
        ++tried;
        const auto [columns, rows] = sides_of(program, rates, v);
        if (columns.empty() || rows.empty() || std::ranges::any_of(columns, is_nested) ||
            std::ranges::any_of(rows, is_nested))
            continue;
        const bool value = program[v].op == Op::BOr;
        if (4 * work_of(settled(stage, v, value).program) > 3 * work_of(program)) continue;
        return Region{.stage = number,
                      .condition = v,
                      .value_outside = value,
                      .sides = {TableProgram(side_program(program, columns, value)),
                                TableProgram(side_program(program, rows, value))}};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Region> find_region(const Graph& graph) {
    for (uint32_t n = 0; n < graph.pictures.size(); ++n)
        if (const Picture::Kind kind = graph.pictures[n].kind; kind != Picture::Temporary && kind != Picture::Given &&
                                                               kind != Picture::Output &&
                                                               n != graph.transparency_counter)
            return std::nullopt;
    for (uint32_t n = 0; n < graph.stages.size(); ++n)
        if (std::optional<Region> region = find_region(graph.stages[n], n)) return region;
    return std::nullopt;
}

Graph outside_of(const Region& region, Graph graph) {
    Stage& stage = graph.stages[region.stage];
    stage = settled(std::move(stage), region.condition, region.value_outside);
    return remove_unused(cancel_resampling(fuse(remove_unused(std::move(graph)))));
}

bool can_draw_anywhere(const Graph& outside) {
    const auto forbids = [](const Inst& inst) {
        return inst.op == Op::Count || (inst.op == Op::Loop && !inst.is_counted_loop());
    };
    return std::ranges::none_of(outside.stages,
                                [&](const Stage& stage) { return std::ranges::any_of(stage.program.insts, forbids); });
}

jit::Span hull_of(std::span<const uint32_t> side) {
    jit::Span hull;
    for (uint32_t n = 0; n < side.size(); ++n)
        if (side[n] != 0) hull = hull.with({n, n + 1});
    return hull;
}

}  // namespace shd::graph
