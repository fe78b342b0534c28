#pragma once

#include "cpu/memory_selection.h"
#include "x86/simd.h"

namespace shd::jit::x86 {

/// Writes a table as the code of `lookup` reads it.
void lay_out_lookup(std::span<const std::byte, 256> table, Isa isa, std::byte* to);

class X86MemorySelector final : public MemorySelector {
public:
    X86MemorySelector(Simd& simd, Selection& selection) : MemorySelector(simd, selection), simd_(simd) {}

    bool packs_in_stores() const override { return abi_.is_narrow(); }
    void store(ir::MemoryOperand operand, std::span<const Parts> values, bool packs) override;
    Operand look_up(uint32_t table, Operand word) override;

private:
    Parts plain_load(Gp row, uint32_t size) override;
    Parts sliding_load(const LoadSite& site, uint32_t pattern) override;
    Parts window_load(const LoadSite& site, uint32_t number, const std::optional<ir::Inst>& upper) override;
    void prefetch(Operand address, uint32_t bytes);

    Simd& simd_;
    std::map<uint32_t, std::vector<Operand>> lookups_;
};

}  // namespace shd::jit::x86
