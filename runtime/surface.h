#pragma once

#include "opencl/device.h"
#include "shd/image.hpp"

namespace shd {

using jit::opencl::Device;

/// Null for a picture in host memory. Throws if one on a device is not a whole frame without gaps.
Device* device_of(const ImageView& picture);

/// Copies between pictures of one size and format, wherever they lie. Only a copy within a device is not waited for.
void transfer(const ImageView& from, const MutableImageView& to, int threads);

/// A frame that the runtime owns, on a device or, if that is null, in host memory.
class Surface {
public:
    bool is_empty() const { return !memory_; }
    const Shape& shape() const { return shape_; }
    MutableImageView view() const { return MutableImageView::packed(shape_, memory_.get()); }

    /// Keeps its pixels if it has this shape and place already, and otherwise starts as zeros.
    void reshape(const Shape& shape, Device* device);
    /// Takes the shape and the pixels of `source`.
    void assign(const ImageView& source, Device* device, int threads = 1);
    void move_to(Device* device);
    void clear();

private:
    Shape shape_;
    Device* device_ = nullptr;
    std::shared_ptr<std::byte> memory_;
};

}  // namespace shd
