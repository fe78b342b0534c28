#pragma once

#include "cpu/target.h"
#include "x86/isa.h"

namespace shd::jit::x86 {

class X86Target final : public cpu::Target {
public:
    explicit X86Target(Isa isa);

    bool is_available() const override { return x86::is_available(isa_); }
    ir::Program legalise(const ir::Program& program) const override;
    void select(cpu::Selection& selection) const override;
    std::vector<std::byte> encode(const cpu::Function& function) const override;
    std::string list(const cpu::Function& function, const ir::Program& origins) const override;
    void lay_out_lookup(std::span<const std::byte, 256> table, std::byte* to) const override;

private:
    Isa isa_;
};

}  // namespace shd::jit::x86
