// Loop-invariant code motion. Every pure op is total, so a value may leave a region without any proof that the region
// runs.
#include <algorithm>

#include "ir/analysis.h"
#include "passes/passes.h"

namespace shd::passes {

using namespace ir;

Program hoist_invariants(const Program& in, Rules rules) {
    const ValueMap<Rate> rates = find_rates(in, Regions(in));
    std::vector<Value> open;          // the regions around the current instruction
    std::vector<size_t> loop_depths;  // which of them are loops
    ValueMap<size_t> depth(in);       // how many regions a value stays in

    struct Place {
        Value before;  ///< itself, or the start of the region that it leaves
        Value value;
        auto operator<=>(const Place&) const = default;
    };
    std::vector<Place> places;
    const auto key = [](Value marker, bool stays) { return Value{2 * marker.index + (stays ? 1 : 0)}; };

    for (const Value v : in.values()) {
        const Inst& inst = in[v];
        size_t needed = 0;
        for (const Value arg : inst.operands()) needed = std::max(needed, depth[arg]);

        // A phi whose operands have both left its branch is a select, and may follow them.
        depth[v] = open.size();
        if ((inst.has(Pure) || inst.op == Op::Phi) && needed < open.size()) {
            const auto loop = std::lower_bound(loop_depths.begin(), loop_depths.end(), needed);
            if (rates[v] != PerPixel) depth[v] = needed;
            else if (loop != loop_depths.end()) depth[v] = *loop;
        }
        places.push_back({depth[v] < open.size() ? key(open[depth[v]], false) : key(v, true), v});

        if (inst.op == Op::Loop) loop_depths.push_back(open.size());
        if (inst.op == Op::EndLoop) loop_depths.pop_back();
        if (inst.op == Op::If || inst.op == Op::Loop) open.push_back(v);
        if (inst.op == Op::EndIf || inst.op == Op::EndLoop) open.pop_back();
    }

    std::sort(places.begin(), places.end());
    Rewriter out(in, rules);
    for (const Place& place : places) out.copy(place.value);
    return std::move(out).finish();
}

}  // namespace shd::passes
