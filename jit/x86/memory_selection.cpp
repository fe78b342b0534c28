// The instructions for each class of access, and for stores, tables, arrays and counters.
#include "x86/memory_selection.h"

#include <cstddef>

namespace shd::jit::x86 {
namespace {

using ir::Op;

constexpr uint32_t pointer_bytes = 8;
constexpr uint32_t queue_bytes = 4096;
/// With more, most read rows that are in the cache.
constexpr size_t most_prefetched_loads = 3;

Operand first_argument(uint32_t lane = 0) { return in_context(offsetof(Header, first_argument)).plus(4 * lane); }
Operand second_argument(uint32_t lane = 0) { return in_context(offsetof(Header, second_argument)).plus(4 * lane); }
Operand result() { return in_context(offsetof(Header, result)); }

std::optional<uint32_t> loop_of(const ir::Inst& value) {
    return value.has(ir::Iterated) ? std::optional<uint32_t>(value.loop_table().loop) : std::nullopt;
}

Operand in_entry(uint32_t offset) { return memory(entry_register).plus(offset); }
Operand in_record_for(const ir::Inst& column, uint32_t offset) {
    return loop_of(column) ? memory(stretch_register).plus(offset) : in_record(offset);
}

uint32_t lookup_bytes(Isa isa) {
    return has_byte_permutes(isa) ? 256 : isa == Isa::Sse2 ? 1024 : 16 * vector_bytes(isa);
}

}  // namespace

void lay_out_lookup(std::span<const std::byte, 256> table, Isa isa, std::byte* to) {
    const auto byte_at = [&](uint32_t n) {
        if (has_byte_permutes(isa)) return table[n];
        if (isa == Isa::Sse2) return n % 4 == 1 ? table[n / 4] : std::byte{};
        const uint32_t entry = n / vector_bytes(isa) * 16 + n % 16;
        return entry % 128 < 16 ? table[entry] : table[entry] ^ table[entry - 16];
    };
    for (uint32_t n = 0; n < lookup_bytes(isa); ++n) to[n] = byte_at(n);
}

MemorySelector::MemorySelector(Simd& simd, Abi& abi, std::span<const uint32_t> array_sizes) : simd_(simd), abi_(abi) {
    for (const uint32_t size : array_sizes) arrays_.push_back(abi.context.add(size * simd.bytes(), simd.bytes()));
}

/// A leaf is repeated in every lane. Its first 16 bits then also serve a mask register.
Parts MemorySelector::leaf(const ir::Inst& inst) {
    const Bank bank = inst.kind == ir::Kind::Bool ? simd_.mask_bank() : Bank::Vector;
    if (inst.op == Op::Const)
        return simd_.constant(abi_.lane_bytes == 2 ? (inst.imm & 0xFFFF) * 0x10001 : inst.imm, bank);
    if (inst.op == Op::Column) {
        const uint32_t offset = abi_.record.add(abi_.parts * simd_.bytes(), simd_.bytes());
        abi_.columns.push_back({inst, offset});
        return {abi_.parts,
                [&](uint32_t n) { return simd_.resident(bank, in_record(offset + n * simd_.bytes()), false); }};
    }
    const uint32_t offset = abi_.context.add(simd_.bytes(), simd_.bytes());
    (inst.op == Op::Row ? abi_.rows : abi_.uniforms).push_back({inst, offset});
    return simd_.resident(bank, in_context(offset), true);
}

Parts MemorySelector::loop_value(const ir::Inst& inst) {
    Abi::Loop& loop = abi_.loops[inst.loop_table().loop];
    if (!inst.is_column()) {
        loop.words.push_back({inst, loop.entry.add(sizeof(uint32_t), sizeof(uint32_t))});
        return simd_.broadcast(in_entry(loop.words.back().offset));
    }
    const uint32_t offset = loop.stretch.add(abi_.parts * simd_.bytes(), simd_.bytes());
    abi_.columns.push_back({inst, offset});
    return {abi_.parts, [&](uint32_t n) { return simd_.load(in_record_for(inst, offset + n * simd_.bytes())); }};
}

Operand MemorySelector::computed_load(const LoadSite& site, Operand x, Operand y) {
    switch (site.access) {
    case Access::Broadcast: return simd_.broadcast(first_lane_address(site, x, y));
    case Access::Tested: return tested_load(site, x, y);
    default:
        pass_arguments(x, y);
        call_gather(site);
        return simd_.load_elements(result(), site.operand.bytes());
    }
}

Operand MemorySelector::gather(uint32_t plane, const ir::Inst& row, Operand offsets) {
    simd_.emit(op::Mov, r64(rax), base(plane, row));
    return simd_.gather(rax, offsets);
}

Operand MemorySelector::place_pointer(std::optional<uint32_t> loop) {
    return loop ? in_entry(abi_.loops[*loop].entry.add(pointer_bytes, pointer_bytes))
                : in_context(abi_.context.add(pointer_bytes, pointer_bytes));
}

MemorySelector::Pointer MemorySelector::add_pointer(std::optional<uint32_t> loop) {
    if (const uint32_t n = held_pointers_; !loop && n < most_held_pointers(abi_)) {
        ++held_pointers_;
        return {static_cast<uint32_t>(offsetof(Header, pointers)) + n * pointer_bytes, pointer_registers[n]};
    }
    const Operand place = place_pointer(loop);
    simd_.emit(op::Mov, r64(rax), place);
    return {static_cast<uint32_t>(place.number), rax};
}

/// A kernel with much arithmetic has too few loads in flight, and the processor's own prefetching ends at each page.
void MemorySelector::prefetch(Operand address, uint32_t bytes) {
    constexpr uint32_t distance = 2048;
    for (uint32_t at = 0; at + sizeof(CacheLine) <= bytes; at += sizeof(CacheLine))
        simd_.emit(op::Prefetcht0, address.plus(distance + at));
}

Parts MemorySelector::plain_load(Gp row, uint32_t size) {
    const Operand address = indexed(row, position_register, size);
    if (abi_.pointers.size() <= most_prefetched_loads) prefetch(address, size * abi_.step);
    if (abi_.lane_bytes == 1) return simd_.load(address);
    return {abi_.parts, [&](uint32_t n) {
                const Operand own = address.plus(n * size * abi_.step / abi_.parts);
                return abi_.is_narrow() ? simd_.load_bytes_as_shorts(own) : simd_.load_elements(own, size);
            }};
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
    if (access == Access::Quarters)
        pattern.quarters = record_for(column).add(abi_.parts * simd_.bytes(), simd_.bytes());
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
    const uint32_t bytes = (slides(pattern.access) ? 1 : abi_.parts) * simd_.bytes();
    return pattern.picks.emplace_back(Abi::Pick{column, upper, record_for(column).add(bytes, simd_.bytes())}).indices;
}

/// The allocator may keep what several loads read from a record in a register. A stretch moves with its loop.
Operand MemorySelector::vector_for(const ir::Inst& column, uint32_t offset, bool is_invariant) {
    if (loop_of(column)) return simd_.load(in_record_for(column, offset));
    const auto [entry, is_new] = residents_.try_emplace(offset);
    return is_new ? entry->second = simd_.resident(Bank::Vector, in_record(offset), is_invariant) : entry->second;
}

Gp MemorySelector::point_at_row(const LoadSite& site, uint32_t pattern) {
    const std::optional<uint32_t> loop = loop_of(site.column) ? loop_of(site.column) : loop_of(site.row);
    const Pointer row = add_pointer(loop);
    abi_.pointers.push_back({site.operand.plane, site.row, pattern, loop, row.offset});
    return row.in_register;
}

Parts MemorySelector::window_load(const LoadSite& site, uint32_t number, const std::optional<ir::Inst>& upper) {
    const uint32_t first_indices = place_of_indices(number, site.column, upper);
    const Abi::Pattern& pattern = abi_.patterns[number];
    const uint32_t size = site.operand.bytes();
    const bool is_iterated = loop_of(pattern.column).has_value();
    const auto [entry, is_new] = windows_.try_emplace({number, site.row.op, site.row.imm});
    if (is_new || abi_.is_narrow() || simd_.isa() == Isa::Sse2) {  // those keep no window in registers
        const Gp row = point_at_row(site, number);
        simd_.emit(op::Mov, r32(rdx), memory(step_register).plus(pattern.origin));
        simd_.emit(op::Add, r64(rdx), r64(row));
    }
    const auto address = [&](uint32_t window) {
        if (window == 0 && !is_iterated) return memory(rdx);
        simd_.emit(op::Movsxd, r64(rcx), in_record_for(pattern.column, pattern.starts + 4 * window).sized(4));
        return memory(rdx, rcx);
    };
    const auto vector = [&](uint32_t first, uint32_t n) {
        return vector_for(pattern.column, first + n * simd_.bytes());
    };
    const auto narrow_part = [&](uint32_t n) {
        const uint32_t quarters = simd_.lanes() / quarter_lanes;
        Operand windows;
        for (uint32_t quarter = 0; quarter < quarters; ++quarter)
            if (quarter == 0 || quarter >= abi_.lane_bytes)  // the first window fills them all
                windows = simd_.insert_sixteen(windows, quarter, address((n * quarters + quarter) / abi_.lane_bytes));
        return simd_.binary(op::ShuffleBytes, windows, vector(first_indices, n));
    };
    if (abi_.is_narrow()) return {abi_.parts, narrow_part};
    std::array<Window, most_parts>& windows = entry->second;
    return {abi_.parts, [&, is_new = is_new](uint32_t n) {
                if (simd_.isa() == Isa::Sse2)
                    return simd_.pick_elements(address(n), size,
                                               in_record_for(pattern.column, first_indices + n * simd_.bytes()));
                if (is_new && pattern.access == Access::Quarters)
                    windows[n] = simd_.load_quarters(address(n), vector(pattern.quarters, n));
                else if (is_new) windows[n] = simd_.load_window(address(n), size, window_vectors(pattern.access));
                return simd_.pick(windows[n], vector(first_indices, n));
            }};
}

Parts MemorySelector::planned_load(const LoadSite& site) {
    if (site.access == Access::Transposed) return transposed_load(site);
    const uint32_t number = pattern_of(site.access, site.operand.plane, site.column);
    if (!slides(site.access)) return window_load(site, number);

    const Gp row = point_at_row(site, number);
    const Parts lines = plain_load(row, site.operand.bytes());
    if (site.access == Access::Plain) return lines;
    const Operand indices = vector_for(site.column, place_of_indices(number, site.column, std::nullopt), true);
    const Operand after = indexed(row, position_register, 4).plus(abi_.parts * simd_.bytes());
    return {abi_.parts, [&](uint32_t n) {
                return simd_.overwriting(op::PermuteTwo, lines[n], indices, n + 1 < abi_.parts ? lines[n + 1] : after);
            }};
}

Parts MemorySelector::load_pair(const LoadSite& lower, const ir::Inst& column) {
    const uint32_t number = pattern_of(lower.access, lower.operand.plane, lower.column);
    const uint32_t other = pattern_of(Access::Shared, lower.operand.plane, column);
    if (number == other) return window_load(lower, number, column);
    const Parts low = window_load(lower, number);
    const Parts high = window_load({Access::Shared, lower.operand, column, lower.row}, other);
    return {abi_.parts,
            [&](uint32_t n) { return simd_.binary(op::Or, low[n], simd_.binary(op::Shl, high[n], immediate(16))); }};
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
    return in_context(known->second);
}

/// May overwrite rcx.
Operand MemorySelector::indexed(Gp start, Gp index, uint32_t bytes) {
    if (bytes <= 8 && std::has_single_bit(bytes))
        return memory(start, index, static_cast<uint8_t>(std::countr_zero(bytes)));
    simd_.emit(op::Imul, r64(rcx), r64(index), immediate(bytes));
    return memory(start, rcx);
}

Operand MemorySelector::first_lane_address(const LoadSite& site, Operand x, Operand y) {
    if (!site.knows_row()) {
        simd_.read_first_lane(rdx, y);
        simd_.emit(op::Imul, r64(rdx), stride(site.operand.plane));
    }
    simd_.emit(site.knows_row() ? op::Mov : op::Add, r64(rdx), base(site));
    simd_.read_first_lane(rcx, x);
    return indexed(rdx, rcx, site.operand.bytes());
}

Operand MemorySelector::tested_load(const LoadSite& site, Operand x, Operand y) {
    simd_.emit(op::Lea, r64(rdx), first_lane_address(site, x, y));
    pass_arguments(x, y);
    const Operand distances = simd_.binary(op::ISub, x, simd_.broadcast(first_argument()));
    const Operand found = simd_.new_label();
    simd_.jump_if_none(simd_.invert_mask(simd_.compare(op::IEq, distances, simd_.lane_numbers())), found);
    simd_.emit(Opcode::Fork);
    if (simd_.isa() == Isa::Sse2 || site.operand.bytes() != 4) call_gather(site);
    else simd_.store(result(), simd_.gather(rdx, simd_.binary(op::Shl, distances, immediate(2))));
    simd_.emit(Opcode::Join);
    simd_.emit(op::Lea, r64(rdx), result());
    simd_.emit(Opcode::Label, found);
    return simd_.load_elements(memory(rdx), site.operand.bytes());
}

void MemorySelector::store(ir::MemoryOperand operand, std::span<const Parts> values) {
    const bool packs_shorts = abi_.lane_bytes == 2 && values.size() == 4;
    std::vector<Operand> vectors;
    for (uint32_t part = 0; part < abi_.parts; ++part) {
        std::array<Operand, 4> own;
        std::ranges::transform(values, own.begin(), [&](const Parts& value) { return value[part]; });
        if (packs_shorts) std::ranges::copy(simd_.pack_shorts(own), std::back_inserter(vectors));
        else std::ranges::copy(simd_.interleave({own.data(), values.size()}), std::back_inserter(vectors));
    }
    const Pointer row = add_pointer();
    const uint32_t pixel_bytes = operand.bytes() * static_cast<uint32_t>(packs_shorts ? 1 : values.size());
    abi_.stores.push_back({.target = operand.plane % abi_.jam.targets,
                           .row = operand.plane / abi_.jam.targets,
                           .pixel_bytes = pixel_bytes,
                           .pointer = row.offset,
                           .bounce_buffer = 0});
    const Operand address = indexed(row.in_register, position_register, pixel_bytes);
    prefetch(address, pixel_bytes * abi_.step);
    if (abi_.lane_bytes == 2 && !packs_shorts) simd_.store_shorts_as_bytes(address, vectors);
    else simd_.store_elements(address, abi_.lane_bytes == 1 ? 4 : operand.bytes(), vectors);
}

Operand MemorySelector::look_up(uint32_t table, Operand word) {
    const uint32_t size = lookup_bytes(simd_.isa());
    while (lookups_.size() <= table) {
        const uint32_t start = abi_.lookups.emplace_back(abi_.context.add(size, simd_.bytes()));
        std::vector<Operand>& vectors = lookups_.emplace_back();
        for (uint32_t at = 0; at < size; at += simd_.bytes())
            vectors.push_back(simd_.resident(Bank::Vector, in_context(start + at), true));
    }
    if (has_byte_permutes(simd_.isa())) return simd_.look_up_in_quarters(word, lookups_[table]);
    if (simd_.isa() != Isa::Sse2) return simd_.look_up_in_rows(word, lookups_[table]);

    // Each entry has a zero byte on either side, so a 16-bit read puts it in either byte of a pair.
    simd_.store(first_argument(), word);
    const auto entry_of = [&](uint32_t byte) {
        simd_.emit(op::Movzx, r32(rax), first_argument().plus(byte).sized(1));
        return memory(context_register, rax, 2).plus(abi_.lookups[table]);
    };
    for (uint32_t byte = 0; byte < simd_.bytes(); byte += 2) {
        simd_.emit(op::Mov, r32(rcx), entry_of(byte + 1));
        simd_.emit(op::Add, r32(rcx).sized(2), entry_of(byte).plus(1));
        word = simd_.insert_short(word, byte / 2, rcx);
    }
    return word;
}

/// An array is a plane with a row for each element and a column for each lane.
Operand MemorySelector::element_address(uint32_t array, Operand index) {
    simd_.read_first_lane(rax, index);
    simd_.emit(op::Imul, r32(rax), r32(rax), immediate(simd_.bytes()));
    return memory(context_register, rax).plus(arrays_[array]);
}

Operand MemorySelector::load_element(uint32_t array, Operand index, bool same_index) {
    if (same_index) return simd_.load(element_address(array, index));
    pass_arguments(simd_.lane_numbers(), index);
    simd_.emit(op::Lea, r64(rcx), in_context(arrays_[array]));
    simd_.emit(op::Mov, r32(rdx), immediate(simd_.bytes()));
    call(gathers_[4]);
    return simd_.load(result());
}

void MemorySelector::store_element(uint32_t array, Operand index, bool same_index, Operand value) {
    if (same_index) return simd_.store(element_address(array, index), value);
    pass_arguments(index, value);
    simd_.emit(op::Lea, r64(rcx), in_context(arrays_[array]));
    call(scatter_);
}

/// Lanes past the end of the row count in the spare counter, which is the one before the first.
void MemorySelector::count(uint32_t buffer, Operand index, std::optional<Operand> amount) {
    const uint32_t entry_bytes = (amount ? 2 : 1) * simd_.bytes();
    const auto [place, is_new] = queues_.try_emplace({buffer, amount.has_value()});
    Queue& queue = place->second;
    if (is_new) {
        const uint32_t pointer = abi_.context.add(2 * pointer_bytes, pointer_bytes);
        abi_.counters.push_back({buffer, pointer});
        queue = {in_context(pointer), in_context(pointer + pointer_bytes),
                 in_context(abi_.context.add(queue_bytes, simd_.bytes())), simd_.new_label(), amount.has_value()};
    }
    const Operand from_spare = simd_.binary(op::IAdd, index, simd_.constant(1));
    const Operand first_copy = simd_.binary(op::Shl, from_spare, immediate(std::countr_zero(counter_copies)));
    const Operand of_pixels = simd_.binary(op::And, first_copy, in_context(offsetof(Header, is_pixel)));
    simd_.emit(op::Mov, r64(rdx), queue.used);
    const Operand entry = memory(context_register, rdx).plus(queue.entries.number);
    simd_.store(entry, of_pixels);
    if (amount) simd_.store(entry.plus(simd_.bytes()), *amount);
    simd_.emit(op::Add, r64(rdx), immediate(entry_bytes));
    simd_.emit(op::Mov, queue.used, r64(rdx));
    simd_.emit(op::Cmp, r64(rdx), immediate(queue_bytes));
    const Operand has_room = simd_.new_label();
    simd_.emit(op::Jb, has_room);
    simd_.emit(op::Call, queue.flush);
    simd_.emit(Opcode::Label, has_room);
}

void MemorySelector::flush_counts() {
    for (const auto& [buffer, queue] : queues_) simd_.emit(op::Call, queue.flush);
}

/// Several indices are read before any counter is written: where loads may not pass a store of unknown address,
/// each would otherwise wait for the one before.
void MemorySelector::emit_flush(const Queue& queue) {
    constexpr std::array borrowed{rax, rbx, rsi, rbp, r8, r9, r10, r12};
    const auto indices = std::span(borrowed).first(std::min<size_t>(borrowed.size(), simd_.lanes()));
    const Operand next = simd_.new_label();
    const Operand test = simd_.new_label();
    simd_.emit(Opcode::Label, queue.flush);
    for (const Gp index : indices) simd_.emit(op::Push, r64(index));
    simd_.emit(op::Mov, r64(rcx), queue.counters);
    simd_.emit(op::Sub, r64(rcx), immediate(4 * counter_copies));
    simd_.emit(op::Mov, r32(r11), immediate(1));
    simd_.emit(op::Mov, r32(rdx), immediate(0));
    simd_.emit(op::Jmp, test);
    simd_.emit(Opcode::Label, next);
    for (uint32_t lane = 0; lane < simd_.lanes(); ++lane) {
        const Operand entry = memory(context_register, rdx).plus(queue.entries.number + 4 * lane);
        for (uint32_t n = 0; n < indices.size() && lane % indices.size() == 0; ++n)
            simd_.emit(op::Mov, r32(indices[n]), entry.plus(4 * n));
        if (queue.has_amounts) simd_.emit(op::Mov, r32(r11), entry.plus(simd_.bytes()));
        simd_.emit(op::Add, memory(rcx, indices[lane % indices.size()], 2).plus(4 * (lane % counter_copies)), r32(r11));
    }
    simd_.emit(op::Add, r64(rdx), immediate((queue.has_amounts ? 2 : 1) * simd_.bytes()));
    simd_.emit(Opcode::Label, test);
    simd_.emit(op::Cmp, r64(rdx), queue.used);
    simd_.emit(op::Jb, next);
    simd_.emit(op::Sub, queue.used, r64(rdx));
    for (size_t n = indices.size(); n-- > 0;) simd_.emit(op::Pop, r64(indices[n]));
    simd_.emit(op::Ret);
}

void MemorySelector::pass_arguments(Operand first, Operand second) {
    simd_.store(first_argument(), first);
    simd_.store(second_argument(), second.kind != Operand::None ? second : simd_.constant(0));
}

void MemorySelector::call_gather(const LoadSite& site) {
    simd_.emit(op::Mov, r64(rcx), base(site));
    simd_.emit(op::Mov, r64(rdx), stride(site.operand.plane));
    call(gathers_[site.operand.bytes()]);
}

void MemorySelector::call(Operand& subroutine) {
    if (subroutine.kind == Operand::None) subroutine = simd_.new_label();
    simd_.emit(op::Call, subroutine);
}

/// Each takes its memory in rcx and uses general registers only.
void MemorySelector::finish() {
    const auto subroutine = [&](Operand label, auto for_lane) {
        if (label.kind == Operand::None) return;
        simd_.emit(Opcode::Label, label);
        for (uint32_t lane = 0; lane < simd_.lanes(); ++lane) {
            simd_.emit(op::Mov, r32(rax), first_argument(lane));
            simd_.emit(op::Mov, r32(r11), second_argument(lane));
            for_lane(lane);
        }
        simd_.emit(op::Ret);
    };
    for (const auto& entry : gathers_) {
        const uint32_t size = entry.first;
        subroutine(entry.second, [&](uint32_t lane) {  // (x, y), with the stride in rdx
            simd_.emit(op::Imul, r64(r11), r64(rdx));
            simd_.emit(op::Add, r64(r11), r64(rcx));
            if (size == 3) simd_.emit(op::Add, r64(r11), r64(rax));
            const auto piece = static_cast<uint8_t>(std::bit_floor(size));
            const Operand from = memory(r11, rax, static_cast<uint8_t>(std::countr_zero(piece)));
            if (size == 3) simd_.emit(op::Lea, r64(r11), from);
            for (uint32_t at = 0; at + piece <= size; ++at) {  // three bytes are two overlapping pairs
                simd_.emit(piece == 4 ? op::Mov : op::Movzx, r32(rax),
                           (size == 3 ? memory(r11).plus(at) : from).sized(piece));
                simd_.emit(op::Mov, result().plus(size * lane + at), r32(rax).sized(piece));
            }
        });
    }
    subroutine(scatter_, [&](uint32_t lane) {  // (element, value)
        simd_.emit(op::Imul, r32(rax), r32(rax), immediate(simd_.bytes()));
        simd_.emit(op::Mov, memory(rcx, rax).plus(4 * lane), r32(r11));
    });
    for (const auto& [buffer, queue] : queues_) emit_flush(queue);
}

}  // namespace shd::jit::x86
