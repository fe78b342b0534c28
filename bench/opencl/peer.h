#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "shd/image.hpp"
#include "timing.h"

namespace shd::bench {

/// What a program can do that calls OpenCL itself. It shares nothing with shd but the device.
class ClPeer {
public:
    /// Each frame may have up to `bytes`.
    ClPeer(const std::string& device_name, size_t bytes);

    Runner copy_on_device(size_t bytes);
    /// Both ways at once, from and to pinned memory, `frames` times.
    Runner cross_bus(size_t up, size_t down, int frames);

    /// A plain kernel with `colorkey`'s formula and defaults.
    Runner colorkey(const Image& input);
    Image result(const Shape& shape);

private:
    cl_device_id device_ = nullptr;
    cl_context context_;
    std::array<cl_command_queue, 2> queues_{};
    std::array<cl_mem, 2> buffers_{};
    std::array<void*, 2> pinned_{};
};

}  // namespace shd::bench
