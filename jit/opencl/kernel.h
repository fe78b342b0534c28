#pragma once

#include "opencl/device.h"
#include "opencl/plan.h"

namespace shd::jit::opencl {

/// A built kernel, and what it keeps on its device from frame to frame. One thread at a time may use it.
class Kernel {
public:
    /// `program` is built from `kernel_source` of this plan.
    Kernel(Device& device, Plan plan, std::shared_ptr<const void> program);

    bool suits(const Device& device, const Plan& plan) const { return &device == device_ && plan == plan_; }

    /// The planes lie on the device. Only a kernel with loops is waited for. Returns false if it met a limit.
    bool run(const Work& work);

private:
    /// A stage's tables and uniforms.
    struct Words {
        std::shared_ptr<std::byte> memory;
        size_t count = 0;
        uint64_t revision = 0;
    };

    void update(Words& words, const Stage& stage);
    bool has_failed() const;

    Device* device_;
    Plan plan_;
    std::shared_ptr<const void> program_;
    std::shared_ptr<void> kernel_;
    std::array<Words, 2> words_;
    std::shared_ptr<std::byte> failure_;
};

}  // namespace shd::jit::opencl
