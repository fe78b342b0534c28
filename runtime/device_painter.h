#pragma once

#include "engine/routine.h"
#include "opencl/kernel.h"
#include "pixels/variant.h"

namespace shd {

/// Runs a pass and its packer as one OpenCL kernel.
class DevicePainter {
public:
    /// `packer` is null unless the target is subsampled.
    void bind(const Invocation& pass, const Invocation* packer, const Layout& target);
    void generate_code(jit::opencl::Device& device);
    std::string listing() const;

    /// Returns false if it met a limit.
    bool paint() { return kernel_->run(work_); }

private:
    jit::opencl::Work work_;
    std::array<std::shared_ptr<const Routine>, 2> routines_;
    std::optional<jit::opencl::Kernel> kernel_;
};

}  // namespace shd
