// The public functions of OpenCL devices.
#include "api/backends.h"
#include "base/guard.h"
#include "image/views.h"
#include "shd/device.hpp"

namespace shd {

Result<std::vector<DeviceInfo>> devices() {
    return guarded<std::vector<DeviceInfo>>([] {
        std::vector<DeviceInfo> all;
        for (const jit::DeviceDescription& facts : backend_of(Backend::OpenCl).devices())
            all.push_back({facts.name, facts.platform, facts.is_cpu, facts.memory});
        return all;
    });
}

Result<DeviceImage> DeviceImage::make(const Shape& shape, int device, Place place) {
    return guarded<DeviceImage>([&] {
        check_shape(shape, "the picture");
        check_choice(place, Place::Pinned, "place");
        return FrameAllocator::allocate(shape, open_device(device).memory(), place == Place::Pinned);
    });
}

Result<> copy_pixels(const ImageView& from, const MutableImageView& to, int threads) {
    return guarded([&] {
        check_view(from, "the source");
        check_view(to, "the copy", true);
        check_options({.threads = threads});
        if (Shape{from.shape.width, from.shape.height, from.shape.format, to.shape.tags} != to.shape)
            reject("a copy must have the size and the format of its source");
        if (overlaps(from, addresses_of(to))) reject("a copy must not overlap its source");
        transfer(from, to, threads);
        if (jit::Memory& memory = memory_of(from); &memory == &memory_of(to)) memory.finish();
    });
}

}  // namespace shd
