// Dataflow over structured code. Regions nest and operands come first, so each analysis is a sweep, with a worklist
// only for back edges, and needs no dominators.
#include "ir/analysis.h"

#include <algorithm>
#include <utility>

namespace shd::ir {
namespace {

Rate own_rate(const Inst& inst) {
    switch (inst.op) {
    case Op::X:
    case Op::Column:
    case Op::LoopColumn: return PerColumn;
    case Op::Y:
    case Op::Row:
    case Op::LoopRow: return PerRow;
    case Op::Load: return inst.imm == uniform_plane ? PerFrame : PerPixel;
    case Op::Argument:
    case Op::Sample:
    case Op::SampleVolume:
    case Op::SampleCube:
    case Op::SampleMip:
    case Op::Fetch:
    case Op::FetchMip:
    case Op::Gather:
    case Op::LoadPair:
    case Op::ArrayLoad: return PerPixel;
    default: return PerFrame;
    }
}

}  // namespace

void Regions::extend(const Program& program) {
    const ValueRange added{{parent.size()}, {program.size()}};
    for (ValueMap<Value>* map : {&parent, &end, &middle}) map->extend(program);
    Value& current = innermost_;
    for (const Value v : added) {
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

bool is_straight(const Program& program) {
    return std::ranges::all_of(program.insts, [](const Inst& inst) { return inst.has(Pure) || inst.has(SideEffect); });
}

ValueMap<Rate> find_rates(const Program& program, const Regions& regions) {
    const auto for_each_source = [&](Value v, auto visit) {
        const Inst& inst = program[v];
        for (const Value arg : inst.operands()) visit(arg);
        if (inst.op == Op::Exit) visit(regions.middle[regions.parent[inst.args[0]]]);
        if (inst.op == Op::Carried) visit(regions.end[v]);
    };
    // Only back edges can raise a rate that an earlier instruction has already read.
    ValueMap<Rate> rates(program);
    std::vector<Value> raised;
    for (const Value v : program.values()) {
        Rate rate = own_rate(program[v]);
        for_each_source(v, [&](Value source) { rate = rate | rates[source]; });
        rates[v] = rate;
        if (program[v].op == Op::Next && rate != rates[program[v].args[0]]) raised.push_back(v);
    }
    if (raised.empty()) return rates;

    struct Use {
        Value user;
        uint32_t earlier = 0;
    };
    std::vector<Use> uses(1);
    uses.reserve(size_t{2} * program.size());
    ValueMap<uint32_t> latest_use(program);
    for (const Value v : program.values())
        for_each_source(v, [&](Value source) {
            uses.push_back({v, std::exchange(latest_use[source], static_cast<uint32_t>(uses.size()))});
        });
    while (!raised.empty()) {
        const Value v = raised.back();
        raised.pop_back();
        for (uint32_t n = latest_use[v]; n != 0; n = uses[n].earlier)
            if (Rate& rate = rates[uses[n].user]; (rate | rates[v]) != rate) {
                rate = rate | rates[v];
                raised.push_back(uses[n].user);
            }
    }
    return rates;
}

ValueMap<bool> find_early(const Program& program, const ValueMap<Rate>& rates) {
    ValueMap<bool> is_early(program);
    for (const Value v : program.values())
        is_early[v] = program[v].has(Pure) && rates[v] != PerPixel &&
                      std::ranges::all_of(program[v].operands(), [&](Value arg) { return is_early[arg]; });
    return is_early;
}

ValueMap<bool> find_truncated(const Program& program) {
    ValueMap<bool> truncated(program);
    for (const Inst& inst : program.insts)
        if (inst.op == Op::Floor || inst.op == Op::Ceil || inst.op == Op::Trunc || inst.op == Op::TruncToInt)
            truncated[inst.args[0]] = true;
    return truncated;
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
