#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "opencl/driver.h"
#include "opencl/group_limits.h"

namespace shd::jit::opencl {

struct DeviceFacts {
    cl_device_id id = nullptr;
    std::string name;
    std::string platform;
    bool is_cpu = false;
    bool rounds_division = false;  ///< and square roots, as IEEE does
    uint32_t compute_units = 0;
    uint64_t memory = 0;
    uint64_t largest_allocation = 0;
    GroupLimits group_limits{};
};

/// Those that can run our kernels, with CPUs last. Throws if there are none.
const std::vector<DeviceFacts>& list_devices();

/// What a driver made of a kernel's text.
struct BuiltKernel {
    Shared<cl_program> program;
    size_t largest_group = 0;  ///< less than the device's if the kernel needs many registers
    uint64_t local_bytes = 0;  ///< with what the driver adds

    /// Each has arguments of its own.
    Shared<cl_kernel> instance() const;
};

/// A device that has been opened. It lasts as long as the process, and any thread may use it.
class Device final : public Memory {
public:
    /// Frames go up and down on queues of their own, so that they pass each other and the kernels.
    struct TransferQueue {
        cl_command_queue queue = nullptr;
        std::mutex mutex{};
        std::shared_ptr<std::byte> staging{};  ///< pinned, and made when first needed
    };

    explicit Device(const DeviceFacts& listed);

    /// Throws with the compiler's log.
    std::shared_ptr<BuiltKernel> build(const std::string& source) const;

    std::shared_ptr<std::byte> allocate(size_t bytes, bool is_pinned) override;
    void clear(std::byte* start, size_t bytes) override;
    void copy(std::span<const PlaneCopy> planes, const ShareRows& share) override;
    void finish() override;

    const DeviceFacts& facts;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;  ///< of kernels, and of copies within the device
    TransferQueue up;
    TransferQueue down;
};

}  // namespace shd::jit::opencl
