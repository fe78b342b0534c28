// Aggregation before a map, as a database groups rows before it joins them. Counts wrap, so it changes no bit.
#include "graph/rewrites.h"
#include "image/formats.h"
#include "ir/term.h"
#include "passes/tabulate.h"

namespace shd::graph {
namespace {

using namespace ir;

/// The load of a byte on which alone, besides the uniforms, all that a stage counts depends.
Value only_byte_of(const Stage& stage) {
    const Program& program = stage.program;
    // It would loop for bytes that no pixel has.
    if (!stage.targets.empty() || stage.level == passes::Level::None || program.has(Op::Loop)) return {};
    Value byte;
    for (const Value v : program.values()) {
        const Inst& inst = program[v];
        const auto is_position = [&](Value arg) { return program[arg].op == Op::X || program[arg].op == Op::Y; };
        if (!inst.loads_pixels() && std::ranges::none_of(inst.operands(), is_position)) continue;
        if (byte || !is_pointwise_load(program, inst) || inst.memory().bytes() != 1) return {};
        byte = v;
    }
    return byte;
}

Stage byte_counter(Stage stage, Value byte, Buffer histogram) {
    Builder out;
    const Term value = load(Kind::Int, stage.program[byte].imm, {out, out.emit(Op::X)}, {out, out.emit(Op::Y)});
    apply(Op::Count, {value, 1}, 0);
    stage.program = std::move(out).finish();
    stage.counters = {histogram};
    stage.names = {"bytes of " + stage.name()};
    return compacted(std::move(stage));
}

Stage over_bytes(Stage stage, Value byte, Buffer histogram) {
    Rewriter out(stage.program, {});
    const Term x(out, out.emit(Op::X));
    const Term pixels = load(Kind::Int, static_cast<uint32_t>(stage.sources.size()), x, {out, out.emit(Op::Y)});
    for (const Value v : stage.program.values()) {
        const Inst inst = out.translate(v);
        if (v == byte) out.replace(v, x.value());
        else if (inst.op == Op::Count)
            apply(Op::Count, {{out, inst.args[0]}, Term(out, inst.args[1]) * pixels}, inst.imm);
        else out.copy(v);
    }
    stage.program = std::move(out).finish();
    stage.sources.push_back(histogram);
    stage.domain = {passes::table_entries, 1};
    return compacted(std::move(stage));
}

}  // namespace

Graph count_bytes(Graph graph) {
    for (auto stage = graph.stages.begin(); stage != graph.stages.end(); ++stage) {
        const Value byte = only_byte_of(*stage);
        if (!byte) continue;
        const Buffer histogram{
            graph.add({stage->name() + " bytes", {passes::table_entries, 1, words}, Picture::Counters})};
        Stage first = byte_counter(*stage, byte, histogram);
        *stage = over_bytes(std::move(*stage), byte, histogram);
        stage = graph.stages.insert(stage, std::move(first)) + 1;
    }
    return graph;
}

}  // namespace shd::graph
