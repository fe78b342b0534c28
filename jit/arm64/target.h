#pragma once

#include "cpu/target.h"

namespace shd::jit::arm64 {

class NeonTarget final : public cpu::Target {
public:
    NeonTarget();

    bool is_available() const override;
    ir::Program legalise(const ir::Program& program) const override { return program; }
    void select(cpu::Selection& selection) const override;
    std::vector<std::byte> encode(const cpu::Function& function) const override;
    std::string list(const cpu::Function& function, const ir::Program& origins) const override;
    void lay_out_lookup(std::span<const std::byte, 256> table, std::byte* to) const override {
        std::ranges::copy(table, to);
    }
};

}  // namespace shd::jit::arm64
