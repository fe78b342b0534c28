#pragma once

#include "backend.h"
#include "shd/device.hpp"

namespace shd {

/// A frame that the runtime owns, on the host or on a device.
using Frame = DeviceImage;

struct FrameAllocator {
    static Frame allocate(const Shape& shape, jit::Memory& memory, bool is_pinned = false);
};

/// Throws if a picture on a device is not a whole frame without gaps.
jit::Memory& memory_of(const ImageView& picture);

/// Copies between pictures of one size and format, wherever they lie, or from the format that `drawable` gives. Only a
/// copy within a device is not waited for.
void transfer(const ImageView& from, const MutableImageView& to, int threads);

/// Keeps the pixels if the frame has this shape already, wherever it lies. Otherwise it starts as zeros.
void reshape(Frame& frame, const Shape& shape, jit::Memory& memory);
/// Takes the shape and the pixels of `source`.
void assign(Frame& frame, const ImageView& source, jit::Memory& memory, int threads = 1);

}  // namespace shd
