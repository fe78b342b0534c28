// The instructions for planned loads, stores and tables.
#include "x86/memory_selection.h"

namespace shd::jit::x86 {
namespace {

/// With more, most read rows that are in the cache.
constexpr size_t most_prefetched_loads = 3;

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

/// A kernel with much arithmetic has too few loads in flight, and the processor's own prefetching ends at each page.
void X86MemorySelector::prefetch(Operand address, uint32_t bytes) {
    constexpr uint32_t distance = 2048;
    for (uint32_t at = 0; at + sizeof(CacheLine) <= bytes; at += sizeof(CacheLine))
        simd_.emit(op::Prefetch, address.plus(distance + at));
}

Parts X86MemorySelector::plain_load(Gp row, uint32_t size) {
    const Operand address = simd_.indexed(row, gp_.position, size);
    if (abi_.pointers.size() <= most_prefetched_loads) prefetch(address, size * abi_.step);
    if (abi_.lane_bytes == 1) return simd_.load(address);
    return {abi_.parts, [&](uint32_t n) {
                const Operand own = address.plus(n * size * abi_.step / abi_.parts);
                return abi_.is_narrow() ? simd_.load_bytes_as_shorts(own) : simd_.load_elements(own, size);
            }};
}

Parts X86MemorySelector::window_load(const LoadSite& site, uint32_t number, const std::optional<ir::Inst>& upper) {
    const uint32_t first_indices = place_of_indices(number, site.column, upper);
    const Abi::Pattern& pattern = abi_.patterns[number];
    const uint32_t size = site.operand.bytes();
    const auto [entry, is_new] = windows_.try_emplace({number, site.row.op, site.row.imm});
    const bool keeps_windows = !abi_.is_narrow() && simd_.isa() != Isa::Sse2;
    if (is_new || !keeps_windows) point_at_origin(site, number);
    const auto address = [&](uint32_t window) { return window_address(pattern, window); };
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
    std::array<LoadedWindow, most_parts>& windows = entry->second;
    return {abi_.parts, [&, is_new = is_new](uint32_t n) {
                if (simd_.isa() == Isa::Sse2)
                    return simd_.pick_elements(address(n), size,
                                               in_record_for(pattern.column, first_indices + n * simd_.bytes()));
                if (is_new && pattern.access == Access::Quarters)
                    windows[n] = simd_.load_quarters(address(n), vector(pattern.quarters.value(), n));
                else if (is_new) windows[n] = simd_.load_window(address(n), size, window_vectors(pattern.access));
                return simd_.pick(windows[n], vector(first_indices, n));
            }};
}

Parts X86MemorySelector::sliding_load(const LoadSite& site, uint32_t pattern) {
    const Gp row = point_at_row(site, pattern);
    const Parts lines = plain_load(row, site.operand.bytes());
    if (site.access == Access::Plain) return lines;
    const Operand indices = vector_for(site.column, place_of_indices(pattern, site.column, std::nullopt), true);
    const Operand after = simd_.indexed(row, gp_.position, 4).plus(abi_.parts * simd_.bytes());
    return {abi_.parts, [&](uint32_t n) {
                return simd_.overwriting(op::PermuteTwo, lines[n], indices, n + 1 < abi_.parts ? lines[n + 1] : after);
            }};
}

void X86MemorySelector::store(ir::MemoryOperand operand, std::span<const Parts> values, bool packs) {
    std::vector<Operand> vectors;
    for (uint32_t part = 0; part < abi_.parts; ++part) {
        std::array<Operand, 4> own;
        std::ranges::transform(values, own.begin(), [&](const Parts& value) { return value[part]; });
        if (packs) std::ranges::copy(simd_.pack_shorts(own), std::back_inserter(vectors));
        else std::ranges::copy(simd_.interleave({own.data(), values.size()}), std::back_inserter(vectors));
    }
    const uint32_t pixel_bytes = operand.bytes() * static_cast<uint32_t>(packs ? 1 : values.size());
    const Operand address = store_address(operand.plane, pixel_bytes);
    prefetch(address, pixel_bytes * abi_.step);
    if (abi_.lane_bytes == 2 && !packs) simd_.store_shorts_as_bytes(address, vectors);
    else simd_.store_elements(address, abi_.lane_bytes == 1 ? 4 : operand.bytes(), vectors);
}

Operand X86MemorySelector::look_up(uint32_t table, Operand word) {
    const uint32_t size = lookup_bytes(simd_.isa());
    const Operand start = lookup_address(table, size);
    std::vector<Operand>& vectors = lookups_[table];
    for (auto at = static_cast<uint32_t>(vectors.size()) * simd_.bytes(); at < size; at += simd_.bytes())
        vectors.push_back(simd_.resident(Bank::Vector, start.plus(at), true));
    if (has_byte_permutes(simd_.isa())) return simd_.look_up_in_quarters(word, vectors);
    if (simd_.isa() != Isa::Sse2) return simd_.look_up_in_rows(word, vectors);

    // Each entry has a zero byte on either side, so a 16-bit read puts it in either byte of a pair.
    simd_.store(first_argument(), word);
    const auto entry_of = [&](uint32_t byte) {
        simd_.emit(Opcode::ZeroExtend, r32(rax), first_argument().plus(byte).sized(1));
        return memory(start.base, rax, 2).plus(start.number);
    };
    for (uint32_t byte = 0; byte < simd_.bytes(); byte += 2) {
        simd_.emit(Opcode::Copy, r32(rcx), entry_of(byte + 1));
        simd_.emit(Opcode::Add, r32(rcx).sized(2), entry_of(byte).plus(1));
        word = simd_.insert_short(word, byte / 2, rcx);
    }
    return word;
}

}  // namespace shd::jit::x86
