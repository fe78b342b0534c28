// Loop distribution, with an inspector in mind: the part of a loop that needs no pixel runs ahead, as a loop of its
// own, and leaves a table for each iteration. Unrolling would give the same tables, but with code, and time to compile
// it, in proportion to the taps.
#include "passes/counted_loops.h"

#include <map>
#include <utility>

#include "ir/analysis.h"
#include "ir/builder.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

using namespace ir;

bool reads_picture(const Inst& inst) { return inst.kind == Kind::Texel || inst.loads_pixels(); }
bool any_reads(const Program& program, Value first, Value end) {
    return std::any_of(&program[first], &program[end], reads_picture);
}

/// Effects to add to a program, by the instruction that each goes before.
struct Effect {
    Op op;
    uint32_t number;
    Value operand{};
    uint32_t amount = 0;  ///< of a count
};
using Effects = std::multimap<Value, Effect>;

/// The program with these effects in the place of its own, and only what they need.
Program slice(const Program& in, const Effects& effects) {
    if (effects.empty()) return {};
    Rewriter out(in, {});
    auto effect = effects.begin();
    for (const Value v : in.values()) {
        for (; effect != effects.end() && effect->first == v; ++effect) {
            const auto& [op, number, operand, amount] = effect->second;
            if (op == Op::Append) out.emit(op, {out.renamed(operand)}, number);
            else out.emit(op, {out.constant(0), out.constant(Kind::Int, amount)}, number);
        }
        if (in[v].op == Op::Y) out.replace(v, out.emit(Op::X));
        else if (!in[v].has(SideEffect)) out.copy(v);
    }
    return remove_dead_code(out.program());
}

class LoopSplitter {
public:
    LoopSplitter(const Program& whole, const Program& rest)
        : ahead_(speculate(whole)), rates_(find_rates(ahead_, Regions(ahead_))), rest_(rest) {}

    std::vector<LoopPrograms> run(Program& result) && {
        for (Value v{0}; v.index < rest_.size(); ++v) {
            if (rest_[v].op == Op::While && is_wanted(regions_.parent[v])) v = rewrite_body(regions_.parent[v]);
            else out_.copy(v);
        }
        Program pixels = remove_dead_code(out_.program());
        std::vector<LoopPrograms> programs = number_tables(pixels);
        result = std::move(pixels);
        return programs;
    }

private:
    bool is_wanted(Value loop) const {
        const Value test = regions_.middle[loop];
        const Value end = regions_.end[loop];
        return rest_[loop].is_counted_loop() && rates_[test] == PerFrame && any_reads(rest_, test, end) &&
               std::none_of(&rest_[test], &rest_[end], [](const Inst& inst) { return inst.op == Op::Loop; });
    }

    bool is_known(Value v) const { return rates_[v] != PerPixel && rest_[v].kind != Kind::None && !rest_[v].has(Leaf); }

    /// For now its immediate is the value that it stands for.
    Value read_table(Value v) {
        const Op op = rates_[v] == PerColumn ? Op::LoopColumn : rates_[v] == PerRow ? Op::LoopRow : Op::LoopUniform;
        return out_.emit({op, rest_[v].kind, 1, v.index});
    }

    /// A value from before the body keeps its old name for all uses outside it. Returns the loop's end.
    Value rewrite_body(Value loop) {
        const Value test = regions_.middle[loop];
        const Value end = regions_.end[loop];
        const ValueRange body{{test.index + 1}, end};
        out_.emit(Op::While, {out_.emit(Op::Repeats, {}, loop.index)});
        std::map<Value, Value> earlier;
        for (const Value v : body)
            for (const Value arg : rest_[v].operands())
                if (arg < test && is_known(arg) && !earlier.contains(arg)) earlier[arg] = read_table(arg);
        for (const Value v : body) {
            Inst inst = out_.translate(v);
            for (size_t n = inst.op == Op::Next ? 1 : 0; n < inst.arity(); ++n)
                if (const auto found = earlier.find(rest_[v].args[n]); found != earlier.end())
                    inst.args[n] = found->second;
            out_.replace(v, regions_.parent[v] == loop && is_known(v) ? read_table(v) : out_.emit(inst));
        }
        out_.copy(end);
        return end;
    }

    /// Only now that dead code has gone is it known which tables are needed.
    std::vector<LoopPrograms> number_tables(Program& pixels) const {
        std::vector<LoopPrograms> programs;
        for (auto inst = pixels.insts.begin(); inst != pixels.insts.end(); ++inst) {
            if (inst->op != Op::Repeats) continue;
            const auto number = static_cast<uint16_t>(programs.size());
            const Value loop{std::exchange(inst->imm, number)};
            const Value test = regions_.middle[loop];
            const Value end = regions_.end[loop];
            std::map<Op, Effects> appends;
            for (; inst->op != Op::EndLoop; ++inst) {
                if (!inst->has(Iterated)) continue;
                Effects& own = appends[inst->op];
                const LoopTable table{static_cast<uint16_t>(own.size()), number};
                own.emplace(end, Effect{Op::Append, table.table, {inst->imm}});
                inst->imm = std::bit_cast<uint32_t>(table);
            }
            programs.push_back({.census = slice(ahead_, {{test, {Op::Count, 0, {}, 1}}, {end, {Op::Count, 1, {}, 1}}}),
                                .tests = slice(ahead_, {{test, {Op::Append, 0, ahead_[test].args[0]}}}),
                                .uniforms = slice(ahead_, appends[Op::LoopUniform]),
                                .columns = slice(ahead_, appends[Op::LoopColumn]),
                                .rows = slice(ahead_, appends[Op::LoopRow])});
        }
        return programs;
    }

    Program ahead_;
    ValueMap<Rate> rates_;
    const Program& rest_;
    Regions regions_{rest_};
    Rewriter out_{rest_, {}};
};

}  // namespace

/// Tables are read in the order in which they were filled, so within a loop no pixel may skip another.
Program mark_counted_loops(const Program& in) {
    constexpr uint32_t longest_loop = UINT16_MAX;
    if (!in.has(Op::Loop)) return in;
    const Regions regions(in);
    const ValueMap<Rate> rates = find_rates(in, regions);
    Program marked = in;
    ValueMap<bool> is_in_loop(in);
    ValueMap<bool> may_hold_counted(in);
    uint32_t reading_loops = 0;
    for (const Value v : in.values()) {
        if (in[v].op != Op::Loop && in[v].op != Op::If) continue;
        const Value parent = regions.parent[v];
        is_in_loop[v] = in[v].op == Op::Loop || (parent && is_in_loop[parent]);
        may_hold_counted[v] = !parent || may_hold_counted[parent];
        if (in[v].op == Op::If) {
            may_hold_counted[v] &= !is_in_loop[v] || rates[v] == PerFrame;
            continue;
        }
        const Value test = regions.middle[v];
        may_hold_counted[v] &=
            rates[test] == PerFrame && regions.end[v].index - v.index < longest_loop && !any_reads(in, v, test);
        marked.insts[v.index].imm = may_hold_counted[v] ? Counted : Unknown;
        if (may_hold_counted[v] && any_reads(in, test, regions.end[v])) ++reading_loops;
    }
    if (reading_loops == 0 || reading_loops > UINT16_MAX) return in;

    const Program ahead = speculate(marked);
    const ValueMap<Rate> rates_ahead = find_rates(ahead, Regions(ahead));
    for (const Value v : in.values())
        if (marked[v].is_counted_loop() && rates_ahead[regions.middle[v]] != PerFrame) return in;
    return marked;
}

Program without_counted_loops(Program program) {
    for (Inst& inst : program.insts)
        if (inst.op == Op::Loop) inst.imm = Unknown;
    return program;
}

Program census_of(const Program& marked) {
    const Program ahead = speculate(marked);
    const Regions regions(ahead);
    const ValueMap<Rate> rates = find_rates(ahead, regions);
    ValueMap<uint32_t> tables(ahead);  // by region
    Effects counts;
    for (const Value v : ahead.values()) {
        const Value region = regions.parent[v];
        if (!region) continue;
        for (const Value arg : ahead[v].operands())
            if (rates[v] == PerPixel && regions.parent[arg] && (rates[arg] == PerColumn || rates[arg] == PerRow))
                ++tables[region];
        if (ahead[v].op == Op::EndIf && regions.parent[region]) tables[regions.parent[region]] += tables[region];
        if (ahead[v].op != Op::EndLoop || !ahead[region].is_counted_loop()) continue;
        counts.emplace(v, Effect{Op::Count, 0, {}, 1});
        counts.emplace(v, Effect{Op::Count, 1, {}, tables[region]});
    }
    return slice(ahead, counts);
}

Program speculate(const Program& in) {
    const Regions regions(in);
    const ValueMap<Rate> rates = find_rates(in, regions);
    const auto dissolves = [&](Value region) { return in[region].op == Op::If && rates[region] != PerFrame; };
    ValueMap<bool> is_speculative(in);
    Program out = in;
    for (const Value v : in.values()) {
        Inst& inst = out.insts[v.index];
        const Value parent = regions.parent[v];
        is_speculative[v] = parent && (is_speculative[parent] || dissolves(parent));
        if (inst.op == Op::If ? dissolves(v) : (inst.op == Op::Else || inst.op == Op::EndIf) && dissolves(parent))
            inst = {Op::Const, Kind::Int};
        if (inst.op == Op::Phi && rates[inst.args[0]] != PerFrame) inst.op = Op::Select;
        if (inst.op != Op::Exit) continue;
        if (const Value loop = regions.parent[inst.args[0]]; is_speculative[loop] && !in[loop].is_counted_loop())
            inst = {Op::Argument, inst.kind};
    }
    return out;
}

std::vector<LoopPrograms> move_out_of_loops(const Program& whole, Program& rest) {
    if (std::ranges::none_of(whole.insts, &Inst::is_counted_loop)) return {};
    return LoopSplitter(whole, rest).run(rest);
}

}  // namespace shd::passes
