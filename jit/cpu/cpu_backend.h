#pragma once

#include "backend.h"
#include "cpu/target.h"

namespace shd::jit::cpu {

/// Machine code for any instruction set.
class CpuBackend final : public Backend {
public:
    explicit CpuBackend(std::unique_ptr<const Target> target);

    bool is_available() const override { return target_->is_available(); }
    std::unique_ptr<Kernel> make_kernel() const override;
    std::string list(const Group& group, std::span<const std::string> sources) const override;

private:
    std::unique_ptr<const Target> target_;
};

}  // namespace shd::jit::cpu
