// The code for leaves, computed loads, arrays and counters, and the ABI of all that a kernel reads and writes.
#include "cpu/memory_selection.h"

#include <cstddef>

namespace shd::jit::cpu {
namespace {

using ir::Op;

constexpr uint32_t pointer_bytes = 8;
constexpr uint32_t queue_bytes = 4096;

std::optional<uint32_t> loop_of(const ir::Inst& value) {
    return value.has(ir::Iterated) ? std::optional<uint32_t>(value.loop_table().loop) : std::nullopt;
}

}  // namespace

MemorySelector::MemorySelector(MachineBuilder& out, Selection& selection)
    : out_(out), gp_(out.registers()), abi_(selection.abi) {
    for (const uint32_t size : selection.program.array_sizes)
        arrays_.push_back(abi_.context.add(size * out.bytes(), out.bytes()));
}

Operand MemorySelector::first_argument(uint32_t lane) const {
    return out_.in_context(offsetof(Header, first_argument)).plus(4 * lane);
}

Operand MemorySelector::second_argument(uint32_t lane) const {
    return out_.in_context(offsetof(Header, second_argument)).plus(4 * lane);
}

Operand MemorySelector::result() const { return out_.in_context(offsetof(Header, result)); }

Operand MemorySelector::in_record_for(const ir::Inst& column, uint32_t offset) const {
    return memory(loop_of(column) ? gp_.stretch() : gp_.record).plus(offset);
}

/// A leaf is repeated in every lane. Its first 16 bits then also serve a mask register.
Parts MemorySelector::leaf(const ir::Inst& inst) {
    const Bank bank = inst.kind == ir::Kind::Bool ? out_.mask_bank() : Bank::Vector;
    if (inst.op == Op::Const)
        return out_.constant(abi_.lane_bytes == 2 ? (inst.imm & 0xFFFF) * 0x10001 : inst.imm, bank);
    if (inst.op == Op::Column) {
        const uint32_t offset = abi_.record.add(abi_.parts * out_.bytes(), out_.bytes());
        abi_.columns.push_back({inst, offset});
        return {abi_.parts,
                [&](uint32_t n) { return out_.resident(bank, in_record_for(inst, offset + n * out_.bytes()), false); }};
    }
    const uint32_t offset = abi_.context.add(out_.bytes(), out_.bytes());
    (inst.op == Op::Row ? abi_.rows : abi_.uniforms).push_back({inst, offset});
    return out_.resident(bank, out_.in_context(offset), true);
}

Parts MemorySelector::loop_value(const ir::Inst& inst) {
    Abi::Loop& loop = abi_.loops[inst.loop_table().loop];
    if (!inst.is_column()) {
        loop.words.push_back({inst, loop.entry.add(sizeof(uint32_t), sizeof(uint32_t))});
        return out_.broadcast(in_entry(loop.words.back().offset));
    }
    const uint32_t offset = loop.stretch.add(abi_.parts * out_.bytes(), out_.bytes());
    abi_.columns.push_back({inst, offset});
    return {abi_.parts, [&](uint32_t n) { return out_.load(in_record_for(inst, offset + n * out_.bytes())); }};
}

Operand MemorySelector::computed_load(const LoadSite& site, Operand x, Operand y) {
    switch (site.access) {
    case Access::Broadcast: return out_.broadcast(first_lane_address(site, x, y));
    case Access::Tested: return tested_load(site, x, y);
    default:
        pass_arguments(x, y);
        call_gather(site);
        return out_.load_elements(result(), site.operand.bytes());
    }
}

Operand MemorySelector::gather(uint32_t plane, const ir::Inst& row, Operand offsets) {
    out_.emit(Opcode::Copy, r64(gp_.temporary), base(plane, row));
    return out_.gather(gp_.temporary, offsets);
}

Operand MemorySelector::place_pointer(std::optional<uint32_t> loop) {
    return loop ? in_entry(abi_.loops[*loop].entry.add(pointer_bytes, pointer_bytes))
                : out_.in_context(abi_.context.add(pointer_bytes, pointer_bytes));
}

MemorySelector::Pointer MemorySelector::add_pointer(std::optional<uint32_t> loop) {
    if (const uint32_t n = held_pointers_; !loop && n < most_held_pointers()) {
        ++held_pointers_;
        return {static_cast<uint32_t>(offsetof(Header, pointers)) + n * pointer_bytes, gp_.pointers[n]};
    }
    const Operand place = place_pointer(loop);
    out_.emit(Opcode::Copy, r64(gp_.temporary), place);
    return {static_cast<uint32_t>(place.number), gp_.temporary};
}

Parts MemorySelector::transposed_load(const LoadSite& site) {
    const Pointer band = add_pointer();
    abi_.transposed.push_back({site.operand.plane, site.column.imm, site.row.imm, band.offset});
    return plain_load(band.in_register, site.operand.bytes());
}

Abi::Layout& MemorySelector::record_for(const ir::Inst& column) {
    return loop_of(column) ? abi_.loops[*loop_of(column)].stretch : abi_.record;
}

uint32_t MemorySelector::pattern_of(Access access, uint32_t plane, const ir::Inst& column) {
    const auto [entry, is_new] = patterns_.try_emplace({plane, column.op, column.imm});
    if (!is_new) return entry->second;
    if (access == Access::Shared) {
        abi_.patterns[latest_patterns_.at(plane)].sharers.push_back(column);
        return entry->second = latest_patterns_.at(plane);
    }
    entry->second = latest_patterns_[plane] = static_cast<uint32_t>(abi_.patterns.size());
    Abi::Pattern& pattern = abi_.patterns.emplace_back(Abi::Pattern{access, column, plane});
    if (access == Access::Quarters && out_.lanes() > quarter_lanes)
        pattern.quarters = record_for(column).add(abi_.parts * out_.bytes(), out_.bytes());
    if (!slides(access)) {
        pattern.starts = record_for(column).add(abi_.windows() * sizeof(uint32_t), sizeof(uint32_t));
        pattern.origin = abi_.of_step.add(sizeof(uint32_t), sizeof(uint32_t));
    }
    return entry->second;
}

uint32_t MemorySelector::place_of_indices(uint32_t number, const ir::Inst& column,
                                          const std::optional<ir::Inst>& upper) {
    Abi::Pattern& pattern = abi_.patterns[number];
    for (const Abi::Pick& pick : pattern.picks)
        if (pick.column == column && pick.upper == upper) return pick.indices;
    const uint32_t bytes = (slides(pattern.access) ? 1 : abi_.parts) * out_.bytes();
    return pattern.picks.emplace_back(Abi::Pick{column, upper, record_for(column).add(bytes, out_.bytes())}).indices;
}

/// The allocator may keep what several loads read from a record in a register. A stretch moves with its loop.
Operand MemorySelector::vector_for(const ir::Inst& column, uint32_t offset, bool is_invariant) {
    if (loop_of(column)) return out_.load(in_record_for(column, offset));
    const auto [entry, is_new] = residents_.try_emplace(offset);
    return is_new ? entry->second = out_.resident(Bank::Vector, in_record_for(column, offset), is_invariant)
                  : entry->second;
}

Gp MemorySelector::point_at_row(const LoadSite& site, uint32_t pattern) {
    const std::optional<uint32_t> loop = loop_of(site.column) ? loop_of(site.column) : loop_of(site.row);
    const Pointer row = add_pointer(loop);
    abi_.pointers.push_back({site.operand.plane, site.row, pattern, loop, row.offset});
    return row.in_register;
}

void MemorySelector::point_at_origin(const LoadSite& site, uint32_t pattern) {
    const Gp row = point_at_row(site, pattern);
    out_.emit(Opcode::Copy, r32(gp_.address), memory(gp_.step).plus(abi_.patterns[pattern].origin));
    out_.emit(Opcode::Add, r64(gp_.address), r64(row));
}

Operand MemorySelector::window_address(const Abi::Pattern& pattern, uint32_t window) {
    if (window == 0 && !loop_of(pattern.column)) return memory(gp_.address);
    out_.emit(Opcode::SignExtend, r64(gp_.offset), in_record_for(pattern.column, pattern.starts + 4 * window).sized(4));
    return memory(gp_.address, gp_.offset);
}

Parts MemorySelector::sliding_load(const LoadSite& site, uint32_t pattern) {
    return plain_load(point_at_row(site, pattern), site.operand.bytes());
}

Parts MemorySelector::planned_load(const LoadSite& site) {
    if (site.access == Access::Transposed) return transposed_load(site);
    const uint32_t number = pattern_of(site.access, site.operand.plane, site.column);
    return slides(site.access) ? sliding_load(site, number) : window_load(site, number, std::nullopt);
}

Parts MemorySelector::load_pair(const LoadSite& lower, const ir::Inst& column) {
    const uint32_t number = pattern_of(lower.access, lower.operand.plane, lower.column);
    const uint32_t other = pattern_of(Access::Shared, lower.operand.plane, column);
    if (number == other) return window_load(lower, number, column);
    const Parts low = window_load(lower, number, std::nullopt);
    const Parts high = window_load({Access::Shared, lower.operand, column, lower.row}, other, std::nullopt);
    return {abi_.parts,
            [&](uint32_t n) { return out_.apply(Op::Or, low[n], out_.apply(Op::Shl, high[n], immediate(16))); }};
}

Operand MemorySelector::base(uint32_t plane, const ir::Inst& row) {
    const auto [entry, is_new] = bases_.try_emplace({plane, row.op, row.imm});
    if (!is_new) return entry->second;
    entry->second = place_pointer(loop_of(row));
    abi_.pointers.push_back({plane, row, std::nullopt, loop_of(row), static_cast<uint32_t>(entry->second.number)});
    return entry->second;
}

Operand MemorySelector::stride(uint32_t plane) {
    auto known = std::ranges::find(abi_.strides, plane, &std::pair<uint32_t, uint32_t>::first);
    if (known == abi_.strides.end())
        known = abi_.strides.emplace(known, plane, abi_.context.add(pointer_bytes, pointer_bytes));
    return out_.in_context(known->second);
}

Operand MemorySelector::first_lane_address(const LoadSite& site, Operand x, Operand y) {
    if (!site.knows_row()) {
        out_.read_first_lane(gp_.address, y);
        out_.emit(Opcode::Multiply, r64(gp_.address), stride(site.operand.plane));
    }
    out_.emit(site.knows_row() ? Opcode::Copy : Opcode::Add, r64(gp_.address), base(site));
    out_.read_first_lane(gp_.offset, x);
    return out_.indexed(gp_.address, gp_.offset, site.operand.bytes());
}

Operand MemorySelector::tested_load(const LoadSite& site, Operand x, Operand y) {
    out_.emit(Opcode::Address, r64(gp_.address), first_lane_address(site, x, y));
    pass_arguments(x, y);
    const Operand distances = out_.apply(Op::ISub, x, out_.broadcast(first_argument()));
    const Operand found = out_.new_label();
    out_.jump_if_none(out_.apply(Op::BNot, out_.apply(Op::IEq, distances, out_.lane_numbers()), {}), found);
    out_.emit(Opcode::Fork);
    if (!out_.has_gather() || site.operand.bytes() != 4) call_gather(site);
    else out_.store(result(), out_.gather(gp_.address, out_.apply(Op::Shl, distances, immediate(2))));
    out_.emit(Opcode::Join);
    out_.emit(Opcode::Address, r64(gp_.address), result());
    out_.emit(Opcode::Label, found);
    return out_.load_elements(memory(gp_.address), site.operand.bytes());
}

Operand MemorySelector::store_address(uint32_t plane, uint32_t pixel_bytes) {
    const Pointer row = add_pointer();
    abi_.stores.push_back({.target = plane % abi_.jam.targets,
                           .row = plane / abi_.jam.targets,
                           .pixel_bytes = pixel_bytes,
                           .pointer = row.offset,
                           .bounce_buffer = 0});
    return out_.indexed(row.in_register, gp_.position, pixel_bytes);
}

Operand MemorySelector::lookup_address(uint32_t table, uint32_t bytes) {
    while (abi_.lookups.size() <= table) abi_.lookups.push_back(abi_.context.add(bytes, out_.bytes()));
    return out_.in_context(abi_.lookups[table]);
}

/// An array is a plane with a row for each element and a column for each lane.
Operand MemorySelector::element_address(uint32_t array, Operand index) {
    out_.read_first_lane(gp_.temporary, index);
    out_.emit(Opcode::Multiply, r32(gp_.temporary), r32(gp_.temporary), immediate(out_.bytes()));
    return memory(gp_.context, gp_.temporary).plus(arrays_[array]);
}

Operand MemorySelector::load_element(uint32_t array, Operand index, bool same_index) {
    if (same_index) return out_.load(element_address(array, index));
    pass_arguments(out_.lane_numbers(), index);
    out_.emit(Opcode::Address, r64(gp_.offset), out_.in_context(arrays_[array]));
    out_.emit(Opcode::Copy, r32(gp_.address), immediate(out_.bytes()));
    call(gathers_[4]);
    return out_.load(result());
}

void MemorySelector::store_element(uint32_t array, Operand index, bool same_index, Operand value) {
    if (same_index) return out_.store(element_address(array, index), value);
    pass_arguments(index, value);
    out_.emit(Opcode::Address, r64(gp_.offset), out_.in_context(arrays_[array]));
    call(scatter_);
}

/// Lanes past the end of the row count in the spare counter, which is the one before the first.
void MemorySelector::count(uint32_t buffer, Operand index, std::optional<Operand> amount) {
    const uint32_t entry_bytes = (amount ? 2 : 1) * out_.bytes();
    const auto [place, is_new] = queues_.try_emplace({buffer, amount.has_value()});
    Queue& queue = place->second;
    if (is_new) {
        const uint32_t pointer = abi_.context.add(2 * pointer_bytes, pointer_bytes);
        abi_.counters.push_back({buffer, pointer});
        queue = {out_.in_context(pointer), out_.in_context(pointer + pointer_bytes),
                 out_.in_context(abi_.context.add(queue_bytes, out_.bytes())), out_.new_label(), amount.has_value()};
    }
    const Operand from_spare = out_.apply(Op::IAdd, index, out_.constant(1));
    const Operand first_copy = out_.apply(Op::Shl, from_spare, immediate(std::countr_zero(counter_copies)));
    const Operand is_pixel = out_.resident(Bank::Vector, out_.in_context(offsetof(Header, is_pixel)), false);
    const Operand of_pixels = out_.apply(Op::And, first_copy, is_pixel);
    out_.emit(Opcode::Copy, r64(gp_.address), queue.used);
    const Operand entry = memory(gp_.context, gp_.address).plus(queue.entries.number);
    out_.store(entry, of_pixels);
    if (amount) out_.store(entry.plus(out_.bytes()), *amount);
    out_.emit(Opcode::Add, r64(gp_.address), immediate(entry_bytes));
    out_.emit(Opcode::Copy, queue.used, r64(gp_.address));
    out_.emit(Opcode::Compare, r64(gp_.address), immediate(queue_bytes));
    const Operand has_room = out_.new_label();
    out_.emit(Opcode::JumpIfBelow, has_room);
    out_.emit(Opcode::Call, queue.flush);
    out_.emit(Opcode::Label, has_room);
}

void MemorySelector::flush_counts() {
    for (const auto& [buffer, queue] : queues_) out_.emit(Opcode::Call, queue.flush);
}

/// Several indices are read before any counter is written: where loads may not pass a store of unknown address,
/// each would otherwise wait for the one before.
void MemorySelector::emit_flush(const Queue& queue) {
    const std::array borrowed{gp_.temporary, gp_.record, gp_.step, gp_.pointers[0],
                              gp_.position,  gp_.end,    gp_.fuel, gp_.pointers[1]};
    const auto indices = std::span(borrowed).first(std::min<size_t>(borrowed.size(), out_.lanes()));
    const Operand next = out_.new_label();
    const Operand test = out_.new_label();
    out_.emit(Opcode::Label, queue.flush);
    for (const Gp index : indices) out_.emit(Opcode::Push, r64(index));
    out_.emit(Opcode::Copy, r64(gp_.offset), queue.counters);
    out_.emit(Opcode::Subtract, r64(gp_.offset), immediate(4 * counter_copies));
    out_.emit(Opcode::Copy, r32(gp_.element), immediate(1));
    out_.emit(Opcode::Copy, r32(gp_.address), immediate(0));
    out_.emit(Opcode::Jump, test);
    out_.emit(Opcode::Label, next);
    for (uint32_t lane = 0; lane < out_.lanes(); ++lane) {
        const Operand entry = memory(gp_.context, gp_.address).plus(queue.entries.number + 4 * lane);
        for (uint32_t n = 0; n < indices.size() && lane % indices.size() == 0; ++n)
            out_.emit(Opcode::Copy, r32(indices[n]), entry.plus(4 * n));
        if (queue.has_amounts) out_.emit(Opcode::Copy, r32(gp_.element), entry.plus(out_.bytes()));
        out_.emit(Opcode::Add, memory(gp_.offset, indices[lane % indices.size()], 2).plus(4 * (lane % counter_copies)),
                  r32(gp_.element));
    }
    out_.emit(Opcode::Add, r64(gp_.address), immediate((queue.has_amounts ? 2 : 1) * out_.bytes()));
    out_.emit(Opcode::Label, test);
    out_.emit(Opcode::Compare, r64(gp_.address), queue.used);
    out_.emit(Opcode::JumpIfBelow, next);
    out_.emit(Opcode::Subtract, queue.used, r64(gp_.address));
    for (size_t n = indices.size(); n-- > 0;) out_.emit(Opcode::Pop, r64(indices[n]));
    out_.emit(Opcode::Return);
}

void MemorySelector::pass_arguments(Operand first, Operand second) {
    out_.store(first_argument(), first);
    out_.store(second_argument(), second.kind != Operand::None ? second : out_.constant(0));
}

void MemorySelector::call_gather(const LoadSite& site) {
    out_.emit(Opcode::Copy, r64(gp_.offset), base(site));
    out_.emit(Opcode::Copy, r64(gp_.address), stride(site.operand.plane));
    call(gathers_[site.operand.bytes()]);
}

void MemorySelector::call(Operand& subroutine) {
    if (subroutine.kind == Operand::None) subroutine = out_.new_label();
    out_.emit(Opcode::Call, subroutine);
}

/// Each takes its memory in the offset register, and uses general registers only.
void MemorySelector::finish() {
    const auto subroutine = [&](Operand label, auto for_lane) {
        if (label.kind == Operand::None) return;
        out_.emit(Opcode::Label, label);
        for (uint32_t lane = 0; lane < out_.lanes(); ++lane) {
            out_.emit(Opcode::Copy, r32(gp_.temporary), first_argument(lane));
            out_.emit(Opcode::Copy, r32(gp_.element), second_argument(lane));
            for_lane(lane);
        }
        out_.emit(Opcode::Return);
    };
    for (const auto& entry : gathers_) {
        const uint32_t size = entry.first;
        subroutine(entry.second, [&](uint32_t lane) {  // (x, y), with the stride in the address register
            out_.emit(Opcode::Multiply, r64(gp_.element), r64(gp_.address));
            out_.emit(Opcode::Add, r64(gp_.element), r64(gp_.offset));
            if (size == 3) out_.emit(Opcode::Add, r64(gp_.element), r64(gp_.temporary));
            const auto piece = static_cast<uint8_t>(std::bit_floor(size));
            const Operand from = memory(gp_.element, gp_.temporary, static_cast<uint8_t>(std::countr_zero(piece)));
            if (size == 3) out_.emit(Opcode::Address, r64(gp_.element), from);
            for (uint32_t at = 0; at + piece <= size; ++at) {  // three bytes are two overlapping pairs
                out_.emit(piece == 4 ? Opcode::Copy : Opcode::ZeroExtend, r32(gp_.temporary),
                          (size == 3 ? memory(gp_.element).plus(at) : from).sized(piece));
                out_.emit(Opcode::Copy, result().plus(size * lane + at), r32(gp_.temporary).sized(piece));
            }
        });
    }
    subroutine(scatter_, [&](uint32_t lane) {  // (element, value)
        out_.emit(Opcode::Multiply, r32(gp_.temporary), r32(gp_.temporary), immediate(out_.bytes()));
        out_.emit(Opcode::Copy, memory(gp_.offset, gp_.temporary).plus(4 * lane), r32(gp_.element));
    });
    for (const auto& [buffer, queue] : queues_) emit_flush(queue);
}

}  // namespace shd::jit::cpu
