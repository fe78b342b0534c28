#pragma once

#include "cpu/memory_selection.h"
#include "ir/analysis.h"

namespace shd::jit::cpu {

/// Walks a program and writes its kernel: the loop over steps, the parts of each, branches and loops. An instruction
/// set adds its arithmetic and its calling convention.
class Selector {
public:
    Selector(Selection& selection, MachineBuilder& out, MemorySelector& memory);
    virtual ~Selector() = default;

    void run();

protected:
    /// Puts the arguments of a `KernelEntry` in their registers, and saves what the caller expects to find again.
    virtual void enter() = 0;
    virtual void leave(Operand result) = 0;
    /// A subroutine that calls `Header::refuel` and keeps every register. It ends by subtracting one unit from the
    /// fuel, so its caller can jump on whether any came.
    virtual void emit_refuel() = 0;
    /// For one part.
    virtual Operand select_arithmetic(const ir::Inst& inst) = 0;

    /// The register that has a value for the part that is being selected.
    Operand operator[](ir::Value v) { return parts_of(v)[part_]; }
    ir::Value now() const { return now_; }
    uint32_t part() const { return part_; }
    bool is_leaf(ir::Value v) const { return program_[v].has(ir::Leaf); }
    bool dies(ir::Value v) const { return last_uses_[v] <= now_ && !is_leaf(v) && is_uniform(v) == is_uniform(now_); }

    const ir::Program& program_;
    Abi& abi_;
    const Registers& gp_;
    std::vector<Gp> used_pointers_;

private:
    struct Labels {
        Operand end;
        Operand head{};
    };

    bool is_uniform(ir::Value v) const { return same_across_lanes(rates_[v]); }
    bool needs_register(ir::Value user, size_t operand) const;
    bool needs_records() const;
    LoadSite site_of(ir::Value load) const;
    const Parts& parts_of(ir::Value v);
    void select_body();
    void select_block(ir::ValueRange block);
    Operand select_value(const ir::Inst& inst);
    void select_statement(const ir::Inst& inst);

    void jump_if_none(const Parts& mask, Operand label);
    std::optional<uint32_t> tables_of(ir::Value loop) const;
    bool is_inner(ir::Value loop) const;
    Operand in_header(ir::Value loop, size_t offset) const;
    void rewind(ir::Value loop);
    void suspend(ir::Value loop);
    void rewind_inner_loops();
    void open_loop(ir::Value loop);
    void test_loop(ir::Value repeats);
    void close_loop(ir::Value loop);
    void close_region();

    MachineBuilder& out_;
    MemorySelector& memory_;
    const ir::ValueMap<Access>& accesses_;
    ir::Regions regions_{program_};
    ir::ValueMap<ir::Rate> rates_ = find_rates(program_, regions_);
    ir::ValueMap<ir::Value> last_uses_ = find_last_uses(program_, regions_);
    ir::ValueMap<Parts> registers_{program_};
    ir::ValueMap<bool> is_operand_{program_};
    Operand give_up_ = out_.new_label();
    Operand refuel_ = out_.new_label();
    size_t held_pointers_ = 0;
    std::vector<Labels> open_;
    bool awaits_head_ = false;
    ir::Value now_;
    uint32_t part_ = 0;
};

}  // namespace shd::jit::cpu
