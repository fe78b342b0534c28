// Predication, as in ISPC: lanes that disagree run both arms under masks. A condition that is the same in all lanes
// stays a real jump, which costs nothing.
#include "cpu/predicate.h"

#include "ir/analysis.h"
#include "ir/term.h"

namespace shd::jit::cpu {
namespace {

using namespace ir;

class Predicator {
public:
    explicit Predicator(const Program& in)
        : in_(in), regions_(in), rates_(find_rates(in, regions_)), leaves_loop_(in), kept_(in), out_(in, {}) {
        active_ = {out_, out_.constant(true)};
        for (const Inst& inst : in.insts)
            if (inst.op == Op::Exit) leaves_loop_[inst.args[0]] = true;
    }

    Program run() && {
        // Leaves go first, which keeps them from between a loop's variables.
        for (const Value v : in_.values())
            if (in_[v].has(Leaf)) out_.copy(v);
        for (const Value v : in_.values())
            if (!in_[v].has(Leaf)) rewrite(v);
        return std::move(out_).finish();
    }

private:
    struct Region {
        Term outer;                 ///< the lanes that were active before it
        Term carried_active{};      ///< of a divergent loop
        std::vector<Value> kept{};  ///< the values that leave a divergent loop
    };

    Term term(Value old) { return {out_, out_.renamed(old)}; }
    bool diverges(Value old) const { return !same_across_lanes(rates_[old]); }
    bool all_active() const { return active_.constant().has_value(); }
    Term among_active(Term condition) const { return all_active() ? condition : active_ & condition; }

    void rewrite(Value v) {
        const Inst& inst = in_[v];
        const Value a = inst.args[0];
        const Value b = inst.args[1];
        switch (inst.op) {
        case Op::If: open_.push_back({active_}); return begin_arm(term(a), diverges(a));
        case Op::Else: {
            const Value condition = in_[regions_.parent[v]].args[0];
            end_arm();
            return begin_arm(!term(condition), diverges(condition));
        }
        case Op::EndIf: end_arm(); return open_.pop_back();
        case Op::Phi: {
            // A skipped arm leaves rubbish in idle lanes, and a mask must never hold that.
            const Term merged = select(term(a), term(b), term(inst.args[2]));
            return out_.replace(v, (inst.kind == Kind::Bool && diverges(a) ? among_active(merged) : merged).value());
        }
        case Op::Loop: return begin_loop(v);
        case Op::While: return test_loop(term(a));
        case Op::EndLoop: return end_loop();
        case Op::Exit: return out_.replace(v, kept_[a] ? kept_[a] : out_.renamed(a));
        case Op::ArrayStore:
            if (all_active()) break;
            apply(Op::ArrayStore, {term(a), select(active_, term(b), apply(Op::ArrayLoad, {term(a)}, inst.imm))},
                  inst.imm);
            return;
        case Op::Count: apply(Op::Count, {term(a), select(active_, term(b), 0)}, inst.imm); return;
        default: break;
        }
        out_.copy(v);
    }

    void begin_arm(Term condition, bool is_divergent) {
        if (is_divergent) active_ = condition = among_active(condition);
        apply(Op::If, {condition});
    }

    void end_arm() {
        out_.emit(Op::EndIf);
        active_ = open_.back().outer;
    }

    /// Lanes that have left go on computing, and only what they take out is kept from changing.
    void begin_loop(Value loop) {
        Region& region = open_.emplace_back(Region{active_});
        const Value test = regions_.middle[loop];
        if (diverges(test))
            for (const Value v : ValueRange{loop, test})
                if (leaves_loop_[v] && regions_.parent[v] == loop) region.kept.push_back(v);
        for (const Value v : region.kept) kept_[v] = out_.constant(in_[v].kind, 0);

        out_.emit(Op::Loop);
        if (!diverges(test)) return;
        active_ = region.carried_active = apply(Op::Carried, {active_});
        for (const Value v : region.kept) kept_[v] = out_.emit(Op::Carried, {kept_[v]});
    }

    void test_loop(Term repeats) {
        const Region& region = open_.back();
        if (region.carried_active.builder() == nullptr) {
            apply(Op::While, {repeats});
            return;
        }
        // The mask is narrowed before any `next`, which would end the block, so that each part's test dies at once.
        std::vector<std::pair<Term, Term>> nexts;
        for (const Value v : region.kept) {
            const Term before(out_, kept_[v]);
            kept_[v] = nexts.emplace_back(before, select(active_, term(v), before)).second.value();
        }
        active_ = active_ & repeats;
        nexts.emplace_back(region.carried_active, active_);
        for (const auto& [carried, value] : nexts) apply(Op::Next, {carried, value});
        apply(Op::While, {active_});
    }

    void end_loop() {
        out_.emit(Op::EndLoop);
        active_ = open_.back().outer;
        open_.pop_back();
    }

    const Program& in_;
    Regions regions_;
    ValueMap<Rate> rates_;
    ValueMap<bool> leaves_loop_;
    ValueMap<Value> kept_;
    Rewriter out_;
    Term active_;
    std::vector<Region> open_;
};

}  // namespace

Program predicate(const Program& in) { return Predicator(in).run(); }

}  // namespace shd::jit::cpu
