// Moves pictures between host memory and devices.
#include <emmintrin.h>

#include <cstring>

#include "engine/workers.h"
#include "fault.h"
#include "opencl/memory.h"
#include "pixels/formats.h"
#include "surface.h"

namespace shd {
namespace {

namespace opencl = jit::opencl;

/// Ordinary memory goes through two pinned halves of this size: one crosses the bus while the other is copied.
constexpr size_t half_bytes = size_t{16} << 20;

/// Stores past the cache, which spares memory the read that an ordinary store makes first.
void copy_streaming(const std::byte* from, std::byte* to, size_t bytes) {
    constexpr size_t step = sizeof(__m128i);
    size_t done = std::min(bytes, -reinterpret_cast<uintptr_t>(to) % step);
    std::memcpy(to, from, done);
    for (; done + step <= bytes; done += step)
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
    std::memcpy(to + done, from + done, bytes - done);
}

/// One plane of each picture.
struct Passage {
    ImageView::Plane from;
    MutableImageView::Plane to;
    size_t row_bytes;
    size_t bytes_read;  ///< of each row: a source in host memory may lack its padding
    uint32_t rows;

    void copy_rows(jit::Rows some) const {
        for (ptrdiff_t y = some.first; y < some.end; ++y) {
            copy_streaming(from.data + y * from.stride, to.data + y * to.stride, bytes_read);
            std::memset(to.data + y * to.stride + bytes_read, 0, row_bytes - bytes_read);
        }
        _mm_sfence();
    }

    /// As it lies on the device.
    size_t bytes() const { return row_bytes * rows; }

    /// Each fits in a half.
    std::vector<Passage> parts() const {
        const auto step = static_cast<uint32_t>(half_bytes / row_bytes);
        std::vector<Passage> all;
        for (uint32_t first = 0; first < rows; first += step)
            all.push_back({{from.data + first * from.stride, from.stride},
                           {to.data + first * to.stride, to.stride},
                           row_bytes,
                           bytes_read,
                           std::min(step, rows - first)});
        return all;
    }
};

/// A plane crosses the bus as it lies on the device, where its rows have no gaps.
class Crossing {
public:
    Crossing(Device& device, Device::Lane& lane, int threads)
        : device_(device), lane_(lane), lock_(lane.mutex), options_{.threads = threads} {
        workers_.start_run(options_, {});
    }
    /// Even after a failure, the device must be done with the host's memory.
    ~Crossing() { opencl::driver().Finish(lane_.queue); }

    void send(const Passage& plane) {
        if (is_direct(plane.from, plane))
            return opencl::upload(lane_.queue, plane.from.data, plane.to.data, plane.bytes());
        for (Passage part : plane.parts()) {
            std::byte* const on_device = std::exchange(part.to.data, next_half());
            copy_on_host(part);
            wait();
            opencl::upload(lane_.queue, part.to.data, on_device, part.bytes());
            opencl::driver().Flush(lane_.queue);
        }
    }

    void fetch(const Passage& plane) {
        if (is_direct(plane.to, plane))
            return opencl::download(lane_.queue, plane.from.data, plane.to.data, plane.bytes());
        for (Passage part : plane.parts()) {
            std::byte* const half = next_half();
            wait();
            opencl::download(lane_.queue, std::exchange(part.from.data, half), half, part.bytes());
            opencl::driver().Flush(lane_.queue);
            if (const auto arrived = std::exchange(on_its_way_, part)) copy_on_host(*arrived);
        }
    }

    void finish() {
        wait();
        if (on_its_way_) copy_on_host(*on_its_way_);
    }

private:
    bool is_direct(const auto& host, const Passage& plane) const {
        const std::optional<opencl::Location> at = opencl::locate(host.data);
        return at && at->device == &device_ && at->bytes_left >= plane.bytes() && plane.from.stride == plane.to.stride;
    }

    std::byte* next_half() {
        if (!lane_.staging) lane_.staging = opencl::allocate(device_, 2 * half_bytes, true);
        return lane_.staging.get() + (turn_++ % 2) * half_bytes;
    }

    void copy_on_host(const Passage& part) {
        const auto work = [&](jit::Rows rows, jit::Workspace&) { return part.copy_rows(rows), true; };
        workers_.share({static_cast<uint32_t>(part.row_bytes / 16 + 1), part.rows, 1, work});
    }

    void wait() const { opencl::check(opencl::driver().Finish(lane_.queue), "copy a picture over the bus"); }

    Device& device_;
    Device::Lane& lane_;
    std::scoped_lock<std::mutex> lock_;
    RunOptions options_;
    Workers workers_;
    size_t turn_ = 0;
    std::optional<Passage> on_its_way_;
};

}  // namespace

Device* device_of(const ImageView& picture) {
    Device* device = nullptr;
    for (int n = 0; n < picture.shape.plane_count(); ++n) {
        const std::optional<opencl::Location> at = opencl::locate(picture.planes[n].data);
        Device* const own = at && !at->is_pinned ? at->device : nullptr;
        const size_t row_bytes = picture.shape.row_bytes(n);
        if (n > 0 && own != device) reject("the planes of a picture must lie on one device, or on none");
        if (own != nullptr && (picture.planes[n].stride != static_cast<ptrdiff_t>(row_bytes) ||
                               at->bytes_left < row_bytes * picture.shape.rows(n)))
            reject("a picture on a device must have no gaps, and lie within its DeviceImage");
        device = own;
    }
    return device;
}

void transfer(const ImageView& from, const MutableImageView& to, int threads) {
    Device* const source = device_of(from);
    Device* const target = device_of(to);
    if (source == nullptr && target == nullptr) return copy_planes(from, to);
    if (source != nullptr && target != nullptr && source != target) {
        Surface between;
        between.assign(from, nullptr, threads);
        return transfer(between.view(), to, threads);
    }

    const Shape& shape = from.shape;
    std::optional<Crossing> crossing;
    if (source != target) {
        if (source != nullptr) crossing.emplace(*source, source->down, threads);
        else crossing.emplace(*target, target->up, threads);
    }
    for (int n = 0; n < shape.plane_count(); ++n) {
        const Passage plane{from.planes[n], to.planes[n], shape.row_bytes(n),
                            n == 0 && source == nullptr ? shape.least_stride() : shape.row_bytes(n),
                            static_cast<uint32_t>(shape.rows(n))};
        if (source == target) opencl::copy_within(plane.from.data, plane.to.data, plane.bytes());
        else if (source == nullptr) crossing->send(plane);
        else crossing->fetch(plane);
    }
    if (crossing) crossing->finish();
}

}  // namespace shd
