// Instruction selection by macro expansion, one IR instruction at a time. The IR is already at the level of the
// machine, so matching trees would find little more.
#include "x86/selection.h"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

#include "cpu/unrolling.h"
#include "ir/analysis.h"
#include "x86/memory_selection.h"

namespace shd::jit::x86 {
namespace {

using namespace ir;

// The immediates of cmpps and roundps.
enum Predicate : uint8_t { Equal = 0, Less = 1, LessOrEqual = 2, NotEqual = 4 };
enum Rounding : uint8_t { ToNearest = 8, Down, Up, TowardsZero };

class Selector {
public:
    Selector(Selection& out, Isa isa)
        : program_(out.program),
          accesses_(out.accesses),
          regions_(program_),
          rates_(find_rates(program_, regions_)),
          last_uses_(find_last_uses(program_, regions_)),
          registers_(program_),
          abi_(out.abi),
          simd_(out.function, isa),
          memory_(simd_, out.abi, program_.array_sizes),
          give_up_(simd_.new_label()),
          refuel_(simd_.new_label()),
          is_operand_(program_) {
        for (const Value v : program_.values()) {
            const Inst& inst = program_[v];
            const bool has_pointer = inst.op == Op::Load ? is_planned(accesses_[v]) : inst.is_store();
            const size_t pointers = inst.op == Op::LoadPair ? 2 : has_pointer ? 1 : 0;
            held_pointers_ = std::min(held_pointers_ + pointers, MemorySelector::most_held_pointers(abi_));
            for (size_t n = 0; n < inst.arity(); ++n) is_operand_[inst.args[n]] |= needs_register(v, n);
        }
        saved_registers_ = abi_.loops.empty() ? held_pointers_ : pointer_registers.size();
    }

    void run() {
        simd_.emit(op::Mov, r64(position_register), r64(rdx));
        simd_.emit(op::Mov, r64(end_register), r64(rcx));
        simd_.emit(op::Push, r64(record_register));
        for (size_t n = 0; n < saved_registers_; ++n) simd_.emit(op::Push, r64(pointer_registers[n]));
        for (size_t n = 0; n < held_pointers_; ++n)
            simd_.emit(op::Mov, r64(pointer_registers[n]), in_context(offsetof(Header, pointers) + n * sizeof(void*)));
        simd_.emit(op::Mov, r64(record_register), memory(step_register));
        simd_.emit(Opcode::Entry);
        const Operand step = simd_.new_label();
        simd_.emit(Opcode::Label, step);
        simd_.emit(op::Mov, r64(record_register), memory(step_register));
        const bool has_loops = program_.has(Op::Loop);
        if (has_loops) {
            simd_.emit(op::Mov, r64(fuel_register), in_context(offsetof(Header, first_fuel)));
            simd_.emit(op::Mov, in_context(offsetof(Header, refuels)).sized(8), immediate(0));
        }
        rewind_inner_loops();
        select_body();

        abi_.record.add(0, simd_.bytes());
        abi_.of_step.add(0, sizeof(std::byte*));
        simd_.emit(op::Add, r64(step_register), immediate(abi_.of_step.size));
        simd_.emit(op::Add, r64(position_register), immediate(abi_.step));
        simd_.emit(op::Cmp, r64(position_register), r64(end_register));
        simd_.emit(op::Jb, step);
        memory_.flush_counts();
        leave(immediate(1));
        if (has_loops) {
            simd_.emit(Opcode::Label, give_up_);
            leave(immediate(0));
            emit_refuel();
        }
        memory_.finish();
    }

private:
    struct Labels {
        Operand end;
        Operand head{};
    };

    void leave(Operand result) {
        simd_.finish();
        simd_.emit(op::Mov, r32(rax), result);
        for (size_t n = saved_registers_; n-- > 0;) simd_.emit(op::Pop, r64(pointer_registers[n]));
        simd_.emit(op::Pop, r64(record_register));
        simd_.emit(op::Ret);
    }

    /// Calls `Header::refuel`, and keeps every register. It takes one unit of the fuel, so the carry says if none came.
    void emit_refuel() {
        constexpr std::array kept{context_register, step_register, position_register, end_register};
        const bool has_masks = simd_.mask_bank() == Bank::Mask;
        const uint32_t vectors = has_masks ? 32 : 16;
        // With two return addresses and the record's register.
        const auto on_stack = static_cast<uint32_t>(saved_registers_ + kept.size() + 3);
        const uint32_t room = (vectors + 1) * simd_.bytes() + on_stack % 2 * 8;  // a call needs 16-byte alignment
        const auto move_vectors = [&](bool saves) {
            const auto move = [&](Opcode opcode, Operand reg, uint32_t offset) {
                const Operand place = memory(rsp).plus(offset);
                simd_.emit(opcode, saves ? place : reg, saves ? reg : place);
            };
            for (uint32_t n = 0; n < vectors; ++n)
                move(op::MoveUnaligned, numbered(Operand::Vector, n), n * simd_.bytes());
            for (uint32_t n = 0; n < 8 && has_masks; ++n)
                move(op::MaskMove, numbered(Operand::Mask, n), vectors * simd_.bytes() + 2 * n);
        };
        simd_.emit(Opcode::Label, refuel_);
        for (const Gp gp : kept) simd_.emit(op::Push, r64(gp));
        simd_.emit(op::Sub, r64(rsp), immediate(room));
        move_vectors(true);
        simd_.finish();
        const Operand refuels = in_context(offsetof(Header, refuels)).sized(8);
        simd_.emit(op::Add, refuels, immediate(1));
        simd_.emit(op::Mov, r64(rax), in_context(offsetof(Header, refuel)));
        simd_.emit(op::Mov, r64(rsi), refuels);
        simd_.emit(op::Mov, r64(rdi), in_context(offsetof(Header, limits)));
        simd_.emit(op::Call, r64(rax));
        move_vectors(false);
        simd_.emit(op::Add, r64(rsp), immediate(room));
        for (size_t n = kept.size(); n-- > 0;) simd_.emit(op::Pop, r64(kept[n]));
        simd_.emit(op::Mov, r64(fuel_register), r64(rax));
        simd_.emit(op::Sub, r64(fuel_register), immediate(1));
        simd_.emit(op::Ret);
    }

    /// The caller finds the coordinates that it knows.
    bool needs_register(Value user, size_t operand) const {
        const Inst& inst = program_[user];
        if (inst.op == Op::Gather) return operand == 0;
        if (inst.op == Op::LoadPair) return false;
        return inst.op != Op::Load || (!is_planned(accesses_[user]) && (operand == 0 || !site_of(user).knows_row()));
    }

    LoadSite site_of(Value load) const {
        const Inst& inst = program_[load];
        return {accesses_[load], inst.memory(), program_[inst.args[0]], program_[inst.args[1]]};
    }

    void select_body() {
        for (Value v{0}; v.index < program_.size();) {
            const Inst& inst = program_[v];
            if (inst.op != Op::Carried && !inst.has(Leaf) && std::exchange(awaits_head_, false))
                simd_.emit(Opcode::Head, open_.back().head);
            const Value end = std::max(inst.has(Leaf) ? v : end_of_block(program_, v), Value{v.index + 1});
            now_ = v;
            simd_.attribute_to(v);
            if (inst.kind == Kind::None) select_statement(inst);
            else if (inst.op == Op::Load && is_planned(accesses_[v])) registers_[v] = memory_.planned_load(site_of(v));
            else if (inst.op == Op::LoadPair) registers_[v] = memory_.load_pair(site_of(v), program_[inst.args[2]]);
            else if (inst.has(Iterated) && is_operand_[v]) registers_[v] = memory_.loop_value(inst);
            else if (!inst.has(Iterated) && inst.op != Op::Repeats) select_block({v, end});
            v = end;
        }
        simd_.attribute_to({});
    }

    void select_block(ValueRange block) {
        for (part_ = 0; part_ < abi_.parts; ++part_)
            for (const Value v : block) {
                if (is_leaf(v) || (part_ > 0 && is_uniform(v))) continue;
                simd_.attribute_to(now_ = v);
                const Operand result = select_value(program_[v]);
                registers_[v].add(result);
            }
    }

    /// Leaves get a home only when they are used.
    const Parts& parts_of(Value v) {
        if (registers_[v].size() == 0) registers_[v] = memory_.leaf(program_[v]);
        return registers_[v];
    }
    Operand operator[](Value v) { return parts_of(v)[part_]; }

    bool is_leaf(Value v) const { return program_[v].has(Leaf); }
    bool dies(Value v) const { return last_uses_[v] <= now_ && !is_leaf(v) && is_uniform(v) == is_uniform(now_); }
    bool is_uniform(Value v) const { return same_across_lanes(rates_[v]); }

    /// The first operand may be overwritten, and the second may be in memory.
    std::pair<Value, Value> best_order(Value a, Value b) const {
        return is_leaf(a) || (dies(b) && !dies(a)) ? std::pair(b, a) : std::pair(a, b);
    }

    Operand select_value(const Inst& inst) {
        Selector& in = *this;
        Value a = inst.args[0];
        Value b = inst.args[1];
        if (inst.has(Commutes)) std::tie(a, b) = best_order(a, b);
        const auto binary = [&](Opcode opcode) { return simd_.binary(opcode, in[a], in[b]); };
        const auto compare = [&](Predicate p) { return simd_.compare(op::FCompare, in[a], in[b], immediate(p)); };
        const auto round = [&](Rounding mode) { return simd_.unary(op::FRound, in[a], immediate(mode)); };
        const auto shift = [&](Opcode by_constant, Opcode by_lane) {
            const auto count = program_.constant_bits(b);
            return count ? simd_.binary(by_constant, in[a], immediate(std::min(*count, 32U)))
                         : simd_.shift_each(by_constant, by_lane, in[a], in[b]);
        };
        switch (inst.op) {
        case Op::Select:
            if (simd_.mask_bank() == Bank::Vector && program_.constant_bits(inst.args[2]) == 0U) return binary(op::And);
            return simd_.select(in[a], in[b], in[inst.args[2]]);
        case Op::FAdd: return binary(op::FAdd);
        case Op::FSub: return binary(op::FSub);
        case Op::FMul: return binary(op::FMul);
        case Op::FDiv: return binary(op::FDiv);
        case Op::FMulAdd: return fused(inst, op::MulAdd132, op::MulAdd213, op::MulAdd231);
        case Op::FMulSub: return fused(inst, op::MulSub132, op::MulSub213, op::MulSub231);
        case Op::FNegMulAdd: return fused(inst, op::NegMulAdd132, op::NegMulAdd213, op::NegMulAdd231);
        case Op::FMin: return binary(op::FMin);
        case Op::FMax: return binary(op::FMax);
        case Op::FSqrt: return simd_.unary(op::FSqrt, in[a]);
        case Op::Floor: return round(Down);
        case Op::Ceil: return round(Up);
        case Op::Trunc: return round(TowardsZero);
        case Op::Round: return round(ToNearest);
        case Op::FEq: return compare(Equal);
        case Op::FNe: return compare(NotEqual);
        case Op::FLt: return compare(Less);
        case Op::FLe: return compare(LessOrEqual);
        case Op::IAdd: return binary(op::IAdd);
        case Op::ISub: return binary(op::ISub);
        case Op::IMul: return simd_.multiply_integers(in[a], in[b]);
        case Op::Add16: return binary(op::Add16);
        case Op::Sub16: return binary(op::Sub16);
        case Op::Mul16: return binary(op::Mul16);
        case Op::MulHigh16: return binary(op::MulHigh16);
        case Op::Sar16: return simd_.binary(op::Sar16, in[a], immediate(program_[b].imm & 15));
        case Op::Widen16: return abi_.is_narrow() ? in[a] : simd_.binary(op::IDot16, in[a], simd_.constant(1));
        case Op::OddBytes: return simd_.binary(op::Shr16, in[a], immediate(8));
        case Op::Pack16: return simd_.pack_pairs(in[a], in[b]);
        case Op::IDot16: return binary(op::IDot16);
        case Op::IMin: return binary(op::IMin);
        case Op::IMax: return binary(op::IMax);
        case Op::And:  // where each byte is a pixel, the only `and` is that which would drop three of them
            return abi_.lane_bytes == 1 ? in[is_leaf(a) ? b : a] : binary(op::And);
        case Op::Or: return binary(op::Or);
        case Op::Xor: return binary(op::Xor);
        case Op::Shl: return shift(op::Shl, op::ShlEach);
        case Op::Shr: return shift(op::Shr, op::ShrEach);
        case Op::Sar: return shift(op::Sar, op::SarEach);
        case Op::IEq: return simd_.compare(op::IEq, in[a], in[b]);
        case Op::IGt: return simd_.compare(op::IGt, in[a], in[b]);
        case Op::Byte: return simd_.extract_byte(in[a], program_[b].imm & 3);
        case Op::ShuffleBytes: return simd_.shuffle(in[a], in[b], program_[inst.args[2]].imm);
        case Op::PackBytes:  // narrow lanes leave it to the store
            return abi_.is_narrow() ? in[a] : simd_.pack_bytes(in[a], in[b], in[inst.args[2]], in[inst.args[3]]);
        case Op::Lookup: return memory_.look_up(inst.imm, in[a]);
        case Op::BAnd: return simd_.combine_masks(op::MaskAnd, in[a], in[b]);
        case Op::BOr: return simd_.combine_masks(op::MaskOr, in[a], in[b]);
        case Op::BXor: return simd_.combine_masks(op::MaskXor, in[a], in[b]);
        case Op::BNot: return simd_.invert_mask(in[a]);
        case Op::TruncToInt: return simd_.unary(op::TruncToInt, in[a]);
        case Op::RoundToInt: return simd_.unary(op::RoundToInt, in[a]);
        case Op::ToFloat: return simd_.unary(op::ToFloat, in[a]);
        case Op::Saturate:  // the store does it
        case Op::AsInt:
        case Op::AsFloat: return in[a];
        case Op::Load: return memory_.computed_load(site_of(now_), in[a], needs_register(now_, 1) ? in[b] : Operand{});
        case Op::Gather: return memory_.gather(inst.memory().plane, program_[b], in[a]);
        case Op::ArrayLoad: return memory_.load_element(inst.imm, in[a], is_uniform(a));
        case Op::Carried:
            return simd_.define(inst.kind == Kind::Bool ? simd_.mask_bank() : Bank::Vector,
                                {Opcode::Carry, {{{}, in[a]}}});
        default: throw std::logic_error("the JIT met " + std::string(info(inst.op).name));
        }
    }

    /// The digits say which operands are multiplied and which is added. The first is overwritten.
    Operand fused(const Inst& inst, Opcode form132, Opcode form213, Opcode form231) {
        Selector& in = *this;
        const auto [a, b] = best_order(inst.args[0], inst.args[1]);
        const Value addend = inst.args[2];
        if (dies(addend) || program_[addend].op == Op::Carried || !dies(a))
            return simd_.overwriting(form231, in[addend], in[a], in[b]);
        if (is_leaf(addend)) return simd_.overwriting(form213, in[a], in[b], in[addend]);
        return simd_.overwriting(form132, in[a], in[addend], in[b]);
    }

    void jump_if_none(const Parts& mask, Operand label) {
        Operand any = mask[0];
        for (uint32_t n = 1; n < mask.size(); ++n) any = simd_.combine_masks(op::MaskOr, any, mask[n]);
        simd_.jump_if_none(any, label);
    }

    /// Its number, if the loop's values have been computed ahead.
    std::optional<uint32_t> tables_of(Value loop) const {
        const Inst& test = program_[program_[regions_.middle[loop]].args[0]];
        return test.op == Op::Repeats ? std::optional(test.imm) : std::nullopt;
    }

    bool is_inner(Value loop) const {
        for (Value region = regions_.parent[loop]; region; region = regions_.parent[region])
            if (program_[region].op == Op::Loop) return true;
        return false;
    }

    Operand in_header(Value loop, size_t offset) const {
        return in_context(abi_.loops[*tables_of(loop)].header + offset);
    }

    void rewind(Value loop) {
        abi_.loops[*tables_of(loop)].header = abi_.context.add(sizeof(LoopHeader), alignof(LoopHeader));
        simd_.emit(op::Mov, r64(entry_register), in_header(loop, offsetof(LoopHeader, first_entry)));
        simd_.emit(op::Mov, r64(stretch_register), in_header(loop, offsetof(LoopHeader, first_stretch)));
        simd_.emit(op::Add, r64(stretch_register), r64(record_register));
    }

    void suspend(Value loop) {
        simd_.emit(op::Mov, in_header(loop, offsetof(LoopHeader, entry)), r64(entry_register));
        simd_.emit(op::Mov, in_header(loop, offsetof(LoopHeader, stretch)), r64(stretch_register));
    }

    /// An inner loop goes on through its tables each time that it is entered.
    void rewind_inner_loops() {
        for (const Value v : program_.values())
            if (program_[v].op == Op::Loop && tables_of(v) && is_inner(v)) {
                rewind(v);
                suspend(v);
            }
    }

    void open_loop(Value loop) {
        if (tables_of(loop) && !is_inner(loop)) rewind(loop);
        if (tables_of(loop) && is_inner(loop)) {
            simd_.emit(op::Mov, r64(entry_register), in_header(loop, offsetof(LoopHeader, entry)));
            simd_.emit(op::Mov, r64(stretch_register), in_header(loop, offsetof(LoopHeader, stretch)));
        }
        open_.push_back({simd_.new_label(), simd_.new_label()});
        awaits_head_ = true;
        simd_.emit(Opcode::Loop);
    }

    void test_loop(Value repeats) {
        if (program_[repeats].op == Op::Repeats) {
            simd_.emit(op::Cmp, memory(entry_register).plus(offsetof(EntryHeader, repeats)).sized(4), immediate(0));
            simd_.emit(op::Jz, open_.back().end);
        } else {
            jump_if_none(parts_of(repeats), open_.back().end);
        }
        simd_.emit(Opcode::Leave);
    }

    void close_loop(Value loop) {
        simd_.emit(Opcode::BackEdge);
        if (const std::optional<uint32_t> number = tables_of(loop)) {
            Abi::Loop& own = abi_.loops[*number];
            simd_.emit(op::Add, r64(entry_register), immediate(own.entry.add(0, sizeof(void*))));
            if (const uint32_t size = own.stretch.add(0, simd_.bytes()); size > 0)
                simd_.emit(op::Add, r64(stretch_register), immediate(size));
        }
        simd_.emit(op::Sub, r64(fuel_register), immediate(1));
        simd_.emit(op::Jae, open_.back().head);
        simd_.emit(op::Call, refuel_);
        simd_.emit(op::Jae, open_.back().head);
        simd_.emit(op::Jmp, give_up_);
        close_region();
        if (!tables_of(loop) || !is_inner(loop)) return;
        simd_.emit(op::Mov, r32(rax), memory(entry_register).plus(offsetof(EntryHeader, skip)));
        simd_.emit(op::Add, r64(entry_register), r64(rax));
        suspend(loop);
    }

    void select_statement(const Inst& inst) {
        if (inst.has(Marker)) memory_.forget_windows();
        if (inst.op == Op::While) return test_loop(inst.args[0]);
        const bool packs = abi_.is_narrow() && program_[inst.args[0]].op == Op::PackBytes;
        const std::span<const Value> operands = (packs ? program_[inst.args[0]] : inst).operands();
        std::array<Parts, 4> in;
        for (size_t n = 0; n < operands.size(); ++n) in[n] = parts_of(operands[n]);
        switch (inst.op) {
        case Op::Store:
        case Op::Store2:
        case Op::Store4: return memory_.store(inst.memory(), {in.data(), operands.size()});
        case Op::Count:
            return memory_.count(inst.imm, in[0][0],
                                 program_.constant_bits(inst.args[1]) == 1U ? std::nullopt : std::optional(in[1][0]));
        case Op::ArrayStore: return memory_.store_element(inst.imm, in[0][0], is_uniform(inst.args[0]), in[1][0]);
        case Op::If:
            open_.push_back({simd_.new_label()});
            jump_if_none(in[0], open_.back().end);
            return simd_.emit(Opcode::Fork);
        case Op::EndIf: simd_.emit(Opcode::Join); return close_region();
        case Op::Loop: return open_loop(now_);
        case Op::Next:
            for (uint32_t n = 0; n < in[0].size(); ++n) simd_.emit(Opcode::Next, in[0][n], in[1][n]);
            return;
        case Op::EndLoop: return close_loop(regions_.parent[now_]);
        default: throw std::logic_error("the JIT met " + std::string(info(inst.op).name));
        }
    }

    void close_region() {
        simd_.emit(Opcode::Label, open_.back().end);
        open_.pop_back();
    }

    const Program& program_;
    const ValueMap<Access>& accesses_;
    Regions regions_;
    ValueMap<Rate> rates_;
    ValueMap<Value> last_uses_;
    ValueMap<Parts> registers_;
    Abi& abi_;
    Simd simd_;
    MemorySelector memory_;
    Operand give_up_;
    Operand refuel_;
    ValueMap<bool> is_operand_;
    size_t held_pointers_ = 0;
    size_t saved_registers_ = 0;
    std::vector<Labels> open_;
    bool awaits_head_ = false;
    Value now_;
    uint32_t part_ = 0;
};

}  // namespace

void select_instructions(Selection& selection, Isa isa) { Selector(selection, isa).run(); }

}  // namespace shd::jit::x86
