#pragma once

#include "arm64/neon.h"
#include "cpu/memory_selection.h"

namespace shd::jit::arm64 {

class NeonMemorySelector final : public MemorySelector {
public:
    NeonMemorySelector(Neon& neon, Selection& selection);

    /// With two parts, each byte of an element fills the shortest register.
    bool packs_in_stores() const override { return abi_.parts > 1; }
    void store(ir::MemoryOperand operand, std::span<const Parts> values, bool packs) override;
    Operand look_up(uint32_t table, Operand word) override;

private:
    Parts plain_load(Gp row, uint32_t size) override;
    Parts window_load(const LoadSite& site, uint32_t number, const std::optional<ir::Inst>& upper) override;

    Neon& neon_;
};

}  // namespace shd::jit::arm64
