#pragma once

#include <functional>

#include "opencl/device.h"
#include "opencl/plan.h"

namespace shd::jit::opencl {

/// A built kernel, and what it keeps on its device from frame to frame. One thread at a time may use it.
class Kernel {
public:
    using Build = std::function<std::shared_ptr<const BuiltKernel>(const std::string& source)>;

    /// `limits` are the device's or less, and `build` is the device's behind a cache.
    Kernel(Device& device, const Work& work, const GroupLimits& limits, const Build& build);

    bool suits(const Device& device, const Work& work) const {
        return &device == device_ && Plan(work, limits_) == plan_;
    }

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
    GroupLimits limits_;
    Plan plan_;
    Shared<cl_kernel> kernel_;
    std::array<Words, 2> words_;
    std::shared_ptr<std::byte> failure_;
};

}  // namespace shd::jit::opencl
