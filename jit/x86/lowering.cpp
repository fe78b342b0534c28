#include "x86/lowering.h"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

#include "ir/analysis.h"
#include "x86/allocator.h"
#include "x86/memory_lowering.h"
#include "x86/prepare.h"

namespace shd::jit::x86 {
namespace {

using namespace ir;

// The immediates of cmpps and roundps.
enum Predicate : uint8_t { Equal = 0, Less = 1, LessOrEqual = 2, NotEqual = 4 };
enum Rounding : uint8_t { ToNearest = 8, Down, Up, TowardsZero };

class Lowering {
public:
    Lowering(Lowered& out, std::span<const LoadSite> sites)
        : program_(out.program),
          sites_(sites),
          regions_(program_),
          rates_(find_rates(program_, regions_)),
          last_uses_(find_last_uses(program_, regions_)),
          registers_(program_),
          layout_(out.layout),
          simd_(out.function),
          memory_(simd_, out.layout, program_.array_sizes),
          give_up_(simd_.new_label()),
          ask_for_more_(simd_.new_label()) {
        const auto has_pointer = [&](const Inst& inst) {
            return inst.op == Op::Load ? is_planned(site_of(inst).access) : inst.has(Effect) && inst.op != Op::Count;
        };
        held_pointers_ = std::min<size_t>(std::count_if(program_.insts.begin(), program_.insts.end(), has_pointer),
                                          pointer_registers.size());
    }

    void run() {
        simd_.emit(Opcode::Mov, r64(position_register), r64(Gp::Rdx));
        simd_.emit(Opcode::Mov, r64(end_register), r64(Gp::Rcx));
        simd_.emit(Opcode::Push, r64(record_register));
        for (size_t n = 0; n < held_pointers_; ++n) {
            simd_.emit(Opcode::Push, r64(pointer_registers[n]));
            simd_.emit(Opcode::Mov, r64(pointer_registers[n]),
                       in_context(offsetof(Header, pointers) + n * sizeof(void*)));
        }
        simd_.emit(Opcode::Mov, r64(record_register), memory(step_register));
        simd_.emit(Opcode::Entry);
        const Operand step = simd_.new_label();
        simd_.emit(Opcode::Label, step);
        simd_.emit(Opcode::Mov, r64(record_register), memory(step_register));
        const bool has_loops = program_.count_of(Op::Loop) > 0;
        if (has_loops) {
            simd_.emit(Opcode::Mov, r64(iterations_register), in_context(offsetof(Header, first_grant)));
            simd_.emit(Opcode::Mov, in_context(offsetof(Header, later_grants)).sized(8), immediate(0));
        }
        lower_body();

        layout_.add_to_record(0, simd_.bytes());
        layout_.add_to_step(0, sizeof(std::byte*));
        simd_.emit(Opcode::Add, r64(step_register), immediate(layout_.step_size));
        simd_.emit(Opcode::Add, r64(position_register), immediate(layout_.step));
        simd_.emit(Opcode::Cmp, r64(position_register), r64(end_register));
        simd_.emit(Opcode::Jb, step);
        memory_.flush_counts();
        leave(immediate(1));
        if (has_loops) {
            simd_.emit(Opcode::Label, give_up_);
            leave(immediate(0));
            emit_request();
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
        simd_.emit(Opcode::Mov, r32(Gp::Rax), result);
        for (size_t n = held_pointers_; n-- > 0;) simd_.emit(Opcode::Pop, r64(pointer_registers[n]));
        simd_.emit(Opcode::Pop, r64(record_register));
        simd_.emit(Opcode::Ret);
    }

    /// Calls `Header::grant`, and keeps every register. It takes one of the iterations, so the carry says if none came.
    void emit_request() {
        constexpr std::array kept{context_register, step_register, position_register, end_register};
        const bool has_masks = simd_.mask_bank() == Bank::Mask;
        const uint32_t vectors = has_masks ? 32 : 16;
        // With two return addresses and the record's register.
        const auto on_stack = static_cast<uint32_t>(held_pointers_ + kept.size() + 3);
        const uint32_t room = (vectors + 1) * simd_.bytes() + on_stack % 2 * 8;  // a call needs 16-byte alignment
        const auto move_vectors = [&](bool saves) {
            const auto move = [&](Opcode opcode, Operand reg, uint32_t offset) {
                const Operand place = memory(Gp::Rsp).plus(offset);
                simd_.emit(opcode, saves ? place : reg, saves ? reg : place);
            };
            for (uint32_t n = 0; n < vectors; ++n)
                move(Opcode::MoveUnaligned, numbered(Operand::Vector, n), n * simd_.bytes());
            for (uint32_t n = 0; n < 8 && has_masks; ++n)
                move(Opcode::MaskMove, numbered(Operand::Mask, n), vectors * simd_.bytes() + 2 * n);
        };
        simd_.emit(Opcode::Label, ask_for_more_);
        for (const Gp gp : kept) simd_.emit(Opcode::Push, r64(gp));
        simd_.emit(Opcode::Sub, r64(Gp::Rsp), immediate(room));
        move_vectors(true);
        simd_.finish();
        const Operand grants = in_context(offsetof(Header, later_grants)).sized(8);
        simd_.emit(Opcode::Add, grants, immediate(1));
        simd_.emit(Opcode::Mov, r64(Gp::Rax), in_context(offsetof(Header, grant)));
        simd_.emit(Opcode::Mov, r64(Gp::Rsi), grants);
        simd_.emit(Opcode::Mov, r64(Gp::Rdi), in_context(offsetof(Header, limits)));
        simd_.emit(Opcode::Call, r64(Gp::Rax));
        move_vectors(false);
        simd_.emit(Opcode::Add, r64(Gp::Rsp), immediate(room));
        for (size_t n = kept.size(); n-- > 0;) simd_.emit(Opcode::Pop, r64(kept[n]));
        simd_.emit(Opcode::Mov, r64(iterations_register), r64(Gp::Rax));
        simd_.emit(Opcode::Sub, r64(iterations_register), immediate(1));
        simd_.emit(Opcode::Ret);
    }

    void lower_body() {
        std::vector<Value> effects;
        for (const Value v : program_.values())
            if (program_[v].has(Effect)) effects.push_back(v);
        const ValueMap<bool> needed = find_needed(program_, regions_, effects);
        for (const Value v : program_.values()) {
            const Inst& inst = program_[v];
            if (!needed[v] || inst.has(Leaf)) continue;
            now_ = v;
            simd_.attribute_to(v);
            if (inst.op != Op::Carried && std::exchange(awaits_head_, false))
                simd_.emit(Opcode::Head, open_.back().head);
            if (inst.kind == Kind::None) lower_statement(inst);
            else registers_[v] = lower_value(inst);
        }
        simd_.attribute_to({});
    }

    /// Leaves get a home only when they are used.
    Operand operator[](Value v) {
        Operand& operand = registers_[v];
        if (operand.kind == Operand::None) operand = memory_.leaf(program_[v]);
        return operand;
    }

    const LoadSite& site_of(const Inst& load) const { return sites_[load.imm / layout_.ways]; }
    bool is_leaf(Value v) const { return program_[v].has(Leaf); }
    bool dies(Value v) const { return last_uses_[v] <= now_ && !is_leaf(v); }
    bool is_uniform(Value v) const { return same_across_lanes(rates_[v]); }

    /// The first operand may be overwritten, and the second may be in memory.
    std::pair<Value, Value> best_order(Value a, Value b) const {
        return is_leaf(a) || (dies(b) && !dies(a)) ? std::pair(b, a) : std::pair(a, b);
    }

    Operand lower_value(const Inst& inst) {
        Lowering& in = *this;
        Value a = inst.args[0];
        Value b = inst.args[1];
        if (inst.has(Commutes)) std::tie(a, b) = best_order(a, b);
        const auto binary = [&](Opcode opcode) { return simd_.binary(opcode, in[a], in[b]); };
        const auto compare = [&](Predicate p) { return simd_.compare(Opcode::FCompare, in[a], in[b], immediate(p)); };
        const auto round = [&](Rounding mode) { return simd_.unary(Opcode::FRound, in[a], immediate(mode)); };
        const auto shift = [&](Opcode by_constant, Opcode by_lane) {
            const auto count = program_.constant_bits(b);
            return count ? simd_.binary(by_constant, in[a], immediate(std::min(*count, 32U)))
                         : simd_.shift_each(by_constant, by_lane, in[a], in[b]);
        };
        switch (inst.op) {
        case Op::Select: return simd_.select(in[a], in[b], in[inst.args[2]]);
        case Op::FAdd: return binary(Opcode::FAdd);
        case Op::FSub: return binary(Opcode::FSub);
        case Op::FMul: return binary(Opcode::FMul);
        case Op::FDiv: return binary(Opcode::FDiv);
        case Op::FMulAdd: return fused(inst, Opcode::MulAdd132, Opcode::MulAdd213, Opcode::MulAdd231);
        case Op::FMulSub: return fused(inst, Opcode::MulSub132, Opcode::MulSub213, Opcode::MulSub231);
        case Op::FNegMulAdd: return fused(inst, Opcode::NegMulAdd132, Opcode::NegMulAdd213, Opcode::NegMulAdd231);
        case Op::FMin: return binary(Opcode::FMin);
        case Op::FMax: return binary(Opcode::FMax);
        case Op::FSqrt: return simd_.unary(Opcode::FSqrt, in[a]);
        case Op::Floor: return round(Down);
        case Op::Ceil: return round(Up);
        case Op::Trunc: return round(TowardsZero);
        case Op::Round: return round(ToNearest);
        case Op::FEq: return compare(Equal);
        case Op::FNe: return compare(NotEqual);
        case Op::FLt: return compare(Less);
        case Op::FLe: return compare(LessOrEqual);
        case Op::IAdd: return binary(Opcode::IAdd);
        case Op::ISub: return binary(Opcode::ISub);
        case Op::IMul: return simd_.multiply_integers(in[a], in[b]);
        case Op::Add16: return binary(Opcode::Add16);
        case Op::Sub16: return binary(Opcode::Sub16);
        case Op::Mul16: return binary(Opcode::Mul16);
        case Op::OddBytes: return simd_.binary(Opcode::Shr16, in[a], immediate(8));
        case Op::Pack16: return simd_.pack_pairs(in[a], in[b]);
        case Op::IDot16: return binary(Opcode::IDot16);
        case Op::IMin: return binary(Opcode::IMin);
        case Op::IMax: return binary(Opcode::IMax);
        case Op::And:  // where each byte is a pixel, the only `and` is that which would drop three of them
            return layout_.step > simd_.lanes() ? in[is_leaf(a) ? b : a] : binary(Opcode::And);
        case Op::Or: return binary(Opcode::Or);
        case Op::Xor: return binary(Opcode::Xor);
        case Op::Shl: return shift(Opcode::Shl, Opcode::ShlEach);
        case Op::Shr: return shift(Opcode::Shr, Opcode::ShrEach);
        case Op::Sar: return shift(Opcode::Sar, Opcode::SarEach);
        case Op::IEq: return simd_.compare(Opcode::IEq, in[a], in[b]);
        case Op::IGt: return simd_.compare(Opcode::IGt, in[a], in[b]);
        case Op::Byte: return simd_.extract_byte(in[a], program_[b].imm & 3);
        case Op::Weave: return simd_.weave(in[a], in[b], program_[inst.args[2]].imm);
        case Op::PackBytes: return simd_.pack_bytes(in[a], in[b], in[inst.args[2]], in[inst.args[3]]);
        case Op::Lookup: return memory_.look_up(inst.imm, in[a]);
        case Op::BAnd: return simd_.combine_masks(Opcode::MaskAnd, in[a], in[b]);
        case Op::BOr: return simd_.combine_masks(Opcode::MaskOr, in[a], in[b]);
        case Op::BXor: return simd_.combine_masks(Opcode::MaskXor, in[a], in[b]);
        case Op::BNot: return simd_.invert_mask(in[a]);
        case Op::TruncToInt: return simd_.unary(Opcode::TruncToInt, in[a]);
        case Op::RoundToInt: return simd_.unary(Opcode::RoundToInt, in[a]);
        case Op::ToFloat: return simd_.unary(Opcode::ToFloat, in[a]);
        case Op::AsInt:
        case Op::AsFloat: return in[a];
        case Op::Load: {
            const LoadSite& site = site_of(inst);
            if (is_planned(site.access)) return memory_.planned_load(site, inst.imm % layout_.ways);
            return memory_.computed_load(site, in[a], in[b]);
        }
        case Op::ArrayLoad: return memory_.load_element(inst.imm, in[a], is_uniform(a));
        case Op::Carried:
            return simd_.define(inst.kind == Kind::Bool ? simd_.mask_bank() : Bank::Vector,
                                {Opcode::Carry, {{{}, in[a]}}});
        default: throw std::logic_error("the JIT met " + std::string(info(inst.op).name));
        }
    }

    /// The digits say which operands are multiplied and which is added. The first is overwritten.
    Operand fused(const Inst& inst, Opcode form132, Opcode form213, Opcode form231) {
        Lowering& in = *this;
        const auto [a, b] = best_order(inst.args[0], inst.args[1]);
        const Value addend = inst.args[2];
        if (dies(addend) || !dies(a)) return simd_.overwriting(form231, in[addend], in[a], in[b]);
        if (is_leaf(addend)) return simd_.overwriting(form213, in[a], in[b], in[addend]);
        return simd_.overwriting(form132, in[a], in[addend], in[b]);
    }

    void lower_statement(const Inst& inst) {
        std::array<Operand, 4> in;
        for (size_t n = 0; n < inst.arity(); ++n) in[n] = (*this)[inst.args[n]];
        switch (inst.op) {
        case Op::Store:
        case Op::Store2:
        case Op::Store4: return memory_.store(inst.port(), {in.data(), inst.arity()});
        case Op::Count: return memory_.count(inst.imm, in[0], in[1]);
        case Op::ArrayStore: return memory_.store_element(inst.imm, in[0], is_uniform(inst.args[0]), in[1]);
        case Op::If:
            open_.push_back({simd_.new_label()});
            simd_.jump_if_none(in[0], open_.back().end);
            return simd_.emit(Opcode::Fork);
        case Op::EndIf: simd_.emit(Opcode::Join); return close_region();
        case Op::Loop:
            open_.push_back({simd_.new_label(), simd_.new_label()});
            awaits_head_ = true;
            return simd_.emit(Opcode::Loop);
        case Op::While: simd_.jump_if_none(in[0], open_.back().end); return simd_.emit(Opcode::Leave);
        case Op::Next: return simd_.emit(Opcode::Next, in[0], in[1]);
        case Op::EndLoop:
            simd_.emit(Opcode::BackEdge);
            simd_.emit(Opcode::Sub, r64(iterations_register), immediate(1));
            simd_.emit(Opcode::Jae, open_.back().head);
            simd_.emit(Opcode::Call, ask_for_more_);
            simd_.emit(Opcode::Jae, open_.back().head);
            simd_.emit(Opcode::Jmp, give_up_);
            return close_region();
        default: throw std::logic_error("the JIT met " + std::string(info(inst.op).name));
        }
    }

    void close_region() {
        simd_.emit(Opcode::Label, open_.back().end);
        open_.pop_back();
    }

    const Program& program_;
    std::span<const LoadSite> sites_;
    Regions regions_;
    ValueMap<Rate> rates_;
    ValueMap<Value> last_uses_;
    ValueMap<Operand> registers_;
    Layout& layout_;
    Simd simd_;
    MemoryLowering memory_;
    Operand give_up_;
    Operand ask_for_more_;
    size_t held_pointers_;
    std::vector<Labels> open_;
    bool awaits_head_ = false;
    Value now_;
};

bool only_copies(const Program& program) {
    const Inst& store = program.insts.back();
    const auto works = [](const Inst& inst) { return !inst.has(Leaf); };
    return store.op == Op::Store && program[store.args[0]].op == Op::Load &&
           program[store.args[0]].port().bytes() == store.port().bytes() &&
           std::count_if(program.insts.begin(), program.insts.end(), works) == 2;
}

/// Whether bytes are only moved and looked up, so that each of a lane's four can be a pixel of its own.
bool works_on_bytes(const Program& program, std::span<const Access> accesses) {
    const auto keeps_bytes_apart = [&](const Inst& inst) {
        if (inst.has(Leaf)) return true;
        if (inst.op == Op::Load) return inst.port().bytes() == 1;
        return inst.arity() > 0 && !program[inst.args[0]].has(Leaf) &&
               (inst.op == Op::Lookup || (inst.op == Op::Byte && program.constant_bits(inst.args[1]) == 0U) ||
                (inst.op == Op::Store && inst.port().bytes() == 1));
    };
    return std::count(accesses.begin(), accesses.end(), Access::Plain) == std::ssize(accesses) &&
           std::all_of(program.insts.begin(), program.insts.end(), keeps_bytes_apart);
}

}  // namespace

Lowered lower(const Program& program, std::span<const Access> accesses, Isa isa) {
    std::vector<LoadSite> sites;
    const Program masked = predicate(address_loads(program, accesses, sites));
    const bool turns = std::find(accesses.begin(), accesses.end(), Access::Turned) != accesses.end();
    const uint32_t ways = turns ? 1 : ways_to_jam(masked, isa);
    Lowered out{legalise(jam(masked, ways), isa), {isa}, {}};
    out.layout.ways = ways;
    out.layout.step = works_on_bytes(program, accesses) ? vector_bytes(isa) : lanes_of(isa);
    constexpr size_t instructions_per_call = 8'000'000;
    const size_t longest_step = size_t{out.program.size()} * (masked.count_of(Op::Loop) > 0 ? iterations_per_grant : 1);
    out.layout.longest_call = out.layout.step * static_cast<uint32_t>(instructions_per_call / (longest_step + 1) + 1);
    out.layout.only_turns = turns && only_copies(program);
    out.function.code.reserve(size_t{2} * out.program.size());
    Lowering(out, sites).run();

    Layout& layout = out.layout;
    const uint32_t bytes = vector_bytes(isa);
    const uint32_t spill_area = layout.add_to_context(0, bytes);
    layout.add_to_context(allocate_registers(out.function, in_context(spill_area)), bytes);
    // These are seldom used, so they go last.
    for (auto& load : layout.loads) load.stand_in = layout.add_to_context(layout.walks[load.walk].size, bytes);
    for (auto& target : layout.targets)
        target.stand_in = layout.add_to_context(target.pixel_bytes * layout.step, bytes);
    return out;
}

}  // namespace shd::jit::x86
