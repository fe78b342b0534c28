// The instructions for planned loads, stores and tables. Every window is a table for `tbl`.
#include "arm64/memory_selection.h"

#include <utility>

namespace shd::jit::arm64 {

NeonMemorySelector::NeonMemorySelector(Neon& neon, Selection& selection)
    : MemorySelector(neon, selection), neon_(neon) {
    abi_.picks_bytes = true;
}

/// In lanes of 16 bits, a larger element is the first of the vectors that have its bytes, for two parts.
Parts NeonMemorySelector::plain_load(Gp row, uint32_t size) {
    const Operand address = neon_.indexed(row, gp_.position, size);
    if (size == 1 || !abi_.is_narrow()) return neon_.load_parts(address, size, abi_.parts, abi_.lane_bytes);
    Operand split;
    return {abi_.parts, [&](uint32_t n) {
                return n % 2 == 1 ? split : split = neon_.load_split(address.plus(n / 2 * size * vector_bytes), size);
            }};
}

Parts NeonMemorySelector::window_load(const LoadSite& site, uint32_t number, const std::optional<ir::Inst>& upper) {
    const uint32_t first_indices = place_of_indices(number, site.column, upper);
    const Abi::Pattern& pattern = abi_.patterns[number];
    const uint32_t bytes = pattern.access == Access::Quarters
                               ? vector_bytes
                               : window_vectors(pattern.access) * abi_.window_pixels() * site.operand.bytes();
    const auto indices = [&](uint32_t n) { return vector_for(pattern.column, first_indices + n * vector_bytes); };
    if (bytes > vector_bytes) {
        point_at_origin(site, number);
        return {abi_.parts, [&](uint32_t n) {
                    const Operand own = indices(n);
                    return neon_.look_up_in_memory(window_address(pattern, n), bytes, own);
                }};
    }
    const auto [entry, is_new] = windows_.try_emplace({number, site.row.op, site.row.imm});
    std::array<LoadedWindow, most_parts>& windows = entry->second;
    if (is_new) point_at_origin(site, number);
    for (uint32_t n = 0; is_new && n < abi_.windows(); ++n)
        windows[n].vectors = {neon_.load_start(window_address(pattern, n), bytes)};
    return {abi_.parts,
            [&](uint32_t n) { return neon_.look_up(windows[n * abi_.windows() / abi_.parts].vectors[0], indices(n)); }};
}

void NeonMemorySelector::store(ir::MemoryOperand operand, std::span<const Parts> values, bool packs) {
    const uint32_t size = packs ? 1 : operand.bytes();
    if (packs) values = values.first(operand.bytes());
    const auto count = static_cast<uint32_t>(values.size());
    const Operand address = store_address(operand.plane, count * size);
    if (size == 3) {
        const Operand order = neon_.byte_order([](uint32_t n) { return n / 3 * 4 + n % 3; });
        for (uint32_t n = 0, at = 0; n < abi_.parts; ++n) {
            std::vector<Operand> own;
            for (const Parts& value : values) own.push_back(value[n]);
            for (const Operand words : neon_.interleave(own))
                neon_.store_start(address.plus(std::exchange(at, at + 12)), neon_.look_up(words, order), 12);
        }
        return;
    }
    std::vector<std::vector<Operand>> narrowed;
    for (const Parts& value : values) {
        std::vector<Operand> parts(abi_.parts);
        for (uint32_t n = 0; n < abi_.parts; ++n) parts[n] = value[n];
        const auto same = static_cast<size_t>(std::ranges::find(values, value) - values.begin());
        narrowed.push_back(same < narrowed.size() ? narrowed[same] : neon_.narrow(parts, abi_.lane_bytes, size));
    }
    const uint32_t bytes = std::min(abi_.step * size, vector_bytes);
    for (uint32_t n = 0; n < narrowed[0].size(); ++n) {
        std::array<Operand, 4> own;
        std::ranges::transform(narrowed, own.begin(), [&](const std::vector<Operand>& value) { return value[n]; });
        const Operand at = address.plus(n * count * bytes);
        if (count == 1) neon_.store_start(at, own[0], bytes);
        else neon_.store_interleaved(at, {own.data(), count}, size, bytes);
    }
}

/// A quarter of the table at a time. The indices of earlier quarters wrap, and are then past its end.
Operand NeonMemorySelector::look_up(uint32_t table, Operand word) {
    constexpr uint32_t quarter = 4 * vector_bytes;
    const Operand start = lookup_address(table, 4 * quarter);
    Operand found = neon_.look_up_in_memory(start, quarter, word);
    for (uint32_t n = 1; n < 4; ++n) {
        word = neon_.binary(op::SubBytes, word, neon_.constant(quarter * 0x01010101));
        found = neon_.look_up_in_memory(start.plus(n * quarter), quarter, word, found);
    }
    return found;
}

}  // namespace shd::jit::arm64
