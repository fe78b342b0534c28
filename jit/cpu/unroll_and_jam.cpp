// Unroll-and-jam over rows. In a short loop each iteration waits for the one before, and the rows beside it are
// independent work to fill that wait.
#include <algorithm>

#include "cpu/late_passes.h"
#include "ir/analysis.h"
#include "ir/builder.h"

namespace shd::jit::cpu {
namespace {

using namespace ir;

/// Longer code has work enough to fill the waits by itself.
constexpr uint32_t longest_program = 200;

bool is_test(const Inst& inst) { return inst.op == Op::If || inst.op == Op::While; }

class Jammer {
public:
    Jammer(const Program& in, uint32_t factor)
        : in_(in), factor_(factor), rates_(find_rates(in, Regions(in))), renamed_(factor, ValueMap<Value>(in)) {}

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
    bool is_shared(Value v) const { return (rates_[v] & PerRow) == 0 && !in_[v].has(SideEffect); }

    void copy(ValueRange stretch) {
        for (uint32_t row = 0; row < factor_; ++row)
            for (const Value v : stretch)
                renamed_[row][v] = row > 0 && is_shared(v) ? renamed_[0][v] : emit(in_[v], row);
    }

    Value emit(Inst inst, uint32_t row) {
        for (Value& arg : inst.operands()) arg = renamed_[row][arg];
        if (inst.op == Op::Row)
            inst.imm = std::bit_cast<uint32_t>(RowTable{inst.row_table().table, static_cast<uint16_t>(row)});
        if (inst.is_store()) {
            MemoryOperand operand = inst.memory();
            operand.row = static_cast<uint8_t>(row);
            inst.imm = std::bit_cast<uint32_t>(operand);
        }
        return out_.emit(inst);
    }

    Value in_any_row(Value condition) {
        Value any = renamed_[0][condition];
        for (uint32_t row = 1; row < factor_ && !is_shared(condition); ++row)
            any = out_.emit(Op::BOr, {any, renamed_[row][condition]});
        return any;
    }

    const Program& in_;
    uint32_t factor_;
    ValueMap<Rate> rates_;
    std::vector<ValueMap<Value>> renamed_;  ///< by row
    Builder out_;
};

}  // namespace

uint32_t best_unroll_factor(const Program& program, uint32_t vector_registers) {
    if (program.size() > longest_program || !program.array_sizes.empty() || program.count_of(Op::Count) > 0) return 1;
    const ValueMap<Rate> rates = find_rates(program, Regions(program));
    uint32_t variables = 0;
    for (const Value v : program.values()) {
        // Rows that a real jump tells apart cannot run together, and the caller transposes for one row at a time.
        if (is_test(program[v]) && rates[v] == PerRow) return 1;
        if (program[v].op == Op::Load && program[program[v].args[1]].op == Op::Column) return 1;
        if (program[v].op == Op::Carried && rates[v] == PerPixel) ++variables;
    }
    return variables == 0 ? 1 : std::bit_floor(std::clamp(vector_registers / 2 / variables, 1U, 4U));
}

Program unroll_and_jam(const Program& in, uint32_t factor) { return factor == 1 ? in : Jammer(in, factor).run(); }

}  // namespace shd::jit::cpu
