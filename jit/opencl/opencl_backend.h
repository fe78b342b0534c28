#pragma once

#include "backend.h"

namespace shd::jit::opencl {

class Device;

class OpenClBackend final : public Backend {
public:
    /// Without a device it only lists code.
    explicit OpenClBackend(Device* device);

    bool is_available() const override;
    std::vector<DeviceDescription> devices() const override;
    const Backend& on_device(size_t number) const override;
    Memory& memory() const override;
    bool can_tile(const Group& group) const override;
    std::unique_ptr<Kernel> make_kernel() const override;
    std::string list(const Group& group, std::span<const std::string> sources) const override;

private:
    Device* device_;
};

}  // namespace shd::jit::opencl
