#include "x86/memory_lowering.h"

#include <cstddef>

#include "ir/term.h"

namespace shd::jit::x86 {
namespace {

using ir::Op;

constexpr uint32_t pointer_bytes = 8;

Operand first_argument(uint32_t lane = 0) { return in_context(offsetof(Header, first_argument)).plus(4 * lane); }
Operand second_argument(uint32_t lane = 0) { return in_context(offsetof(Header, second_argument)).plus(4 * lane); }
Operand result() { return in_context(offsetof(Header, result)); }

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
    auto& leaves = inst.op == Op::Row ? layout_.rows : layout_.uniforms;
    leaves.push_back({inst, layout_.add_to_context(simd_.bytes(), simd_.bytes())});
    return simd_.resident(bank, in_context(leaves.back().offset), true);
}

Operand MemoryLowering::load(const LoadSite& site, Operand x, Operand y) {
    switch (site.access) {
    case Access::Broadcast: return simd_.broadcast(first_lane_address(site.port, x, y));
    case Access::Turned: {
        const uint32_t pointer = layout_.add_to_context(pointer_bytes, pointer_bytes);
        layout_.turned.push_back({site.port.plane, site.column.imm, site.row.imm, pointer});
        simd_.emit(Opcode::Mov, r64(Gp::Rax), in_context(pointer));
        return simd_.load_elements(indexed(Gp::Rax, position_register, site.port.bytes()), site.port.bytes());
    }
    case Access::Tested: return tested_load(site.port, x, y);
    case Access::Gather:
        simd_.emit(Opcode::Mov, r64(Gp::Rax), source(site.port.plane));
        return simd_.gather(Gp::Rax, x);
    case Access::Scalar:
        pass_arguments(x, y);
        call_gather(site.port);
        return simd_.load_elements(result(), site.port.bytes());
    default: return planned_load(site);
    }
}

uint32_t MemoryLowering::walk_of(const LoadSite& site) {
    const auto [entry, is_new] = walks_.try_emplace({site.column.imm, site.port.plane}, layout_.walks.size());
    if (!is_new) return entry->second;
    Layout::Walk& walk = layout_.walks.emplace_back(Layout::Walk{site.access, site.column.imm, site.port.plane});
    walk.size = simd_.bytes();
    Operand& indices = window_indices_.emplace_back();
    if (site.access != Access::Plain) {
        walk.indices = layout_.add_to_record(simd_.bytes(), simd_.bytes());
        walk.start = layout_.add_to_step(4, 4);
        walk.size *= window_vectors(site.access);
        indices = simd_.resident(Bank::Vector, in_record(walk.indices), false);
    }
    return entry->second;
}

Operand MemoryLowering::planned_load(const LoadSite& site) {
    const uint32_t number = walk_of(site);
    const Layout::Walk& walk = layout_.walks[number];
    const uint32_t pointer = layout_.add_to_context(pointer_bytes, pointer_bytes);
    layout_.loads.push_back({number, site.row, pointer, 0});
    simd_.emit(Opcode::Mov, r64(Gp::Rax), in_context(pointer));
    const uint32_t size = site.port.bytes();
    if (site.access == Access::Plain) return simd_.load_elements(indexed(Gp::Rax, position_register, size), size);
    simd_.emit(Opcode::Mov, r32(Gp::Rcx), memory(step_register).plus(walk.start));
    return simd_.permute(memory(Gp::Rax, Gp::Rcx), size, window_vectors(site.access), window_indices_[number]);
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
    const uint32_t pointer = layout_.add_to_context(pointer_bytes, pointer_bytes);
    const uint32_t pixel_bytes = port.bytes() * static_cast<uint32_t>(parts.size());
    layout_.targets.push_back({port.plane, pixel_bytes, pointer, 0});
    simd_.emit(Opcode::Mov, r64(Gp::Rax), in_context(pointer));
    Operand address = indexed(Gp::Rax, position_register, pixel_bytes);
    for (const Operand vector : simd_.interleave(parts)) {
        simd_.store_elements(address, port.bytes(), vector);
        address = address.plus(port.bytes() * simd_.lanes());
    }
}

Operand MemoryLowering::look_up(uint32_t table, Operand word) {
    while (lookups_.size() <= table) {
        layout_.lookups.push_back(layout_.add_to_context(4 * simd_.bytes(), simd_.bytes()));
        uint32_t offset = layout_.lookups.back();
        for (Operand& quarter : lookups_.emplace_back()) {
            quarter = simd_.resident(Bank::Vector, in_context(offset), true);
            offset += simd_.bytes();
        }
    }
    return simd_.look_up_bytes(word, lookups_[table]);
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
    const uint32_t pointer = layout_.add_to_context(pointer_bytes, pointer_bytes);
    layout_.counters.push_back({buffer, pointer});
    const Operand first_copy = simd_.binary(Opcode::Shl, index, immediate(std::countr_zero(counter_copies)));
    pass_arguments(first_copy, simd_.binary(Opcode::And, amount, in_context(offsetof(Header, is_pixel))));
    simd_.emit(Opcode::Mov, r64(Gp::Rcx), in_context(pointer));
    call(count_);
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
    subroutine(count_, [&](uint32_t lane) {  // (counter, amount)
        simd_.emit(Opcode::Add, memory(Gp::Rcx, Gp::Rax, 2).plus(4 * (lane % counter_copies)), r32(Gp::R11));
    });
}

}  // namespace shd::jit::x86
