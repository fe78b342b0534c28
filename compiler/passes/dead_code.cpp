// Mark and sweep from the stores. Marking what is needed, rather than counting uses, also drops loop variables that
// only feed each other.
#include "ir/analysis.h"
#include "passes/passes.h"

namespace shd::passes {

using namespace ir;

namespace {

/// This follows every pass, and most programs are straight, for which one sweep backwards is several times as fast.
ValueMap<bool> find_live(const Program& in) {
    ValueMap<bool> live(in);
    for (Value v{in.size()}; v.index-- > 0;) {
        const Inst& inst = in[v];
        if (inst.has(SideEffect)) live[v] = true;
        else if (!inst.has(Pure)) break;
        if (live[v])
            for (const Value arg : inst.operands()) live[arg] = true;
        if (v.index == 0) return live;
    }
    std::vector<Value> effects;
    for (const Value v : in.values())
        if (in[v].has(SideEffect)) effects.push_back(v);
    return find_needed(in, Regions(in), effects);
}

}  // namespace

Program remove_dead_code(const Program& in) {
    const ValueMap<bool> live = find_live(in);

    // Nothing new can fold here, so the instructions are renumbered without a builder.
    Program out{{}, std::vector<uint32_t>(in.array_sizes.size())};
    out.insts.reserve(in.size());
    ValueMap<Value> renamed(in);
    for (const Value v : in.values()) {
        if (!live[v]) continue;
        renamed[v] = {out.size()};
        Inst& inst = out.insts.emplace_back(in[v]);
        for (Value& arg : inst.operands()) arg = renamed[arg];
        if (inst.op == Op::ArrayLoad) out.array_sizes[inst.imm] = in.array_sizes[inst.imm];
    }
    return out;
}

}  // namespace shd::passes
