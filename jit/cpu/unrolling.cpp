// Unroll-and-jam along the row, as far as the registers allow. The vectors of a step hide each other's latency, share
// pointers and weights, and are packed into one store. They take turns a few instructions at a time: the
// processor overlaps so much by itself, and turns of one instruction would need more registers.
#include "cpu/unrolling.h"

#include "cpu/abi.h"
#include "ir/analysis.h"

namespace shd::jit::cpu {
namespace {

using namespace ir;

/// In instructions, all copies together. More would take long to compile, and outgrow the processor's decoded cache.
constexpr uint32_t longest_step = 4000;
/// In cycles. The processor overlaps shorter ones from step to step.
constexpr uint32_t shortest_long_chain = 100;
/// For each load.
constexpr uint32_t instructions_of_long_chains = 100;

constexpr uint32_t longest_block = 16;

struct Live {
    uint32_t vectors = 0;
    uint32_t masks = 0;
};

/// Before each instruction: the values of which each part has its own.
std::vector<Live> count_live(const Program& program, const Registers& registers) {
    const Regions regions(program);
    const ValueMap<Rate> rates = find_rates(program, regions);
    const ValueMap<Value> last_uses = find_last_uses(program, regions);
    ValueMap<Live> dying(program);
    std::vector<Live> live(1);
    for (const Value v : program.values()) {
        const Inst& inst = program[v];
        Live now = live.back();
        if (inst.kind != Kind::None && !inst.is_known_ahead() && !same_across_lanes(rates[v])) {
            const auto bank = inst.kind == Kind::Bool && registers.masks > 0 ? &Live::masks : &Live::vectors;
            ++(now.*bank);
            ++(dying[last_uses[v]].*bank);
        }
        live.push_back({now.vectors - dying[v].vectors, now.masks - dying[v].masks});
    }
    return live;
}

/// While one part is within a block, the others wait at its start or its end.
bool fits(const Program& program, std::span<const Live> live, uint32_t factor, uint32_t Live::*bank, uint32_t room) {
    for (uint32_t first = 0, end = 0; first < program.size(); first = end) {
        end = std::max(end_of_block(program, {first}).index, first + 1);
        const uint32_t waiting = (factor - 1) * std::max(live[first].*bank, live[end].*bank);
        for (const Live& own : live.subspan(first, end - first + 1))
            if (waiting + own.*bank > room) return false;
    }
    return true;
}

/// In cycles, on most processors.
uint32_t latency_of(const Inst& inst) {
    switch (inst.op) {
    case Op::Gather: return 25;
    case Op::FDiv:
    case Op::FSqrt: return 12;
    case Op::IMul:
    case Op::Floor: return 8;
    default: return inst.has(Leaf) ? 0 : inst.kind == Kind::Float ? 4 : 1;
    }
}

/// Whether its instructions mostly wait for each other, so that hiding their latency is worth spills.
bool has_long_chains(const Program& program) {
    ValueMap<uint32_t> ready(program);
    uint32_t longest = 0;
    uint32_t loads = 0;
    for (const Value v : program.values()) {
        const Inst& inst = program[v];
        for (const Value arg : inst.operands()) ready[v] = std::max(ready[v], ready[arg]);
        longest = std::max(longest, ready[v] += latency_of(inst));
        if (inst.op == Op::Load || inst.op == Op::Gather) ++loads;
    }
    return (longest > shortest_long_chain && longest > program.size()) ||
           program.size() > instructions_of_long_chains * (loads + 1);
}

}  // namespace

Value end_of_block(const Program& program, Value first) {
    Value end = first;
    for (uint32_t length = 0; end.index < program.size() && length < longest_block; ++end) {
        const Inst& inst = program[end];
        if (!inst.has(Pure) || inst.op == Op::Load || inst.op == Op::LoadPair) break;
        if (!inst.has(Leaf)) ++length;
    }
    return end;
}

bool fits_registers(const Program& program, uint32_t parts, const Registers& registers) {
    const std::vector<Live> live = count_live(program, registers);
    return fits(program, live, parts, &Live::vectors, registers.vectors - 1) &&
           fits(program, live, parts, &Live::masks, registers.masks);
}

uint32_t choose_unroll_factor(const Program& program, uint32_t rows, const Registers& registers) {
    if (program.has(Op::ArrayLoad) || program.has(Op::Count)) return 1;
    if (rows > 1) return fits_registers(program, 2, registers) ? 2 : 1;
    if (most_parts * program.size() > longest_step) return 2 * program.size() > longest_step ? 1 : 2;
    if (has_long_chains(program)) return most_parts;
    // Two parts gain more than their spills cost.
    return fits_registers(program, most_parts, registers) ? most_parts : 2;
}

}  // namespace shd::jit::cpu
