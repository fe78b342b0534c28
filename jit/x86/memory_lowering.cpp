#include "x86/memory_lowering.h"

#include <cstddef>

#include "ir/term.h"

namespace shd::jit::x86 {
namespace {

using ir::Op;

constexpr uint32_t pointer_bytes = 8;
constexpr uint32_t queue_bytes = 4096;

Operand first_argument(uint32_t lane = 0) { return in_context(offsetof(Header, first_argument)).plus(4 * lane); }
Operand second_argument(uint32_t lane = 0) { return in_context(offsetof(Header, second_argument)).plus(4 * lane); }
Operand result() { return in_context(offsetof(Header, result)); }

uint32_t lookup_bytes(Isa isa) {
    return has_byte_permutes(isa) ? 256 : isa == Isa::Sse2 ? 1024 : 16 * vector_bytes(isa);
}

/// A gather reads whole words, so the last elements of a row are the upper bytes of its last word.
ir::Term gather(ir::Term x, ir::Term y, ir::Port port, ir::Kind kind, uint32_t site) {
    ir::Builder& out = *x.builder();
    const auto of_plane = [&](uint32_t n) {
        return ir::Term(out, out.leaf(Op::Uniform, ir::Kind::Int, first_plane_uniform + 2 * port.plane + n));
    };
    const ir::Term row = y * of_plane(0);
    const ir::Term offset = port.bytes() == 3 ? x * 3 : x << std::countr_zero(port.bytes());
    if (port.bytes() == 4) return load(kind, site, row + offset, 0);
    const ir::Term start = lesser(offset, of_plane(1));
    const ir::Term word = load(kind, site, row + start, 0);
    return shift_right_unsigned(word, (offset - start) << 3) & port.largest();
}

}  // namespace

ir::Program address_loads(const ir::Program& in, std::span<const Access> accesses, std::vector<LoadSite>& sites) {
    ir::Rewriter out(in, {.number_values = true});
    sites.resize(ir::uniform_plane + 1);  // a load with that number would count as the same in every lane
    auto access = accesses.begin();
    for (const ir::Value v : in.values()) {
        ir::Inst inst = out.translate(v);
        if (inst.op == Op::Load) {
            const LoadSite site{*access++, inst.port(), out[inst.args[0]], out[inst.args[1]]};
            inst.imm = static_cast<uint32_t>(sites.size());
            sites.push_back(site);
            if (site.access == Access::Gather) {
                out.replace(v,
                            gather({out, inst.args[0]}, {out, inst.args[1]}, site.port, inst.kind, inst.imm).value());
                continue;
            }
            if (is_planned(site.access)) inst.args[0] = inst.args[1] = out.constant(0);
        }
        out.replace(v, out.emit(inst));
    }
    return std::move(out).finish();
}

void lay_out_lookup(std::span<const std::byte, 256> table, Isa isa, std::byte* to) {
    const auto byte_at = [&](uint32_t n) {
        if (has_byte_permutes(isa)) return table[n];
        if (isa == Isa::Sse2) return n % 4 == 1 ? table[n / 4] : std::byte{};
        const uint32_t entry = n / vector_bytes(isa) * 16 + n % 16;
        return entry % 128 < 16 ? table[entry] : table[entry] ^ table[entry - 16];
    };
    for (uint32_t n = 0; n < lookup_bytes(isa); ++n) to[n] = byte_at(n);
}

MemoryLowering::MemoryLowering(Simd& simd, Layout& layout, std::span<const uint32_t> array_sizes)
    : simd_(simd), layout_(layout) {
    for (const uint32_t size : array_sizes) arrays_.push_back(layout.add_to_context(size * simd.bytes(), simd.bytes()));
}

/// A leaf is repeated in every lane. Its first 16 bits then also serve a mask register.
Operand MemoryLowering::leaf(const ir::Inst& inst) {
    const Bank bank = inst.kind == ir::Kind::Bool ? simd_.mask_bank() : Bank::Vector;
    if (inst.op == Op::Const) return simd_.constant(inst.imm, bank);
    if (inst.op == Op::Column) {
        layout_.columns.push_back({inst, layout_.add_to_record(simd_.bytes(), simd_.bytes())});
        return simd_.resident(bank, in_record(layout_.columns.back().offset), false);
    }
    const uint32_t offset = layout_.add_to_context(simd_.bytes(), simd_.bytes());
    if (inst.op == Op::Row)
        layout_.rows.push_back({{Op::Row, inst.kind, 1, inst.imm / layout_.ways}, offset, inst.imm % layout_.ways});
    else layout_.uniforms.push_back({inst, offset});
    return simd_.resident(bank, in_context(offset), true);
}

Operand MemoryLowering::computed_load(const LoadSite& site, Operand x, Operand y) {
    switch (site.access) {
    case Access::Broadcast: return simd_.broadcast(first_lane_address(site.port, x, y));
    case Access::Tested: return tested_load(site.port, x, y);
    case Access::Gather:
        simd_.emit(Opcode::Mov, r64(Gp::Rax), source(site.port.plane));
        return simd_.gather(Gp::Rax, x);
    default:
        pass_arguments(x, y);
        call_gather(site.port);
        return simd_.load_elements(result(), site.port.bytes());
    }
}

std::pair<uint32_t, Gp> MemoryLowering::add_row_pointer() {
    if (const uint32_t n = held_pointers_; n < pointer_registers.size()) {
        ++held_pointers_;
        return {offsetof(Header, pointers) + n * pointer_bytes, pointer_registers[n]};
    }
    const uint32_t pointer = layout_.add_to_context(pointer_bytes, pointer_bytes);
    simd_.emit(Opcode::Mov, r64(Gp::Rax), in_context(pointer));
    return {pointer, Gp::Rax};
}

Operand MemoryLowering::turned_load(const LoadSite& site) {
    const auto [pointer, row] = add_row_pointer();
    layout_.turned.push_back({site.port.plane, site.column.imm, site.row.imm, pointer});
    return simd_.load_elements(indexed(row, position_register, site.port.bytes()), site.port.bytes());
}

uint32_t MemoryLowering::walk_of(const LoadSite& site) {
    const auto [entry, is_new] = walks_.try_emplace({site.column.imm, site.port.plane}, layout_.walks.size());
    if (!is_new) return entry->second;
    Layout::Walk& walk = layout_.walks.emplace_back(Layout::Walk{site.access, site.column.imm, site.port.plane});
    walk.size = simd_.bytes();
    Operand& indices = window_indices_.emplace_back();
    if (site.access != Access::Plain) {
        walk.indices = layout_.add_to_record(simd_.bytes(), simd_.bytes());
        if (!slides(site.access)) walk.start = layout_.add_to_step(4, 4);
        walk.size *= window_vectors(site.access);
        indices = simd_.resident(Bank::Vector, in_record(walk.indices), slides(site.access));
    }
    return entry->second;
}

Operand MemoryLowering::planned_load(const LoadSite& site, uint32_t way) {
    if (site.access == Access::Turned) return turned_load(site);
    const uint32_t number = walk_of(site);
    const Layout::Walk& walk = layout_.walks[number];
    const auto [pointer, row] = add_row_pointer();
    layout_.loads.push_back({number, site.row, way, pointer, 0});
    const uint32_t size = site.port.bytes();
    if (!slides(site.access)) simd_.emit(Opcode::Mov, r32(Gp::Rcx), memory(step_register).plus(walk.start));
    const Operand address = slides(site.access) ? indexed(row, position_register, size) : memory(row, Gp::Rcx);
    if (site.access == Access::Plain) return simd_.load_elements(address, size * layout_.step / simd_.lanes());
    if (simd_.isa() == Isa::Sse2) return simd_.pick_elements(address, size, in_record(walk.indices));
    return simd_.permute(address, size, window_vectors(site.access), window_indices_[number]);
}

Operand MemoryLowering::source(uint32_t plane) {
    const auto [entry, is_new] = sources_.try_emplace(plane);
    if (is_new) {
        entry->second = layout_.add_to_context(2 * pointer_bytes, pointer_bytes);
        layout_.sources.push_back({plane, entry->second});
    }
    return in_context(entry->second);
}

/// May overwrite rcx.
Operand MemoryLowering::indexed(Gp base, Gp index, uint32_t bytes) {
    if (bytes <= 8 && std::has_single_bit(bytes))
        return memory(base, index, static_cast<uint8_t>(std::countr_zero(bytes)));
    simd_.emit(Opcode::Imul, r64(Gp::Rcx), r64(index), immediate(bytes));
    return memory(base, Gp::Rcx);
}

Operand MemoryLowering::first_lane_address(ir::Port port, Operand x, Operand y) {
    simd_.read_first_lane(Gp::Rdx, y);
    simd_.emit(Opcode::Imul, r64(Gp::Rdx), source(port.plane).plus(pointer_bytes));
    simd_.emit(Opcode::Add, r64(Gp::Rdx), source(port.plane));
    simd_.read_first_lane(Gp::Rcx, x);
    return indexed(Gp::Rdx, Gp::Rcx, port.bytes());
}

/// The allocator does not know of this branch, so no vector instruction may stand within it.
Operand MemoryLowering::tested_load(ir::Port port, Operand x, Operand y) {
    simd_.emit(Opcode::Lea, r64(Gp::Rdx), first_lane_address(port, x, y));
    pass_arguments(x, y);
    const Operand consecutive = simd_.binary(Opcode::IAdd, simd_.broadcast(first_argument()), simd_.lane_numbers());
    const Operand found = simd_.new_label();
    simd_.jump_if_none(simd_.invert_mask(simd_.compare(Opcode::IEq, consecutive, x)), found);
    call_gather(port);
    simd_.emit(Opcode::Lea, r64(Gp::Rdx), result());
    simd_.emit(Opcode::Label, found);
    return simd_.load_elements(memory(Gp::Rdx), port.bytes());
}

void MemoryLowering::store(ir::Port port, std::span<const Operand> parts) {
    const auto [pointer, row] = add_row_pointer();
    const uint32_t pixel_bytes = port.bytes() * static_cast<uint32_t>(parts.size());
    layout_.targets.push_back({port.plane / layout_.ways, port.plane % layout_.ways, pixel_bytes, pointer, 0});
    Operand address = indexed(row, position_register, pixel_bytes);
    for (const Operand vector : simd_.interleave(parts)) {
        simd_.store_elements(address, port.bytes() * layout_.step / simd_.lanes(), vector);
        address = address.plus(port.bytes() * simd_.lanes());
    }
}

Operand MemoryLowering::look_up(uint32_t table, Operand word) {
    const uint32_t size = lookup_bytes(simd_.isa());
    while (lookups_.size() <= table) {
        const uint32_t start = layout_.lookups.emplace_back(layout_.add_to_context(size, simd_.bytes()));
        std::vector<Operand>& vectors = lookups_.emplace_back();
        for (uint32_t at = 0; at < size; at += simd_.bytes())
            vectors.push_back(simd_.resident(Bank::Vector, in_context(start + at), true));
    }
    if (has_byte_permutes(simd_.isa())) return simd_.look_up_in_quarters(word, lookups_[table]);
    if (simd_.isa() != Isa::Sse2) return simd_.look_up_in_rows(word, lookups_[table]);

    // Each entry has a zero byte on either side, so a 16-bit read puts it in either byte of a pair.
    simd_.store(first_argument(), word);
    const auto entry_of = [&](uint32_t byte) {
        simd_.emit(Opcode::Movzx, r32(Gp::Rax), first_argument().plus(byte).sized(1));
        return memory(context_register, Gp::Rax, 2).plus(layout_.lookups[table]);
    };
    for (uint32_t byte = 0; byte < simd_.bytes(); byte += 2) {
        simd_.emit(Opcode::Mov, r32(Gp::Rcx), entry_of(byte + 1));
        simd_.emit(Opcode::Add, r32(Gp::Rcx).sized(2), entry_of(byte).plus(1));
        word = simd_.insert_short(word, byte / 2, Gp::Rcx);
    }
    return word;
}

/// An array is a plane with a row for each element and a column for each lane.
Operand MemoryLowering::element_address(uint32_t array, Operand index) {
    simd_.read_first_lane(Gp::Rax, index);
    simd_.emit(Opcode::Imul, r32(Gp::Rax), r32(Gp::Rax), immediate(simd_.bytes()));
    return memory(context_register, Gp::Rax).plus(arrays_[array]);
}

Operand MemoryLowering::load_element(uint32_t array, Operand index, bool same_index) {
    if (same_index) return simd_.load(element_address(array, index));
    pass_arguments(simd_.lane_numbers(), index);
    simd_.emit(Opcode::Lea, r64(Gp::Rcx), in_context(arrays_[array]));
    simd_.emit(Opcode::Mov, r32(Gp::Rdx), immediate(simd_.bytes()));
    call(gathers_[4]);
    return simd_.load(result());
}

void MemoryLowering::store_element(uint32_t array, Operand index, bool same_index, Operand value) {
    if (same_index) return simd_.store(element_address(array, index), value);
    pass_arguments(index, value);
    simd_.emit(Opcode::Lea, r64(Gp::Rcx), in_context(arrays_[array]));
    call(scatter_);
}

void MemoryLowering::count(uint32_t buffer, Operand index, Operand amount) {
    const uint32_t entry_bytes = 2 * simd_.bytes();
    if (!queues_.contains(buffer)) {
        const uint32_t pointer = layout_.add_to_context(2 * pointer_bytes, pointer_bytes);
        layout_.counters.push_back({buffer, pointer});
        queues_[buffer] = {in_context(pointer), in_context(pointer + pointer_bytes),
                           in_context(layout_.add_to_context(queue_bytes, simd_.bytes())), simd_.new_label()};
    }
    const Queue& queue = queues_[buffer];
    const Operand first_copy = simd_.binary(Opcode::Shl, index, immediate(std::countr_zero(counter_copies)));
    const Operand of_pixels = simd_.binary(Opcode::And, amount, in_context(offsetof(Header, is_pixel)));
    simd_.emit(Opcode::Mov, r64(Gp::Rdx), queue.used);
    const Operand entry = memory(context_register, Gp::Rdx).plus(queue.entries.number);
    simd_.store(entry, first_copy);
    simd_.store(entry.plus(simd_.bytes()), of_pixels);
    simd_.emit(Opcode::Add, r64(Gp::Rdx), immediate(entry_bytes));
    simd_.emit(Opcode::Mov, queue.used, r64(Gp::Rdx));
    simd_.emit(Opcode::Cmp, r64(Gp::Rdx), immediate(queue_bytes));
    const Operand has_room = simd_.new_label();
    simd_.emit(Opcode::Jb, has_room);
    simd_.emit(Opcode::Call, queue.flush);
    simd_.emit(Opcode::Label, has_room);
}

void MemoryLowering::flush_counts() {
    for (const auto& [buffer, queue] : queues_) simd_.emit(Opcode::Call, queue.flush);
}

/// Several indices are read before any counter is written: where loads may not pass a store of unknown address,
/// each would otherwise wait for the one before.
void MemoryLowering::emit_flush(const Queue& queue) {
    constexpr std::array borrowed{Gp::Rax, Gp::Rbx, Gp::Rsi, Gp::Rbp, Gp::R8, Gp::R9, Gp::R10, Gp::R12};
    const auto indices = std::span(borrowed).first(std::min<size_t>(borrowed.size(), simd_.lanes()));
    const Operand next = simd_.new_label();
    const Operand test = simd_.new_label();
    simd_.emit(Opcode::Label, queue.flush);
    for (const Gp index : indices) simd_.emit(Opcode::Push, r64(index));
    simd_.emit(Opcode::Mov, r64(Gp::Rcx), queue.counters);
    simd_.emit(Opcode::Mov, r32(Gp::Rdx), immediate(0));
    simd_.emit(Opcode::Jmp, test);
    simd_.emit(Opcode::Label, next);
    for (uint32_t lane = 0; lane < simd_.lanes(); ++lane) {
        const Operand entry = memory(context_register, Gp::Rdx).plus(queue.entries.number + 4 * lane);
        for (uint32_t n = 0; n < indices.size() && lane % indices.size() == 0; ++n)
            simd_.emit(Opcode::Mov, r32(indices[n]), entry.plus(4 * n));
        simd_.emit(Opcode::Mov, r32(Gp::R11), entry.plus(simd_.bytes()));
        simd_.emit(Opcode::Add, memory(Gp::Rcx, indices[lane % indices.size()], 2).plus(4 * (lane % counter_copies)),
                   r32(Gp::R11));
    }
    simd_.emit(Opcode::Add, r64(Gp::Rdx), immediate(2 * simd_.bytes()));
    simd_.emit(Opcode::Label, test);
    simd_.emit(Opcode::Cmp, r64(Gp::Rdx), queue.used);
    simd_.emit(Opcode::Jb, next);
    simd_.emit(Opcode::Sub, queue.used, r64(Gp::Rdx));
    for (size_t n = indices.size(); n-- > 0;) simd_.emit(Opcode::Pop, r64(indices[n]));
    simd_.emit(Opcode::Ret);
}

void MemoryLowering::pass_arguments(Operand first, Operand second) {
    simd_.store(first_argument(), first);
    simd_.store(second_argument(), second);
}

void MemoryLowering::call_gather(ir::Port port) {
    simd_.emit(Opcode::Mov, r64(Gp::Rcx), source(port.plane));
    simd_.emit(Opcode::Mov, r64(Gp::Rdx), source(port.plane).plus(pointer_bytes));
    call(gathers_[port.bytes()]);
}

void MemoryLowering::call(Operand& subroutine) {
    if (subroutine.kind == Operand::None) subroutine = simd_.new_label();
    simd_.emit(Opcode::Call, subroutine);
}

/// Each takes its memory in rcx and uses general registers only.
void MemoryLowering::finish() {
    const auto subroutine = [&](Operand label, auto for_lane) {
        if (label.kind == Operand::None) return;
        simd_.emit(Opcode::Label, label);
        for (uint32_t lane = 0; lane < simd_.lanes(); ++lane) {
            simd_.emit(Opcode::Mov, r32(Gp::Rax), first_argument(lane));
            simd_.emit(Opcode::Mov, r32(Gp::R11), second_argument(lane));
            for_lane(lane);
        }
        simd_.emit(Opcode::Ret);
    };
    for (const auto& gather : gathers_) {
        const uint32_t size = gather.first;
        subroutine(gather.second, [&](uint32_t lane) {  // (x, y), with the stride in rdx
            simd_.emit(Opcode::Imul, r64(Gp::R11), r64(Gp::Rdx));
            simd_.emit(Opcode::Add, r64(Gp::R11), r64(Gp::Rcx));
            if (size == 3) simd_.emit(Opcode::Add, r64(Gp::R11), r64(Gp::Rax));
            const auto piece = static_cast<uint8_t>(std::bit_floor(size));
            const Operand from = memory(Gp::R11, Gp::Rax, static_cast<uint8_t>(std::countr_zero(piece)));
            if (size == 3) simd_.emit(Opcode::Lea, r64(Gp::R11), from);
            for (uint32_t at = 0; at + piece <= size; ++at) {  // three bytes are two overlapping pairs
                simd_.emit(piece == 4 ? Opcode::Mov : Opcode::Movzx, r32(Gp::Rax),
                           (size == 3 ? memory(Gp::R11).plus(at) : from).sized(piece));
                simd_.emit(Opcode::Mov, result().plus(size * lane + at), r32(Gp::Rax).sized(piece));
            }
        });
    }
    subroutine(scatter_, [&](uint32_t lane) {  // (element, value)
        simd_.emit(Opcode::Imul, r32(Gp::Rax), r32(Gp::Rax), immediate(simd_.bytes()));
        simd_.emit(Opcode::Mov, memory(Gp::Rcx, Gp::Rax).plus(4 * lane), r32(Gp::R11));
    });
    for (const auto& [buffer, queue] : queues_) emit_flush(queue);
}

}  // namespace shd::jit::x86
