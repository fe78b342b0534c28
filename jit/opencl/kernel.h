#pragma once

#include "backend.h"
#include "opencl/config.h"
#include "opencl/device.h"

namespace shd::jit::opencl {

/// Of a device's local memory, the words that windows may take. A driver needs some for itself.
uint64_t words_for_windows(const GroupLimits& limits);

/// A built kernel, and what it keeps on its device from frame to frame. One thread at a time may use it.
class TileKernel final : public Kernel {
public:
    explicit TileKernel(Device& device) : device_(device) {}

    void prepare(const Group& group) override;
    /// The planes lie on the device, and it draws all rows. Only a kernel with loops is waited for.
    bool run(const Group& group, Span rows, Workspace& workspace) const override;

private:
    /// Some words on the device.
    struct Words {
        std::shared_ptr<std::byte> memory;
        size_t capacity = 0;
    };
    /// What the device has of one job.
    struct Resident {
        Words words;  ///< its tables, and then its uniforms
        std::array<uint64_t, 2> revisions{};
        std::vector<uint32_t> uniforms;
    };

    void send(Words& to, std::span<const std::byte> bytes);
    void update(size_t n, const Job& job);
    void build(const Group& group);
    bool has_failed() const;

    Device& device_;
    std::vector<Resident> resident_;
    std::vector<Slopes> slopes_;
    std::optional<Tiling> tiling_;
    uint64_t tiled_revision_ = 0;
    Words bounds_;
    GroupLimits limits_;
    std::optional<Config> config_;  ///< none until the kernel suits it
    Shared<cl_kernel> kernel_;
    std::shared_ptr<std::byte> failure_;
};

}  // namespace shd::jit::opencl
