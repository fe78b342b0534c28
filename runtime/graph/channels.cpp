// Constant and copy propagation forwards through the graph, and dead-store elimination backwards, with a buffer in the
// place of a variable. Stages are in order and the graph has no cycle, so one sweep of each is enough.
#include "graph/rewrites.h"
#include "ir/analysis.h"
#include "ir/term.h"

namespace shd::graph {
namespace {

using namespace ir;

/// What a buffer is known to hold at each pixel.
struct Known {
    std::optional<uint32_t> constant{};
    Buffer copy_of{};
};

/// The same bits before they were given another kind.
Value bits_behind(const Program& program, Value v) {
    while (program[v].op == Op::AsInt || program[v].op == Op::AsFloat) v = program[v].args[0];
    return v;
}

Stage substituted(Stage stage, std::span<const Known> known) {
    bool has_changed = false;
    for (Buffer& source : stage.sources)
        if (source && known[source.index()].copy_of) {
            source = known[source.index()].copy_of;
            has_changed = true;
        }
    for (Inst& inst : stage.program.insts)
        if (const auto bits =
                inst.loads_pixels() ? known[stage.sources[inst.memory().plane].index()].constant : std::nullopt) {
            inst = {Op::Const, inst.kind, 1, *bits};
            has_changed = true;
        }
    if (!has_changed) return stage;
    stage = compacted(std::move(stage));
    stage.program = optimise_scalar(stage.program, stage.level);
    return compacted(std::move(stage));
}

/// An alpha such as a blur's sum / total is 1 for reasons that no folding sees, but it depends on no picture, so it can
/// be computed. Other numbers are left alone: they follow the parameters, and each would need new code.
void find_ones(const Stage& stage, std::span<const Value> stores, std::span<Known> known, Oracle& oracle) {
    const ValueMap<Rate> rates = find_rates(stage.program, Regions(stage.program));
    Program asked = stage.program;
    std::vector<Value> differences;
    std::vector<Buffer> buffers;
    constexpr auto one = std::bit_cast<uint32_t>(1.0F);
    for (const Value v : stores) {
        const Inst& store = stage.program[v];
        if (rates[store.args[0]] == PerPixel || stage.program[store.args[0]].op != Op::AsInt) continue;
        asked.insts.push_back({Op::Const, Kind::Int, 1, one});
        asked.insts.push_back({Op::Xor, Kind::Int, 1, 0, {store.args[0], Value{asked.size() - 1}}});
        differences.push_back({asked.size() - 1});
        buffers.push_back(stage.targets[store.memory().plane]);
    }
    const std::vector<bool> are_one = oracle.are_zero(asked, differences, stage);
    for (size_t n = 0; n < buffers.size(); ++n)
        if (are_one[n]) known[buffers[n].index()] = {.constant = one};
}

void learn_from(const Graph& graph, const Stage& stage, std::span<Known> known, Oracle& oracle) {
    const Program& program = stage.program;
    std::vector<Value> unknown;
    for (const Value v : program.values()) {
        const Inst& store = program[v];
        if (store.op != Op::Store || !graph.is_temporary(stage.targets[store.memory().plane])) continue;
        Known& fact = known[stage.targets[store.memory().plane].index()];
        const Value bits = bits_behind(program, store.args[0]);
        const Inst& value = program[bits];
        const auto twin = std::find_if(unknown.begin(), unknown.end(), [&](Value earlier) {
            return bits_behind(program, program[earlier].args[0]) == bits &&
                   program[earlier].memory().bytes() == store.memory().bytes();
        });
        // Counters may be added to later.
        const bool copies = is_pointwise_load(program, value) && value.memory().bytes() == store.memory().bytes() &&
                            graph.pictures[stage.sources[value.memory().plane].picture].kind != Picture::Counters;
        if (value.op == Op::Const) fact.constant = value.imm;
        else if (copies) fact.copy_of = stage.sources[value.memory().plane];
        else if (twin != unknown.end()) fact.copy_of = stage.targets[program[*twin].memory().plane];
        else unknown.push_back(v);
    }
    if (!unknown.empty()) find_ones(stage, unknown, known, oracle);
}

}  // namespace

Graph propagate_known_channels(Graph graph, Oracle& oracle) {
    std::vector<Known> known(graph.buffer_count());
    for (Stage& stage : graph.stages) {
        if (stage.level == passes::Level::None) continue;
        stage = substituted(std::move(stage), known);
        learn_from(graph, stage, known, oracle);
    }
    return graph;
}

Graph remove_unused(Graph graph) {
    std::vector<bool> is_read(graph.buffer_count());
    if (graph.transparency_counter) is_read[Buffer{*graph.transparency_counter}.index()] = true;
    for (auto stage = graph.stages.rbegin(); stage != graph.stages.rend(); ++stage) {
        bool has_changed = false;
        for (Inst& inst : stage->program.insts) {
            if (!inst.has(OpFlag::SideEffect) || stage->level == passes::Level::None) continue;
            const Buffer buffer = inst.is_store() ? stage->targets[inst.memory().plane] : stage->counters[inst.imm];
            if (is_read[buffer.index()] || (inst.is_store() && !graph.is_temporary(buffer))) continue;
            inst = {Op::Const, Kind::Int};
            has_changed = true;
        }
        if (has_changed) *stage = compacted(std::move(*stage));
        for (const Buffer source : stage->sources)
            if (source) is_read[source.index()] = true;
    }
    std::erase_if(graph.stages, [](const Stage& stage) { return stage.targets.empty() && stage.counters.empty(); });
    return graph;
}

}  // namespace shd::graph
