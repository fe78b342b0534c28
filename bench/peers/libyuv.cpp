// libyuv names a pixel's bytes from the last, so its ABGR is our rgba.
#include <libyuv.h>

#include <cmath>

#include "work.h"

namespace shd::bench {
namespace {

Runner prepare(const Frames& f) {
    using namespace libyuv;
    MaskCpuFlags(f.is_held_to_avx2 ? kCpuHasAVX512BW - 1 : -1);
    const uint8_t* const in = f.source();
    uint8_t* const out = f.target();
    const int stride = f.source_stride();
    switch (f.kind) {
    case Kind::Gray:
    case Kind::Matrix: {
        // Coefficients have six bits, and the opaque alpha carries the offset.
        std::array<int8_t, 16> matrix{};
        for (size_t n = 0; n < 12; ++n) {
            const float gray = n % 4 < 3 ? gray_weights[n % 4] : 0;
            matrix[n] = static_cast<int8_t>(std::lround(
                64 * (f.kind == Kind::Gray ? gray : ycbcr_matrix[n / 4][n % 4] / (n % 4 < 3 ? 1.0F : 255.0F))));
        }
        matrix.back() = 64;
        return [=] { ARGBColorMatrix(in, stride, out, stride, matrix.data(), width, height); };
    }
    case Kind::Upscale:
        return [=] { ARGBScale(in, stride, 1280, 720, out, f.target_stride(), width, height, kFilterBilinear); };
    case Kind::Yuv420ToRgba:
        return [=] {
            H420ToABGR(in, stride, f.source(1), stride / 2, f.source(2), stride / 2, out, f.target_stride(), width,
                       height);
        };
    case Kind::Transpose:
        return [=] {
            if (f.in.shape.format == Format::Rgba)
                ARGBRotate(in, stride, out, f.target_stride(), width, -height, kRotate90);
            else
                for (int n = 0; n < 3; ++n)
                    TransposePlane(f.source(n), f.source_stride(n), f.target(n), f.target_stride(n), f.source_stride(n),
                                   f.target_stride(n));
        };
    default: return {};
    }
}

const Peer peer("libyuv", prepare);

}  // namespace
}  // namespace shd::bench
