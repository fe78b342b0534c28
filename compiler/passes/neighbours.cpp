// Derivatives by computing the operand's backward slice again at the other pixel. A GPU runs quads in step and
// exchanges lanes, which would tie every back end to one layout of pixels.
#include <algorithm>
#include <map>
#include <set>

#include "ir/analysis.h"
#include "ir/limits.h"
#include "ir/term.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

using namespace ir;

/// A place in a program, from which some regions are still open.
struct Viewpoint {
    const Program& program;
    const Regions& regions;
    Value place;

    bool is_open(Value region) const { return region && regions.end[region] >= place; }
    bool is_open_variable(Value v) const { return program[v].op == Op::Carried && is_open(regions.parent[v]); }

    /// What `root` needs, in time that depends on that alone. Open regions are left out: pure code may run where the
    /// neighbour did not.
    std::set<Value> slice(Value root) const {
        std::set<Value> needed;
        for (std::vector unvisited{root}; !unvisited.empty();) {
            const Value v = unvisited.back();
            unvisited.pop_back();
            if (!v || !needed.insert(v).second || is_open_variable(v)) continue;
            for (const Value arg : program[v].operands()) unvisited.push_back(arg);
            const Value parent = regions.parent[v];
            unvisited.insert(unvisited.end(), {is_open(parent) ? Value{} : parent, regions.middle[v], regions.end[v]});
        }
        return needed;
    }
};

/// Emits `needed` again, with the pixel's position along `axis` swapped within its quad.
std::map<Value, Value> at_neighbour(Builder& out, const Viewpoint& here, const std::set<Value>& needed, Op axis) {
    std::map<Value, Value> twin;
    for (const Value v : needed) {
        Inst inst = out[v];
        if (inst.op == axis) {
            twin[v] = (Term(out, v) ^ 1).value();
        } else if (here.is_open_variable(v)) {
            twin[v] = v;
        } else {
            for (Value& arg : inst.operands()) arg = twin[arg];
            twin[v] = out.emit(inst);
        }
    }
    return twin;
}

}  // namespace

std::variant<Program, Unexpanded> expand_neighbours(const Program& in, Rules rules) {
    const Regions old_regions(in);
    const ValueMap<Rate> rates = find_rates(in, old_regions);
    Rewriter out(in, rules);
    Regions new_regions(out.program());
    size_t repeated = 0;
    for (const Value v : in.values()) {
        const Inst& inst = in[v];
        if (inst.op != Op::Neighbour) {
            out.copy(v);
            continue;
        }
        const Viewpoint in_old{in, old_regions, v};
        const std::set<Value> sources = in_old.slice(inst.args[0]);
        const Value root = out.renamed(inst.args[0]);
        repeated += sources.size();
        if (repeated > limits::instructions) return Unexpanded::TooMany;
        if (std::ranges::any_of(sources, [&](Value source) {
                return in[source].op == Op::ArrayLoad || (in_old.is_open_variable(source) && rates[source] != PerFrame);
            })) {
            if ((inst.imm & neighbour_or_self) == 0) return Unexpanded::CannotRepeat;
            out.replace(v, root);
            continue;
        }
        new_regions.extend(out.program());
        const Viewpoint in_new{out.program(), new_regions, out.position()};
        const std::set<Value> needed = in_new.slice(root);
        repeated += std::max(sources.size(), needed.size()) - sources.size();
        if (repeated > limits::instructions) return Unexpanded::TooMany;
        out.replace(v, at_neighbour(out, in_new, needed, (inst.imm & 1) == 0 ? Op::X : Op::Y)[root]);
    }
    return std::move(out).finish();
}

}  // namespace shd::passes
