// From IR to machine IR with real registers. Gathers get their address arithmetic first, as IR, so that value numbering
// shares it between the taps of a bilinear read.
#include "cpu/compile.h"

#include "cpu/allocator.h"
#include "cpu/row_jam.h"
#include "cpu/unrolling.h"
#include "ir/analysis.h"
#include "ir/term.h"
#include "ir/verifier.h"

namespace shd::jit::cpu {
namespace {

using namespace ir;

/// A gather reads whole words, so the last elements of a row are the upper bytes of its last word.
Term as_gather(Builder& out, const Inst& load) {
    const MemoryOperand operand = load.memory();
    const Term x(out, load.args[0]);
    const Term y(out, load.args[1]);
    const auto word_at = [&](Term offset) {
        // The caller finds a row that is known ahead, which may lie in a ring.
        const bool knows_row = out[y.value()].is_known_along(1);
        if (!knows_row) offset = y * Term(out, out.leaf(Op::Stride, Kind::Int, operand.plane)) + offset;
        const Value row = knows_row ? y.value() : out.constant(0);
        return Term(out, out.emit({Op::Gather, load.kind, 1, operand.plane, {offset.value(), row}}));
    };
    const Term offset = operand.bytes() == 3 ? x * 3 : x << std::countr_zero(operand.bytes());
    if (operand.bytes() == 4) return word_at(offset);
    const Term start = min(offset, {out, out.leaf(Op::LastWord, Kind::Int, operand.plane)});
    const Term word = word_at(start);
    return shift_right_unsigned(word, (offset - start) << 3) & operand.largest();
}

/// Two bytes of one window that are only put side by side. For their loads, the shift and the `or`, it gives the last.
ValueMap<Value> find_pairs(const Program& in, std::span<const Access> accesses) {
    ValueMap<Value> pairs(in);
    if (!in.has(Op::IDot16)) return pairs;
    const ValueMap<uint32_t> uses = count_uses(in);
    ValueMap<Value> partners(in);
    Value latest;
    auto access = accesses.begin();
    for (const Value v : in.values()) {
        const Inst& inst = in[v];
        if (inst.has(Marker)) latest = {};
        if (inst.op == Op::Load) {
            const bool is_shared = *access == Access::Shared;
            if (is_shared && latest && in[latest].imm == inst.imm && in[latest].args[1] == inst.args[1])
                partners[v] = latest;
            latest =
                (is_shared || *access == Access::Quarters) && inst.memory().bytes() == 1 && uses[v] == 1 ? v : Value{};
            ++access;
        }
        if (inst.op != Op::Or) continue;
        const Inst& shift = in[inst.args[1]];
        if (shift.op == Op::Shl && in.constant_bits(shift.args[1]) == 16U && partners[shift.args[0]] == inst.args[0] &&
            uses[inst.args[1]] == 1 && uses[shift.args[0]] == 1)
            pairs[inst.args[0]] = pairs[shift.args[0]] = pairs[inst.args[1]] = pairs[v] = v;
    }
    return pairs;
}

Selection select_loads(const Program& in, std::span<const Access> accesses) {
    const ValueMap<Value> pairs = find_pairs(in, accesses);
    const bool gathers = std::find(accesses.begin(), accesses.end(), Access::Gather) != accesses.end();
    Rewriter out(in, {.number_values = gathers});
    std::vector<std::pair<Value, Access>> loads;
    auto access = accesses.begin();
    for (const Value v : in.values()) {
        const Inst& inst = in[v];
        if (inst.op != Op::Load) {
            if (!pairs[v]) out.copy(v);
            continue;
        }
        const Access own = *access++;
        if (own == Access::Gather) {
            out.replace(v, as_gather(out, out.translate(v)).value());
        } else if (!pairs[v]) {
            loads.emplace_back(out.copy(v), own);
        } else if (const Value lower = in[pairs[v]].args[0]; lower != v) {
            Inst pair = out.translate(lower);
            pair.op = Op::LoadPair;
            pair.args[2] = out.renamed(inst.args[0]);
            const Access of_lower = access[-2];  // the load just before this one
            out.replace(pairs[v], loads.emplace_back(out.emit(pair), of_lower).first);
        }
    }
    Selection selection{std::move(out).finish(), {}};
    check_pass(selection.program, Form::Predicated);
    selection.accesses.extend(selection.program);
    for (const auto& [load, own] : loads) selection.accesses[load] = own;
    return selection;
}

bool only_copies(const Program& program) {
    const Inst& store = program.insts.back();
    const auto works = [](const Inst& inst) { return !inst.has(Leaf); };
    return store.op == Op::Store && program[store.args[0]].op == Op::Load &&
           program[store.args[0]].memory().bytes() == store.memory().bytes() &&
           std::count_if(program.insts.begin(), program.insts.end(), works) == 2;
}

/// Whether bytes are only moved and looked up.
bool keeps_bytes_apart(const Program& program, const Inst& inst) {
    return inst.arity() > 0 && !program[inst.args[0]].has(Leaf) &&
           (inst.op == Op::Lookup || (inst.op == Op::And && program.constant_bits(inst.args[1]) == 255U) ||
            (inst.op == Op::Store && inst.memory().bytes() == 1));
}

/// In a program that has been narrowed: whether later passes have left it so.
bool keeps_halves_apart(const Program& program, const Inst& inst) {
    if (inst.op == Op::Byte) {
        const Inst& word = program[inst.args[0]];
        return word.op == Op::Load && word.memory().bytes() > std::max(program[inst.args[1]].imm & 3, 2U);
    }
    constexpr std::array ops{Op::Add16, Op::Sub16,   Op::Mul16,    Op::MulHigh16, Op::Sar16,
                             Op::And,   Op::Widen16, Op::Saturate, Op::PackBytes, Op::Store};
    return std::ranges::count(ops, inst.op) > 0;
}

/// Whether a load can fill narrow lanes. Words must be taken apart as they are loaded, so only `byte` may use them.
bool loads_narrow(const Program& program, Value load, Access access, const Target& target) {
    if (program[load].memory().bytes() == 1)
        return access == Access::Plain || (access == Access::Window1 && target.shuffles_bytes);
    const auto keeps_whole = [&](const Inst& inst) {
        return inst.op != Op::Byte && std::ranges::count(inst.operands(), load) > 0;
    };
    return target.splits_words && access == Access::Plain && program[load].memory().bytes() > 2 &&
           std::ranges::none_of(program.insts, keeps_whole);
}

uint32_t lane_bytes_for(const Program& program, std::span<const Access> accesses, const Target& target) {
    const auto all_work = [&](auto is_narrow) {
        return std::ranges::all_of(program.insts, [&](const Inst& inst) {
            return inst.has(Leaf) || inst.op == Op::Load || is_narrow(program, inst);
        });
    };
    const uint32_t bytes = all_work(keeps_bytes_apart)                                ? 1
                           : program.has(Op::Widen16) && all_work(keeps_halves_apart) ? 2
                                                                                      : 4;
    auto access = accesses.begin();
    for (const Value v : program.values())
        if (bytes < 4 && program[v].op == Op::Load && !loads_narrow(program, v, *access++, target)) return 4;
    return bytes;
}

}  // namespace

Selection compile(const Program& program, std::span<const Access> accesses, std::span<const uint16_t> successors,
                  const Target& target) {
    const Jammed jammed = jam_rows(program, accesses, successors, target.registers);
    Selection out = select_loads(jammed.program, jammed.accesses);
    Abi& abi = out.abi;
    abi.jam = jammed.jam;
    const uint32_t bytes = target.vector_bytes();
    abi.lane_bytes = lane_bytes_for(program, accesses, target);
    const uint32_t lanes = bytes / abi.lane_bytes;
    abi.parts = abi.lane_bytes == 1
                    ? 1
                    : std::min(choose_unroll_factor(out.program, abi.jam.rows, target.registers), widest_step / lanes);
    if (abi.is_narrow() && target.shuffles_bytes) abi.parts = std::max(abi.parts, abi.window_pixels() / lanes);
    abi.step = abi.parts * lanes;
    abi.loops.resize(program.count_of(Op::Repeats));
    abi.repeats_last_pixel = std::ranges::count(program.insts, Op::Loop, &Inst::op) > std::ssize(abi.loops);
    constexpr size_t instructions_per_call = 8'000'000;
    const size_t longest_step = size_t{out.program.size()} * abi.parts * (program.has(Op::Loop) ? fuel_per_refuel : 1);
    abi.longest_call = abi.step * static_cast<uint32_t>(instructions_per_call / (longest_step + 1) + 1);
    abi.only_transposes = accesses.size() == 1 && accesses[0] == Access::Transposed && only_copies(program);

    out.function.code.reserve(size_t{2} * abi.parts * out.program.size());
    target.select(out);
    const Operand spill_area = memory(target.registers.context).plus(abi.context.add(0, bytes));
    abi.context.add(allocate_registers(out.function, target.registers, spill_area, bytes), bytes);
    // These are seldom used, so they go last.
    for (auto& store : abi.stores) store.bounce_buffer = abi.context.add(store.pixel_bytes * abi.step, bytes);
    return out;
}

}  // namespace shd::jit::cpu
