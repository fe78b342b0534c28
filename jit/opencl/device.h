#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "opencl/driver.h"

namespace shd::jit::opencl {

struct DeviceFacts {
    Handle id = nullptr;
    std::string name;
    std::string platform;
    bool is_cpu = false;
    bool rounds_division = false;  ///< and square roots, as IEEE does
    uint32_t compute_units = 0;
    uint64_t memory = 0;
    uint64_t largest_allocation = 0;
};

/// Those that are CPUs come last. Throws if there are none.
const std::vector<DeviceFacts>& list_devices();

/// A device that has been opened. It lasts as long as the process, and any thread may use it.
struct Device {
    /// Frames go up and down on queues of their own, so that they pass each other and the kernels.
    struct Lane {
        Handle queue = nullptr;
        std::mutex mutex{};
        std::shared_ptr<std::byte> staging{};  ///< pinned, and made when first needed
    };

    static Device& open(size_t number);

    /// Throws with the compiler's log.
    std::shared_ptr<void> build(const std::string& source) const;
    void finish() const;

    const DeviceFacts& facts;
    Handle context = nullptr;
    Handle queue = nullptr;  ///< of kernels, and of copies within the device
    Lane up{};
    Lane down{};
};

}  // namespace shd::jit::opencl
