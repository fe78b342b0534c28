#include "ir/analysis.h"

#include <algorithm>

namespace shd::ir {
namespace {

Rate own_rate(const Inst& inst) {
    switch (inst.op) {
    case Op::X:
    case Op::Column: return PerColumn;
    case Op::Y:
    case Op::Row: return PerRow;
    case Op::Load: return inst.imm == uniform_plane ? PerFrame : PerPixel;
    case Op::Sample:
    case Op::Fetch:
    case Op::ArrayLoad: return PerPixel;
    default: return PerFrame;
    }
}

}  // namespace

Regions::Regions(const Program& program) : parent(program), end(program), middle(program) {
    Value current;
    for (const Value v : program.values()) {
        const Inst& inst = program[v];
        if (!inst.has(Leaf)) parent[v] = current;
        switch (inst.op) {
        case Op::If:
        case Op::Loop: current = v; break;
        case Op::Else:
        case Op::While: middle[current] = v; break;
        case Op::Next: end[inst.args[0]] = v; break;
        case Op::EndIf:
        case Op::EndLoop:
            end[current] = v;
            current = parent[current];
            break;
        default: break;
        }
    }
}

ValueMap<Rate> find_rates(const Program& program, const Regions& regions) {
    ValueMap<Rate> rates(program);
    // Only back edges can raise a rate that an earlier instruction has already read.
    for (bool settled = false; !settled;) {
        settled = true;
        for (const Value v : program.values()) {
            const Inst& inst = program[v];
            Rate rate = rates[v] | own_rate(inst);
            for (const Value arg : inst.operands()) rate = rate | rates[arg];
            if (inst.op == Op::Exit) rate = rate | rates[regions.middle[regions.parent[inst.args[0]]]];
            rates[v] = rate;
            if (inst.op == Op::Next && rates[inst.args[0]] != rate) {
                rates[inst.args[0]] = rate;
                settled = false;
            }
        }
    }
    return rates;
}

ValueMap<uint32_t> count_uses(const Program& program) {
    ValueMap<uint32_t> uses(program);
    for (const Inst& inst : program.insts)
        for (const Value arg : inst.operands()) ++uses[arg];
    return uses;
}

ValueMap<bool> find_needed(const Program& program, const Regions& regions, std::span<const Value> roots) {
    std::vector<std::vector<Value>> array_stores(program.array_sizes.size());
    if (!array_stores.empty())
        for (const Value v : program.values())
            if (program[v].op == Op::ArrayStore) array_stores[program[v].imm].push_back(v);

    ValueMap<bool> needed(program);
    std::vector<Value> unvisited;
    const auto need = [&](Value v) {
        if (!v || needed[v]) return;
        needed[v] = true;
        unvisited.push_back(v);
    };
    for (const Value root : roots) need(root);
    while (!unvisited.empty()) {
        const Value v = unvisited.back();
        unvisited.pop_back();
        const Inst& inst = program[v];
        for (const Value arg : inst.operands()) need(arg);
        for (const Value related : {regions.parent[v], regions.middle[v], regions.end[v]}) need(related);
        if (inst.op == Op::ArrayLoad) {
            for (const Value store : array_stores[inst.imm]) need(store);
            array_stores[inst.imm].clear();
        }
    }
    return needed;
}

ValueMap<Value> find_last_uses(const Program& program, const Regions& regions) {
    ValueMap<Value> last_use(program);
    std::vector<Value> loops;
    for (const Value v : program.values()) {
        const Inst& inst = program[v];
        last_use[v] = v;
        if (inst.op == Op::Loop) loops.push_back(v);
        if (inst.op == Op::EndLoop) loops.pop_back();
        // An initial value is read before its loop starts, and the next ones all at once at its end.
        const auto repeating = loops.end() - (inst.op == Op::Carried ? 1 : 0);
        const Value used_at = inst.op == Op::Next ? regions.end[loops.back()] : v;
        for (const Value arg : inst.operands().subspan(inst.op == Op::Next ? 1 : 0)) {
            const auto outermost = std::upper_bound(loops.begin(), repeating, arg);
            last_use[arg] = std::max(last_use[arg], outermost == repeating ? used_at : regions.end[*outermost]);
        }
    }
    return last_use;
}

}  // namespace shd::ir
