#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "ir/program.h"
#include "ir/value_table.h"

namespace shd::ir {

/// What a builder does to instructions as they arrive. It always evaluates those whose operands are
/// all constant, because the language needs that for array sizes and unrolling.
struct Rules {
    bool propagate_copies = false;
    bool fold = false;           ///< algebra that changes no bit of any result
    bool number_values = false;  ///< common subexpressions
    bool relaxed = false;        ///< algebra that is exact only for real numbers

    static constexpr Rules exact() { return {true, true, true, false}; }
    static constexpr Rules all() { return {true, true, true, true}; }
};

class Builder {
public:
    explicit Builder(Rules rules = {}) : rules_(rules) {}

    /// Returns a value equal to `inst`, which may be an earlier one, or narrower if its lanes agree.
    Value emit(Inst inst);
    /// Takes the kind and width from the op's signature and the operands.
    Value emit(Op op, std::initializer_list<Value> operands = {}, uint32_t imm = 0);
    Value leaf(Op op, Kind kind, uint32_t imm) { return emit(Inst{op, kind, 1, imm}); }
    Value constant(Kind kind, uint32_t bits) { return leaf(Op::Const, kind, bits); }
    Value constant(float value) { return constant(Kind::Float, std::bit_cast<uint32_t>(value)); }
    Value constant(int32_t value) { return constant(Kind::Int, static_cast<uint32_t>(value)); }
    Value constant(bool value) { return constant(Kind::Bool, value ? true_bits : 0); }
    Value compose(std::span<const Lane> lanes);
    Value scalar(Lane lane) { return compose({&lane, 1}); }
    uint32_t add_array(uint32_t size);

    /// Where a component of `v` comes from, looking through `compose`.
    Lane lane(Value v, unsigned index) const;
    /// Whether the next instruction may use `v`, that is, no region that holds it has closed.
    bool visible(Value v) const;

    const Inst& operator[](Value v) const { return program_[v]; }
    const Program& program() const { return program_; }
    Rules rules() const { return rules_; }

    /// Forgets everything from the position `mark` on, which must lie in the current region.
    void roll_back(Value mark);
    Value position() const { return {program_.size()}; }

    Program finish() && { return std::move(program_); }

protected:
    void begin_like(const Program& model);

private:
    Value emit_pure(Inst& inst);
    Value copy_of(const Inst& inst);
    Value evaluate(const Inst& inst);
    Value share(ValueTable& table, const Inst& inst);
    Value append(const Inst& inst);
    void track_region(Op op, Value marker);

    Rules rules_;
    Program program_;
    ValueTable leaves_;
    ValueTable numbered_;
    std::vector<Value> region_of_;  ///< by value: the marker that opened its arm or loop
    std::vector<Value> open_regions_;
};

/// A builder that also remembers what became of each value of an older program.
class Rewriter : public Builder {
public:
    Rewriter(const Program& source, Rules rules) : Builder(rules), source_(source), renamed_(source) {
        begin_like(source);
    }

    /// The old instruction, with its operands renamed.
    Inst translate(Value old) const {
        Inst inst = source_[old];
        for (Value& arg : inst.operands()) arg = renamed_[arg];
        return inst;
    }

    Value copy(Value old) { return renamed_[old] = emit(translate(old)); }
    void replace(Value old, Value value) { renamed_[old] = value; }
    Value renamed(Value old) const { return renamed_[old]; }

private:
    const Program& source_;
    ValueMap<Value> renamed_;
};

}  // namespace shd::ir
