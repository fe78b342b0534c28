#include "backend.h"

namespace shd::jit {
namespace {

class HostMemory final : public Memory {
public:
    std::shared_ptr<std::byte> allocate(size_t bytes, bool /*is_pinned*/) override {
        const auto block = std::make_shared<AlignedBytes>();
        block->reserve(bytes);
        return {block, block->data()};
    }

    void clear(std::byte* start, size_t bytes) override { std::memset(start, 0, bytes); }

    void copy(std::span<const PlaneCopy> planes, const ShareRows& /*share*/) override {
        for (const PlaneCopy& plane : planes)
            for (ptrdiff_t y = 0; y < plane.rows; ++y) {
                std::byte* const row = plane.to + y * plane.to_stride;
                std::fill(std::copy_n(plane.from + y * plane.from_stride, plane.bytes_read, row), row + plane.row_bytes,
                          std::byte{});
            }
    }

    void finish() override {}
};

}  // namespace

Memory& host_memory() {
    static auto& memory = *new HostMemory;  // a host's own statics may outlive ours
    return memory;
}

}  // namespace shd::jit
