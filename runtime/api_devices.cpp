// The public functions of OpenCL devices.
#include "backends.h"
#include "guard.h"
#include "opencl/memory.h"
#include "shd/device.hpp"
#include "surface.h"
#include "views.h"

namespace shd {

Result<std::vector<DeviceInfo>> devices() {
    return guarded<std::vector<DeviceInfo>>([] {
        std::vector<DeviceInfo> all;
        for (const jit::opencl::DeviceFacts& facts : jit::opencl::list_devices())
            all.push_back({facts.name, facts.platform, facts.is_cpu, facts.memory});
        return all;
    });
}

Result<DeviceImage> DeviceImage::make(const Shape& shape, int device, Place place) {
    return guarded<DeviceImage>([&] {
        check_shape(shape, "the picture");
        check_choice(place, Place::Pinned, "place");
        DeviceImage image;
        image.shape_ = shape;
        image.memory_ = allocate(open_device(device), shape.bytes(), place == Place::Pinned);
        return image;
    });
}

Result<> copy_pixels(const ImageView& from, const MutableImageView& to, int threads) {
    return guarded([&] {
        check_view(from, "the source");
        check_view(to, "the copy", true);
        check_options({.threads = threads});
        if (Shape{from.shape.width, from.shape.height, from.shape.format, to.shape.tags} != to.shape)
            reject("a copy must have the size and the format of its source");
        if (overlaps(from, memory_of(to))) reject("a copy must not overlap its source");
        transfer(from, to, threads);
        if (Device* const device = device_of(from); device != nullptr && device == device_of(to)) device->finish();
    });
}

}  // namespace shd
