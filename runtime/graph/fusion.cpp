// Producer-consumer fusion, by putting a stage's stored values in the place of their loads. It works on lowered code,
// so a format's rounding and clamping go along, and where a store and its load cancel the builder's own algebra finds
// it.
#include "graph/rewrites.h"
#include "ir/analysis.h"
#include "ir/term.h"

namespace shd::graph {
namespace {

using namespace ir;

/// In a longer program a store and a load are lost in the noise, and each fusion copies all of it.
constexpr uint32_t longest_fused = 4000;

/// The loops of two stages stay apart, since the limit on iterations is each link's own.
bool can_inline(const Stage& producer, const Stage& consumer) {
    const auto stays = [](const Inst& inst) {
        return inst.op == Op::ArrayLoad || (inst.has(OpFlag::SideEffect) && inst.op != Op::Store);
    };
    return !(producer.program.has(Op::Loop) && consumer.program.has(Op::Loop)) && producer.level == consumer.level &&
           producer.level != passes::Level::None &&
           producer.program.size() + consumer.program.size() <= longest_fused &&
           std::none_of(producer.program.insts.begin(), producer.program.insts.end(), stays);
}

bool writes(const Stage& stage, Buffer buffer) {
    return std::find(stage.targets.begin(), stage.targets.end(), buffer) != stage.targets.end();
}

/// The consumer computes the producer at its own pixel, and takes that for each load of the producer's targets. It also
/// stores those that are `still_read`.
Stage inlined(const Stage& producer, Stage consumer, std::span<const Buffer> still_read = {}) {
    Rewriter out(consumer.program, rules_for(consumer.level));
    const auto first_source = static_cast<uint32_t>(consumer.sources.size());
    ValueMap<Value> renamed(producer.program);
    std::map<size_t, Term> stored;
    for (const Value v : producer.program.values()) {
        Inst inst = producer.program[v];
        for (Value& arg : inst.operands()) arg = renamed[arg];
        if (inst.op == Op::Uniform) inst.imm += consumer.uniform_count;
        else if (inst.loads_pixels())
            inst.imm = MemoryOperand::of(first_source + inst.memory().plane, inst.memory().bytes());
        else if (inst.op == Op::Load) inst.args[0] = (Term(out, inst.args[0]) + consumer.uniform_count).value();

        if (inst.op == Op::Store) stored[producer.targets[inst.memory().plane].index()] = {out, inst.args[0]};
        else renamed[v] = out.emit(inst);
    }
    for (const Value v : consumer.program.values()) {
        const Inst& inst = consumer.program[v];
        const auto value =
            inst.loads_pixels() ? stored.find(consumer.sources[inst.memory().plane].index()) : stored.end();
        if (value == stored.end()) out.copy(v);
        else out.replace(v, (inst.kind == Kind::Float ? as_float(value->second) : as_int(value->second)).value());
    }
    for (const Inst& store : producer.program.insts) {
        const Buffer target = store.is_store() ? producer.targets[store.memory().plane] : Buffer{};
        if (std::ranges::count(still_read, target) == 0) continue;
        const auto plane = static_cast<uint32_t>(consumer.targets.size());
        apply(Op::Store, {stored.at(target.index())}, MemoryOperand::of(plane, store.memory().bytes()));
        consumer.targets.push_back(target);
    }
    consumer.program = std::move(out).finish();
    consumer.names.insert(consumer.names.begin(), producer.names.begin(), producer.names.end());
    consumer.scopes.insert(consumer.scopes.end(), producer.scopes.begin(), producer.scopes.end());
    consumer.uniform_count += producer.uniform_count;
    consumer.sources.insert(consumer.sources.end(), producer.sources.begin(), producer.sources.end());
    return compacted(std::move(consumer));
}

bool reads_from(const Stage& consumer, const Stage& producer) {
    return std::ranges::find_first_of(consumer.sources, producer.targets) != consumer.sources.end();
}

bool counts_for(const Stage& stage, const Stage& reader) {
    return std::ranges::find_first_of(stage.counters, reader.sources) != stage.counters.end();
}

std::vector<Buffer> read_by(std::span<const Stage> stages, std::vector<Buffer> buffers) {
    std::erase_if(buffers, [&](Buffer buffer) {
        return std::ranges::none_of(stages,
                                    [&](const Stage& each) { return std::ranges::count(each.sources, buffer) > 0; });
    });
    return buffers;
}

bool reads_pointwise(const Stage& consumer, const Stage& producer) {
    const Program& program = consumer.program;
    return std::ranges::all_of(program.insts, [&](const Inst& inst) {
        return !inst.loads_pixels() || !writes(producer, consumer.sources[inst.memory().plane]) ||
               is_pointwise_load(program, inst);
    });
}

/// The part of a stage that stores the chroma for a packer, over the samples instead of the pixels. None unless it
/// knows its position only by that of the sample.
std::optional<Stage> chroma_at_samples(Stage pass, const Stage& packer, const Graph& graph) {
    for (Inst& inst : pass.program.insts) {
        if (!inst.has(OpFlag::SideEffect)) continue;
        const Buffer target = inst.is_store() ? pass.targets[inst.memory().plane] : Buffer{};
        const bool is_packed =
            target && std::find(packer.sources.begin(), packer.sources.end(), target) != packer.sources.end();
        if (!is_packed || target.plane == 0 || !graph.is_temporary(target)) inst = {Op::Const, Kind::Int};
    }
    // Only once the matrices have been multiplied out does it show whether chroma depends on luma.
    pass.program = optimise_arithmetic(pass.program, pass.level);
    const Program before = pass.program;
    for (const Value v : before.values())
        for (const Value arg : before[v].operands()) {
            const Op op = before[arg].op;
            if (op != Op::X && (op != Op::Y || pass.domain[1] == packer.domain[1])) continue;
            if (before[v].op != Op::Sar || before.constant_bits(before[v].args[1]) != 1U) return std::nullopt;
            pass.program.insts[v.index] = {op, Kind::Int};
        }
    pass.names = {"chroma of " + pass.name()};
    return compacted(std::move(pass));
}

}  // namespace

/// From the end, so that each stage is copied into a consumer that has taken in all that it will.
Graph fuse(Graph graph) {
    for (size_t n = graph.stages.size(); n-- > 0;) {
        Stage& producer = graph.stages[n];
        const auto is_temporary = [&](Buffer each) { return graph.is_temporary(each); };
        // It must not come to see later counts.
        const auto later = std::span(graph.stages).subspan(n + 1);
        const auto consumer = std::ranges::find_if(
            later, [&](const Stage& each) { return reads_from(each, producer) || counts_for(each, producer); });
        if (consumer == later.end() || counts_for(*consumer, producer) ||
            !std::ranges::all_of(producer.targets, is_temporary) || !can_inline(producer, *consumer) ||
            !reads_pointwise(*consumer, producer))
            continue;
        const std::vector<Buffer> still_read = read_by({consumer + 1, later.end()}, producer.targets);
        if (still_read.empty() || consumer->domain == producer.domain)
            *consumer = inlined(std::exchange(producer, {}), std::move(*consumer), still_read);
    }
    std::erase_if(graph.stages, [](const Stage& stage) { return stage.names.empty(); });
    return graph;
}

Graph cancel_resampling(Graph graph) {
    for (size_t n = 1; n < graph.stages.size(); ++n) {
        Stage& packer = graph.stages[n];
        const Stage& pass = graph.stages[n - 1];
        if (!packer.averages_chroma || packer.level == passes::Level::None) continue;
        const std::optional<Stage> chroma = chroma_at_samples(pass, packer, graph);
        if (chroma && !chroma->targets.empty() && can_inline(*chroma, packer))
            packer = inlined(*chroma, std::move(packer));
    }
    return graph;
}

}  // namespace shd::graph
