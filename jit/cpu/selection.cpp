// Instruction selection by macro expansion, one IR instruction at a time. The IR is already at the level of the
// machine, so matching trees would find little more.
#include "cpu/selection.h"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

#include "cpu/unrolling.h"

namespace shd::jit::cpu {

using namespace ir;

Selector::Selector(Selection& selection, MachineBuilder& out, MemorySelector& memory)
    : program_(selection.program),
      abi_(selection.abi),
      gp_(out.registers()),
      out_(out),
      memory_(memory),
      accesses_(selection.accesses) {
    for (const Value v : program_.values()) {
        const Inst& inst = program_[v];
        const bool has_pointer = inst.op == Op::Load ? is_planned(accesses_[v]) : inst.is_store();
        const size_t pointers = inst.op == Op::LoadPair ? 2 : has_pointer ? 1 : 0;
        held_pointers_ = std::min(held_pointers_ + pointers, memory_.most_held_pointers());
        for (size_t n = 0; n < inst.arity(); ++n) is_operand_[inst.args[n]] |= needs_register(v, n);
    }
    for (size_t n = 0; n < gp_.pointers.size(); ++n)
        if (n < held_pointers_ || n >= memory_.most_held_pointers()) used_pointers_.push_back(gp_.pointers[n]);
}

void Selector::run() {
    enter();
    for (size_t n = 0; n < held_pointers_; ++n)
        out_.emit(Opcode::Copy, r64(gp_.pointers[n]), out_.in_context(offsetof(Header, pointers) + n * sizeof(void*)));
    out_.emit(Opcode::Copy, r64(gp_.record), memory(gp_.step));
    out_.emit(Opcode::Entry);
    const Operand step = out_.new_label();
    out_.emit(Opcode::Label, step);
    const bool has_records = needs_records();
    if (has_records) out_.emit(Opcode::Copy, r64(gp_.record), memory(gp_.step));
    const bool has_loops = program_.has(Op::Loop);
    if (has_loops) {
        out_.emit(Opcode::Copy, r64(gp_.fuel), out_.in_context(offsetof(Header, first_fuel)));
        out_.emit(Opcode::Copy, out_.in_context(offsetof(Header, refuels)).sized(8), immediate(0));
    }
    rewind_inner_loops();
    select_body();

    abi_.record.add(0, out_.bytes());
    abi_.of_step.add(0, sizeof(std::byte*));
    if (has_records) out_.emit(Opcode::Add, r64(gp_.step), immediate(abi_.of_step.size));
    out_.emit(Opcode::Add, r64(gp_.position), immediate(abi_.step));
    out_.emit(Opcode::Compare, r64(gp_.position), r64(gp_.end));
    out_.emit(Opcode::JumpIfBelow, step);
    memory_.flush_counts();
    leave(immediate(1));
    if (has_loops) {
        out_.emit(Opcode::Label, give_up_);
        leave(immediate(0));
        out_.emit(Opcode::Label, refuel_);
        emit_refuel();
    }
    memory_.finish();
}

/// The caller finds the coordinates that it knows.
bool Selector::needs_register(Value user, size_t operand) const {
    const Inst& inst = program_[user];
    if (inst.op == Op::Gather) return operand == 0;
    if (inst.op == Op::LoadPair) return false;
    return inst.op != Op::Load || (!is_planned(accesses_[user]) && (operand == 0 || !site_of(user).knows_row()));
}

/// Whether its steps differ in more than their position.
bool Selector::needs_records() const {
    for (const Value v : program_.values()) {
        const Inst& inst = program_[v];
        const bool has_window = inst.op == Op::Load && is_planned(accesses_[v]) && accesses_[v] > Access::Plain;
        if (has_window || inst.op == Op::LoadPair || inst.op == Op::Repeats || (inst.is_column() && is_operand_[v]))
            return true;
    }
    return false;
}

LoadSite Selector::site_of(Value load) const {
    const Inst& inst = program_[load];
    return {accesses_[load], inst.memory(), program_[inst.args[0]], program_[inst.args[1]]};
}

void Selector::select_body() {
    for (Value v{0}; v.index < program_.size();) {
        const Inst& inst = program_[v];
        if (inst.op != Op::Carried && !inst.has(Leaf) && std::exchange(awaits_head_, false))
            out_.emit(Opcode::Head, open_.back().head);
        const Value end = std::max(inst.has(Leaf) ? v : end_of_block(program_, v), Value{v.index + 1});
        now_ = v;
        out_.attribute_to(v);
        if (inst.kind == Kind::None) select_statement(inst);
        else if (inst.op == Op::Load && is_planned(accesses_[v])) registers_[v] = memory_.planned_load(site_of(v));
        else if (inst.op == Op::LoadPair) registers_[v] = memory_.load_pair(site_of(v), program_[inst.args[2]]);
        else if (inst.has(Iterated) && is_operand_[v]) registers_[v] = memory_.loop_value(inst);
        else if (!inst.has(Iterated) && inst.op != Op::Repeats) select_block({v, end});
        v = end;
    }
    out_.attribute_to({});
}

void Selector::select_block(ValueRange block) {
    for (part_ = 0; part_ < abi_.parts; ++part_)
        for (const Value v : block) {
            if (is_leaf(v) || (part_ > 0 && is_uniform(v))) continue;
            out_.attribute_to(now_ = v);
            const Operand result = select_value(program_[v]);
            registers_[v].add(result);
        }
}

/// Leaves get a home only when they are used.
const Parts& Selector::parts_of(Value v) {
    if (registers_[v].size() == 0) registers_[v] = memory_.leaf(program_[v]);
    return registers_[v];
}

Operand Selector::select_value(const Inst& inst) {
    Selector& in = *this;
    const Value a = inst.args[0];
    const Value b = inst.args[1];
    switch (inst.op) {
    case Op::Saturate:  // the store does it
    case Op::AsInt:
    case Op::AsFloat: return in[a];
    case Op::And:  // where each byte is a pixel, the only `and` is that which would drop three of them
        return abi_.lane_bytes == 1 ? in[is_leaf(a) ? b : a] : select_arithmetic(inst);
    case Op::PackBytes:  // narrow lanes leave it to the store
        return abi_.is_narrow() ? in[a] : select_arithmetic(inst);
    case Op::Lookup: return memory_.look_up(inst.imm, in[a]);
    case Op::Load: return memory_.computed_load(site_of(now_), in[a], needs_register(now_, 1) ? in[b] : Operand{});
    case Op::Gather: return memory_.gather(inst.memory().plane, program_[b], in[a]);
    case Op::ArrayLoad: return memory_.load_element(inst.imm, in[a], is_uniform(a));
    case Op::Carried:
        return out_.define(inst.kind == Kind::Bool ? out_.mask_bank() : Bank::Vector, {Opcode::Carry, {{{}, in[a]}}});
    default: return select_arithmetic(inst);
    }
}

void Selector::jump_if_none(const Parts& mask, Operand label) {
    Operand any = mask[0];
    for (uint32_t n = 1; n < mask.size(); ++n) any = out_.apply(Op::BOr, any, mask[n]);
    out_.jump_if_none(any, label);
}

/// Its number, if the loop's values have been computed ahead.
std::optional<uint32_t> Selector::tables_of(Value loop) const {
    const Inst& test = program_[program_[regions_.middle[loop]].args[0]];
    return test.op == Op::Repeats ? std::optional(test.imm) : std::nullopt;
}

bool Selector::is_inner(Value loop) const {
    for (Value region = regions_.parent[loop]; region; region = regions_.parent[region])
        if (program_[region].op == Op::Loop) return true;
    return false;
}

Operand Selector::in_header(Value loop, size_t offset) const {
    return out_.in_context(abi_.loops[*tables_of(loop)].header + offset);
}

void Selector::rewind(Value loop) {
    abi_.loops[*tables_of(loop)].header = abi_.context.add(sizeof(LoopHeader), alignof(LoopHeader));
    out_.emit(Opcode::Copy, r64(gp_.entry()), in_header(loop, offsetof(LoopHeader, first_entry)));
    out_.emit(Opcode::Copy, r64(gp_.stretch()), in_header(loop, offsetof(LoopHeader, first_stretch)));
    out_.emit(Opcode::Add, r64(gp_.stretch()), r64(gp_.record));
}

void Selector::suspend(Value loop) {
    out_.emit(Opcode::Copy, in_header(loop, offsetof(LoopHeader, entry)), r64(gp_.entry()));
    out_.emit(Opcode::Copy, in_header(loop, offsetof(LoopHeader, stretch)), r64(gp_.stretch()));
}

/// An inner loop goes on through its tables each time that it is entered.
void Selector::rewind_inner_loops() {
    for (const Value v : program_.values())
        if (program_[v].op == Op::Loop && tables_of(v) && is_inner(v)) {
            rewind(v);
            suspend(v);
        }
}

void Selector::open_loop(Value loop) {
    if (tables_of(loop) && !is_inner(loop)) rewind(loop);
    if (tables_of(loop) && is_inner(loop)) {
        out_.emit(Opcode::Copy, r64(gp_.entry()), in_header(loop, offsetof(LoopHeader, entry)));
        out_.emit(Opcode::Copy, r64(gp_.stretch()), in_header(loop, offsetof(LoopHeader, stretch)));
    }
    open_.push_back({out_.new_label(), out_.new_label()});
    awaits_head_ = true;
    out_.emit(Opcode::Loop);
}

void Selector::test_loop(Value repeats) {
    if (program_[repeats].op == Op::Repeats) {
        out_.emit(Opcode::Compare, memory(gp_.entry()).plus(offsetof(EntryHeader, repeats)).sized(4), immediate(0));
        out_.emit(Opcode::JumpIfZero, open_.back().end);
    } else {
        jump_if_none(parts_of(repeats), open_.back().end);
    }
    out_.emit(Opcode::Leave);
}

void Selector::close_loop(Value loop) {
    out_.emit(Opcode::BackEdge);
    if (const std::optional<uint32_t> number = tables_of(loop)) {
        Abi::Loop& own = abi_.loops[*number];
        out_.emit(Opcode::Add, r64(gp_.entry()), immediate(own.entry.add(0, sizeof(void*))));
        if (const uint32_t size = own.stretch.add(0, out_.bytes()); size > 0)
            out_.emit(Opcode::Add, r64(gp_.stretch()), immediate(size));
    }
    out_.emit(Opcode::Subtract, r64(gp_.fuel), immediate(1));
    out_.emit(Opcode::JumpUnlessBelow, open_.back().head);
    out_.emit(Opcode::Call, refuel_);
    out_.emit(Opcode::JumpUnlessBelow, open_.back().head);
    out_.emit(Opcode::Jump, give_up_);
    close_region();
    if (!tables_of(loop) || !is_inner(loop)) return;
    out_.emit(Opcode::Copy, r32(gp_.temporary), memory(gp_.entry()).plus(offsetof(EntryHeader, skip)));
    out_.emit(Opcode::Add, r64(gp_.entry()), r64(gp_.temporary));
    suspend(loop);
}

void Selector::select_statement(const Inst& inst) {
    if (inst.has(Marker)) memory_.forget_windows();
    if (inst.op == Op::While) return test_loop(inst.args[0]);
    const bool packs = inst.op == Op::Store && memory_.packs_in_stores() && program_[inst.args[0]].op == Op::PackBytes;
    const std::span<const Value> operands = (packs ? program_[inst.args[0]] : inst).operands();
    std::array<Parts, 4> in;
    for (size_t n = 0; n < operands.size(); ++n) in[n] = parts_of(operands[n]);
    switch (inst.op) {
    case Op::Store:
    case Op::Store2:
    case Op::Store4: return memory_.store(inst.memory(), {in.data(), operands.size()}, packs);
    case Op::Count:
        return memory_.count(inst.imm, in[0][0],
                             program_.constant_bits(inst.args[1]) == 1U ? std::nullopt : std::optional(in[1][0]));
    case Op::ArrayStore: return memory_.store_element(inst.imm, in[0][0], is_uniform(inst.args[0]), in[1][0]);
    case Op::If:
        open_.push_back({out_.new_label()});
        jump_if_none(in[0], open_.back().end);
        return out_.emit(Opcode::Fork);
    case Op::EndIf: out_.emit(Opcode::Join); return close_region();
    case Op::Loop: return open_loop(now_);
    case Op::Next:
        for (uint32_t n = 0; n < in[0].size(); ++n) out_.emit(Opcode::Next, in[0][n], in[1][n]);
        return;
    case Op::EndLoop: return close_loop(regions_.parent[now_]);
    default: throw std::logic_error("the JIT met " + std::string(info(inst.op).name));
    }
}

void Selector::close_region() {
    out_.emit(Opcode::Label, open_.back().end);
    open_.pop_back();
}

}  // namespace shd::jit::cpu
