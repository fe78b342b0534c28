#include <algorithm>

#include "ir/analysis.h"
#include "ir/term.h"
#include "passes/passes.h"
#include "syntax/limits.h"

namespace shd::passes {
namespace {

using namespace ir;

/// Each derivative searches the whole program, and repeats what it depends on.
constexpr size_t most_work = 40'000'000;
constexpr size_t work_to_repeat = 16;  ///< an instruction, where that of passing one is 1

/// Emits again all that `root` needs, with the pixel's position along `axis` swapped within its quad.
/// Regions that are still open are not repeated: pure code may run where the neighbour did not.
Value at_neighbour(Builder& out, Value root, Op axis, size_t& work) {
    const Program earlier = out.program();
    const Regions regions(earlier);
    const auto is_open = [&](Value region) { return region && !regions.end[region]; };

    Regions closed = regions;
    for (const Value v : earlier.values())
        if (is_open(regions.parent[v])) closed.parent[v] = {};
    const ValueMap<bool> needed = find_needed(earlier, closed, {&root, 1});

    ValueMap<Value> twin(earlier);
    for (const Value v : earlier.values()) {
        if (!needed[v]) continue;
        work += work_to_repeat;
        Inst inst = earlier[v];
        if (inst.op == axis) {
            twin[v] = (Term(out, v) ^ 1).value();
        } else if (inst.op == Op::Carried && is_open(regions.parent[v])) {
            twin[v] = v;
        } else {
            for (Value& arg : inst.operands()) arg = twin[arg];
            twin[v] = out.emit(inst);
        }
    }
    return twin[root];
}

/// Whether `at_neighbour` gives the right answer for the `neighbour` at `v`.
bool can_repeat(const Program& in, const Regions& regions, const ValueMap<Rate>& rates, Value v) {
    Regions closed = regions;
    const auto encloses = [&](Value region) { return region && region < v && v < regions.end[region]; };
    for (const Value other : in.values())
        if (encloses(regions.parent[other])) closed.parent[other] = {};
    const ValueMap<bool> needed = find_needed(in, closed, in[v].operands());
    for (const Value other : in.values()) {
        if (!needed[other]) continue;
        if (in[other].op == Op::ArrayLoad) return false;
        if (in[other].op == Op::Carried && encloses(regions.parent[other]) && rates[other] != PerFrame) return false;
    }
    return true;
}

}  // namespace

std::variant<Program, Unexpanded> expand_neighbours(const Program& in, Rules rules) {
    const Regions regions(in);
    const ValueMap<Rate> rates = find_rates(in, regions);
    Rewriter out(in, rules);
    size_t work = 0;
    for (const Value v : in.values()) {
        const Inst& inst = in[v];
        if (inst.op != Op::Neighbour) {
            out.copy(v);
            continue;
        }
        work += in.size() + out.program().size();
        if (work > most_work || out.program().size() > limits::instructions) return Unexpanded::TooMany;
        if (!can_repeat(in, regions, rates, v)) return Unexpanded::CannotRepeat;
        out.replace(v, at_neighbour(out, out.renamed(inst.args[0]), inst.imm == 0 ? Op::X : Op::Y, work));
    }
    return std::move(out).finish();
}

}  // namespace shd::passes
