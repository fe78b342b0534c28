#include <algorithm>

#include "ir/analysis.h"
#include "ir/builder.h"
#include "x86/prepare.h"

namespace shd::jit::x86 {
namespace {

using namespace ir;

/// Longer code has work enough to fill the waits by itself.
constexpr uint32_t longest_program = 200;

bool is_test(const Inst& inst) { return inst.op == Op::If || inst.op == Op::While; }

class Jammer {
public:
    Jammer(const Program& in, uint32_t ways)
        : in_(in), ways_(ways), rates_(find_rates(in, Regions(in))), renamed_(ways, ValueMap<Value>(in)) {}

    Program run() && {
        // A straight stretch is finished for one row before it starts for the next, which takes fewer registers.
        Value start{0};
        for (const Value v : in_.values()) {
            if (!in_[v].has(Marker) && in_[v].op != Op::Carried) continue;
            copy({start, v});
            start = {v.index + 1};
            if (is_test(in_[v])) out_.emit(in_[v].op, {in_any_row(in_[v].args[0])});
            else if (in_[v].has(Marker)) out_.emit(in_[v]);
            else copy({v, start});
        }
        copy({start, {in_.size()}});
        return std::move(out_).finish();
    }

private:
    bool is_shared(Value v) const { return (rates_[v] & PerRow) == 0 && !in_[v].has(Effect); }

    void copy(ValueRange stretch) {
        for (uint32_t way = 0; way < ways_; ++way)
            for (const Value v : stretch)
                renamed_[way][v] = way > 0 && is_shared(v) ? renamed_[0][v] : emit(in_[v], way);
    }

    Value emit(Inst inst, uint32_t way) {
        for (Value& arg : inst.operands()) arg = renamed_[way][arg];
        if (inst.op == Op::Row || inst.op == Op::Load) inst.imm = inst.imm * ways_ + way;
        if (inst.has(Effect)) inst.imm = Port::of(inst.port().plane * ways_ + way, inst.port().bytes());
        return out_.emit(inst);
    }

    Value in_any_row(Value condition) {
        Value any = renamed_[0][condition];
        for (uint32_t way = 1; way < ways_ && !is_shared(condition); ++way)
            any = out_.emit(Op::BOr, {any, renamed_[way][condition]});
        return any;
    }

    const Program& in_;
    uint32_t ways_;
    ValueMap<Rate> rates_;
    std::vector<ValueMap<Value>> renamed_;  ///< by way
    Builder out_;
};

}  // namespace

uint32_t ways_to_jam(const Program& program, Isa isa) {
    if (program.size() > longest_program || !program.array_sizes.empty() || program.count_of(Op::Count) > 0) return 1;
    const ValueMap<Rate> rates = find_rates(program, Regions(program));
    uint32_t variables = 0;
    for (const Value v : program.values()) {
        // Rows that a real jump tells apart cannot run together.
        if (is_test(program[v]) && rates[v] == PerRow) return 1;
        if (program[v].op == Op::Carried && rates[v] == PerPixel) ++variables;
    }
    const uint32_t spare_registers = isa == Isa::Avx512 ? 16 : 8;
    return variables == 0 ? 1 : std::bit_floor(std::clamp(spare_registers / variables, 1U, 4U));
}

Program jam(const Program& in, uint32_t ways) { return ways == 1 ? in : Jammer(in, ways).run(); }

}  // namespace shd::jit::x86
