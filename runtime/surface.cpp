#include "surface.h"

#include <cstring>

#include "opencl/memory.h"

namespace shd {

void Surface::reshape(const Shape& shape, Device* device) {
    if (memory_ && shape == shape_ && device == device_) return;
    *this = {};
    if (device != nullptr) {
        memory_ = allocate(*device, shape.bytes());
    } else {
        const auto image = std::make_shared<Image>(shape);
        memory_ = {image, image->bytes().data()};
    }
    shape_ = shape;
    device_ = device;
}

void Surface::assign(const ImageView& source, Device* device, int threads) {
    reshape(source.shape, device);
    transfer(source, view(), threads);
}

void Surface::move_to(Device* device) {
    if (!memory_ || device == device_) return;
    Surface moved;
    moved.assign(view(), device);
    *this = moved;
}

void Surface::clear() {
    if (device_ != nullptr) jit::opencl::clear(memory_.get(), shape_.bytes());
    else std::memset(memory_.get(), 0, shape_.bytes());
}

}  // namespace shd
