#include "image/frame.h"

#include "base/fault.h"
#include "base/workers.h"
#include "image/formats.h"

namespace shd {
namespace {

bool is_host(const jit::Memory& memory) { return &memory == &jit::host_memory(); }

void copy_through(jit::Memory& memory, const ImageView& from, const MutableImageView& to, int threads) {
    const Shape& shape = from.shape;
    const bool may_lack_padding = is_host(memory_of(from));
    std::array<jit::PlaneCopy, 4> planes;
    for (int n = 0; n < shape.plane_count(); ++n)
        planes[n] = {.from = from.planes[n].data,
                     .from_stride = from.planes[n].stride,
                     .to = to.planes[n].data,
                     .to_stride = to.planes[n].stride,
                     .row_bytes = shape.row_bytes(n),
                     .bytes_read = n == 0 && may_lack_padding ? shape.least_stride() : shape.row_bytes(n),
                     .rows = static_cast<uint32_t>(shape.rows(n))};
    memory.copy(std::span(planes).first(shape.plane_count()),
                [threads](uint32_t rows, size_t row_bytes, const auto& work) {
                    const RunOptions options{.threads = threads};
                    Workers workers;
                    workers.start_run(options);
                    workers.share({.row_pixels = static_cast<uint32_t>(row_bytes / 16 + 1),
                                   .rows = rows,
                                   .band = 1,
                                   .work = [&](jit::Span some, size_t) { return work(some), true; }});
                });
}

/// From NV12 to SAND128. The last column has bytes that stay as they are.
void deal_into_columns(const ImageView& from, const MutableImageView& to) {
    for (int n = 0; n < 2; ++n) {
        const size_t row_bytes = from.shape.row_bytes(n);
        for (ptrdiff_t y = 0; y < from.shape.rows(n); ++y)
            for (size_t x = 0; x < row_bytes; x += sand_column_bytes)
                std::memcpy(to.planes[n].data + x / sand_column_bytes * to.planes[n].stride + y * sand_column_bytes,
                            from.planes[n].data + y * from.planes[n].stride + x,
                            std::min<size_t>(sand_column_bytes, row_bytes - x));
    }
}

}  // namespace

Frame FrameAllocator::allocate(const Shape& shape, jit::Memory& memory, bool is_pinned) {
    Frame frame;
    frame.memory_ = memory.allocate(shape.bytes(), is_pinned);
    frame.shape_ = shape;
    return frame;
}

jit::Memory& memory_of(const ImageView& picture) {
    jit::Memory* memory = nullptr;
    for (int n = 0; n < picture.shape.plane_count(); ++n) {
        const jit::Location at = jit::locate(picture.planes[n].data);
        const size_t row_bytes = picture.shape.row_bytes(n);
        if (n > 0 && at.memory != memory) reject("the planes of a picture must lie on one device, or on none");
        if (!is_host(*at.memory) && (picture.planes[n].stride != static_cast<ptrdiff_t>(row_bytes) ||
                                     at.bytes_left < row_bytes * picture.shape.rows(n)))
            reject("a picture on a device must have no gaps, and lie within its DeviceImage");
        memory = at.memory;
    }
    return *memory;
}

void transfer(const ImageView& from, const MutableImageView& to, int threads) {
    jit::Memory& source = memory_of(from);
    jit::Memory& target = memory_of(to);
    const bool converts = from.shape.format != to.shape.format;
    Frame on_host;
    if (!is_host(source) && (converts || (!is_host(target) && &source != &target))) {
        assign(on_host, from, jit::host_memory(), threads);
        transfer(on_host.view(), to, threads);
    } else if (converts && !is_host(target)) {
        assign(on_host, to, jit::host_memory(), threads);
        deal_into_columns(from, on_host.view());
        transfer(on_host.view(), to, threads);
    } else if (converts) {
        deal_into_columns(from, to);
    } else {
        copy_through(is_host(source) ? target : source, from, to, threads);
    }
}

void reshape(Frame& frame, const Shape& shape, jit::Memory& memory) {
    if (frame.shape() != shape) {
        frame = {};
        frame = FrameAllocator::allocate(shape, memory);
    } else if (&memory_of(frame.view()) != &memory) {
        const Frame moved = FrameAllocator::allocate(shape, memory);
        transfer(frame.view(), moved.view(), 1);
        frame = moved;
    }
}

void assign(Frame& frame, const ImageView& source, jit::Memory& memory, int threads) {
    reshape(frame, source.shape, memory);
    transfer(source, frame.view(), threads);
}

void Image::assign(const ImageView& source) {
    if (source.shape != shape_) *this = Image(source.shape);
    copy_through(jit::host_memory(), source, view(), 1);
}

}  // namespace shd
