// Copies a program through the builder, which folds and numbers values as they arrive, and if-converts short branches
// on the way. Operands come before their uses, so one sweep does what separate passes would need several rounds for.
#include "ir/analysis.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

using namespace ir;

/// A branch costs a test and perhaps a misprediction, which is about this much arithmetic.
constexpr uint32_t longest_flattened_branch = 16;

class Simplifier {
public:
    Simplifier(const Program& in, Rules rules) : in_(in), regions_(in), out_(in, rules), dissolved_(in) {}

    Program run() && {
        for (Value v{0}; v.index < in_.size(); ++v) v = rewrite(v);
        return std::move(out_).finish();
    }

private:
    /// Returns the last position that it dealt with.
    Value rewrite(Value v) {
        const Inst& inst = in_[v];
        const Value region = regions_.parent[v];
        switch (inst.op) {
        case Op::If: {
            const auto condition = known_condition(v);
            dissolved_[v] = condition || (out_.rules().fold && is_short(v));
            if (condition == false) return skip(v, regions_.middle[v] ? regions_.middle[v] : regions_.end[v]);
            if (dissolved_[v]) return v;
            break;
        }
        case Op::Else:
            if (known_condition(region) == true) return skip(v, regions_.end[region]);
            [[fallthrough]];
        case Op::EndIf:
            if (dissolved_[region]) return v;
            break;
        case Op::Phi:
            if (const auto condition = known_condition(v)) {
                out_.replace(v, out_.renamed(inst.args[*condition ? 1 : 2]));
                return v;
            }
            break;
        case Op::Carried:
            if (const Value next = in_[regions_.end[v]].args[1];
                out_.rules().propagate_copies && (next == v || next == inst.args[0])) {
                dissolved_[v] = true;
                out_.replace(v, out_.renamed(inst.args[0]));
                return v;
            }
            break;
        case Op::Next:
            if (dissolved_[inst.args[0]]) return v;
            break;
        default: break;
        }
        out_.copy(v);
        return v;
    }

    std::optional<bool> known_condition(Value v) const {
        const auto bits = out_.program().constant_bits(out_.renamed(in_[v].args[0]));
        return bits ? std::optional(*bits != 0) : std::nullopt;
    }

    Value skip(Value first, Value last) {
        for (const Value v : ValueRange{first, last})
            if (in_[v].has(Leaf)) out_.copy(v);
        return last;
    }

    bool is_short(Value branch) const {
        uint32_t cost = 0;
        for (const Value v : ValueRange{{branch.index + 1}, regions_.end[branch]}) {
            const Inst& inst = in_[v];
            if (inst.has(Leaf) || inst.op == Op::Compose || inst.op == Op::Else || inst.op == Op::EndIf) continue;
            const bool is_arithmetic = info(inst.op).evaluate != nullptr || inst.op == Op::If || inst.op == Op::Phi;
            cost += inst.width;
            if (!is_arithmetic || cost > longest_flattened_branch) return false;
        }
        return true;
    }

    const Program& in_;
    Regions regions_;
    Rewriter out_;
    ValueMap<bool> dissolved_;
};

}  // namespace

Program simplify(const Program& in, Rules rules) { return Simplifier(in, rules).run(); }

}  // namespace shd::passes
