#pragma once

#include <memory>
#include <string>

#include "shd/image.hpp"
#include "shd/result.hpp"

/// OpenCL devices, and frames that stay on them. `Backend::OpenCl` works on ordinary memory too, without any of this.
namespace shd {

struct DeviceInfo {
    std::string name;
    std::string platform;
    bool is_cpu = false;
    uint64_t memory = 0;  ///< in bytes
};

/// As `RunOptions::device` numbers them, with CPUs last. If there are none, the error says why.
SHD_API Result<std::vector<DeviceInfo>> devices();

/// A frame without gaps that starts as zeros. Copies of it share its pixels.
class DeviceImage {
public:
    enum class Place : uint8_t {
        Device,  ///< its view is for shd alone: the host cannot read or write there
        Pinned,  ///< host memory that crosses the bus at full speed
    };

    DeviceImage() = default;
    SHD_API static Result<DeviceImage> make(const Shape& shape, int device = 0, Place place = Place::Device);

    const Shape& shape() const { return shape_; }
    MutableImageView view() const { return MutableImageView::packed(shape_, memory_.get()); }

private:
    friend struct FrameAllocator;

    Shape shape_;
    std::shared_ptr<std::byte> memory_;
};

/// Copies the pixels of one size and format, wherever they lie. A copy to a device, one from it and a run on it overlap
/// if three threads make them. Ordinary memory goes through pinned buffers, on `threads` as `RunOptions` counts them.
SHD_API Result<> copy_pixels(const ImageView& from, const MutableImageView& to, int threads = 0);

}  // namespace shd
