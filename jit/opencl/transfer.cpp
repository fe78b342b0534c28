// Staged transfers with double buffering: the bus is fast only from pinned memory, so ordinary memory is copied to or
// from one pinned half while the other half crosses.
#include "opencl/transfer.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <utility>

#include "opencl/memory.h"

namespace shd::jit::opencl {
namespace {

constexpr size_t half_bytes = size_t{16} << 20;

#ifdef __x86_64__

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

void finish_streaming() { _mm_sfence(); }

#else

/// ARM's processors do so by themselves, once they see whole lines being written.
void copy_streaming(const std::byte* from, std::byte* to, size_t bytes) { std::memcpy(to, from, bytes); }
void finish_streaming() {}

#endif

/// As it lies on the device, where its rows have no gaps.
size_t bytes_of(const PlaneCopy& plane) { return plane.row_bytes * plane.rows; }

/// Each fits in a half.
std::vector<PlaneCopy> parts_of(const PlaneCopy& plane) {
    const auto step = static_cast<uint32_t>(half_bytes / plane.row_bytes);
    std::vector<PlaneCopy> all;
    for (uint32_t first = 0; first < plane.rows; first += step) {
        PlaneCopy& part = all.emplace_back(plane);
        part.from += first * plane.from_stride;
        part.to += first * plane.to_stride;
        part.rows = std::min(step, plane.rows - first);
    }
    return all;
}

class StagedTransfer {
public:
    StagedTransfer(Device& device, Device::TransferQueue& way, const ShareRows& share)
        : device_(device), way_(way), lock_(way.mutex), share_(share) {}
    /// Even after a failure, the device must be done with the host's memory.
    ~StagedTransfer() { driver().Finish(way_.queue); }

    void send(const PlaneCopy& plane) {
        if (is_direct(plane.from, plane)) return upload(way_.queue, plane.from, plane.to, bytes_of(plane));
        for (PlaneCopy part : parts_of(plane)) {
            std::byte* const on_device = std::exchange(part.to, next_half());
            copy_on_host(part);
            wait();
            upload(way_.queue, part.to, on_device, bytes_of(part));
            driver().Flush(way_.queue);
        }
    }

    void fetch(const PlaneCopy& plane) {
        if (is_direct(plane.to, plane)) return download(way_.queue, plane.from, plane.to, bytes_of(plane));
        for (PlaneCopy part : parts_of(plane)) {
            std::byte* const half = next_half();
            wait();
            download(way_.queue, std::exchange(part.from, half), half, bytes_of(part));
            driver().Flush(way_.queue);
            if (const auto arrived = std::exchange(on_its_way_, part)) copy_on_host(*arrived);
        }
    }

    void finish() {
        wait();
        if (on_its_way_) copy_on_host(*on_its_way_);
    }

private:
    bool is_direct(const std::byte* on_host, const PlaneCopy& plane) const {
        const std::optional<Block> at = find_block(on_host);
        return at && at->device == &device_ && at->bytes_left >= bytes_of(plane) &&
               plane.from_stride == plane.to_stride;
    }

    std::byte* next_half() {
        if (!way_.staging) way_.staging = device_.allocate(2 * half_bytes, true);
        return way_.staging.get() + (halves_used_++ % 2) * half_bytes;
    }

    void copy_on_host(const PlaneCopy& part) {
        share_(part.rows, part.row_bytes, [&](Span rows) {
            for (ptrdiff_t y = rows.first; y < rows.end; ++y) {
                std::byte* const to = part.to + y * part.to_stride;
                copy_streaming(part.from + y * part.from_stride, to, part.bytes_read);
                std::memset(to + part.bytes_read, 0, part.row_bytes - part.bytes_read);
            }
            finish_streaming();
        });
    }

    void wait() const { check(driver().Finish(way_.queue), "copy a picture over the bus"); }

    Device& device_;
    Device::TransferQueue& way_;
    std::scoped_lock<std::mutex> lock_;
    const ShareRows& share_;
    size_t halves_used_ = 0;
    std::optional<PlaneCopy> on_its_way_;
};

}  // namespace

void transfer(Device& device, std::span<const PlaneCopy> planes, const ShareRows& share) {
    const bool goes_up = locate(planes[0].from).memory != &device;
    if (!goes_up && locate(planes[0].to).memory == &device) {
        for (const PlaneCopy& plane : planes) copy_within(plane.from, plane.to, bytes_of(plane));
        return;
    }
    StagedTransfer staged(device, goes_up ? device.up : device.down, share);
    for (const PlaneCopy& plane : planes) goes_up ? staged.send(plane) : staged.fetch(plane);
    staged.finish();
}

}  // namespace shd::jit::opencl
