#include <map>
#include <set>

#include "ir/analysis.h"
#include "ir/term.h"
#include "passes/passes.h"
#include "syntax/limits.h"

namespace shd::passes {
namespace {

using namespace ir;

/// Finds what a value needs, in time that depends on that alone, in a program that may still be growing.
class Needs {
public:
    explicit Needs(const Program& program) : program_(program) {}

    /// In order. Regions that are still open at `place` are left out: pure code may run where the neighbour did not.
    std::set<Value> of(Value root, Value place) {
        catch_up(place);
        std::set<Value> needed;
        for (std::vector unvisited{root}; !unvisited.empty();) {
            const Value v = unvisited.back();
            unvisited.pop_back();
            if (!v || !needed.insert(v).second || is_open_variable(v)) continue;
            const Links& links = links_[v.index];
            for (const Value arg : program_[v].operands()) unvisited.push_back(arg);
            unvisited.insert(unvisited.end(),
                             {is_open(links.parent) ? Value{} : links.parent, links.middle, links.end});
        }
        return needed;
    }

    bool is_open_variable(Value v) const { return program_[v].op == Op::Carried && is_open(links_[v.index].parent); }

private:
    /// As in `Regions`.
    struct Links {
        Value parent;
        Value middle{};
        Value end{};
    };

    bool is_open(Value region) const { return region && !links_[region.index].end; }

    void catch_up(Value place) {
        for (const Value v : ValueRange{{static_cast<uint32_t>(links_.size())}, place}) {
            const Inst& inst = program_[v];
            links_.push_back({inst.has(Leaf) ? Value{} : current_});
            if (inst.op == Op::If || inst.op == Op::Loop) current_ = v;
            if (inst.op == Op::Else || inst.op == Op::While) links_[current_.index].middle = v;
            if (inst.op == Op::Next) links_[inst.args[0].index].end = v;
            if (inst.op != Op::EndIf && inst.op != Op::EndLoop) continue;
            links_[current_.index].end = v;
            current_ = links_[current_.index].parent;
        }
    }

    const Program& program_;
    std::vector<Links> links_;
    Value current_;
};

/// Emits `needed` again, with the pixel's position along `axis` swapped within its quad.
std::map<Value, Value> at_neighbour(Builder& out, const Needs& needs, const std::set<Value>& needed, Op axis) {
    std::map<Value, Value> twin;
    for (const Value v : needed) {
        Inst inst = out[v];
        if (inst.op == axis) {
            twin[v] = (Term(out, v) ^ 1).value();
        } else if (needs.is_open_variable(v)) {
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
    const ValueMap<Rate> rates = find_rates(in, Regions(in));
    Rewriter out(in, rules);
    Needs old_needs(in);
    Needs new_needs(out.program());
    size_t repeated = 0;
    for (const Value v : in.values()) {
        const Inst& inst = in[v];
        if (inst.op != Op::Neighbour) {
            out.copy(v);
            continue;
        }
        const std::set<Value> sources = old_needs.of(inst.args[0], v);
        for (const Value source : sources)
            if (in[source].op == Op::ArrayLoad || (old_needs.is_open_variable(source) && rates[source] != PerFrame))
                return Unexpanded::CannotRepeat;

        const Value root = out.renamed(inst.args[0]);
        const std::set<Value> needed = new_needs.of(root, out.position());
        repeated += std::max(sources.size(), needed.size());
        if (repeated > limits::instructions) return Unexpanded::TooMany;
        out.replace(v, at_neighbour(out, new_needs, needed, inst.imm == 0 ? Op::X : Op::Y)[root]);
    }
    return std::move(out).finish();
}

}  // namespace shd::passes
