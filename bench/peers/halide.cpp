// An RGBA pixel is one word, which vectorises better than a dimension of channels.
#include <Halide.h>

#include "work.h"

namespace shd::bench {
namespace {

using namespace Halide;

Expr channel(const Expr& pixel, int n) { return cast<float>(cast<int>((pixel >> 8 * n) & 255)); }
Expr code(const Expr& value) { return cast<uint32_t>(clamp(cast<int>(value + 0.5F), 0, 255)); }
Expr alpha_of(const Expr& pixel) { return pixel & Expr(0xFF000000U); }

template <class Formula> Expr pack(Formula of_channel) {
    return code(of_channel(0)) | code(of_channel(1)) << 8 | code(of_channel(2)) << 16;
}
template <class Row> Expr dot(const Expr& pixel, const Row& row) {
    return channel(pixel, 0) * row[0] + channel(pixel, 1) * row[1] + channel(pixel, 2) * row[2];
}

Expr from_yuv(const Expr& y, const Expr& cb, const Expr& cr) {
    return pack([&](int n) {
               return (y - 16) * luma_gain + (cb - 128) * chroma_gains[n][0] + (cr - 128) * chroma_gains[n][1];
           }) |
           Expr(0xFF000000U);
}

template <class T> Buffer<T> buffer_of(const ImageView& view, int plane = 0) {
    return Buffer<T>(reinterpret_cast<T*>(const_cast<std::byte*>(view.planes[plane].data)),
                     static_cast<int>(view.shape.row_bytes(plane) / sizeof(T)), view.shape.rows(plane));
}

template <class T> Runner finished(Func result, const Var& x, const Var& y, Buffer<T> out) {
    result.bound(x, 0, out.width()).bound(y, 0, out.height());
    result.compile_jit();
    return [=]() mutable { result.realize(out); };
}

template <class T> Runner transposer(const Frames& frames, int plane) {
    const Var x;
    const Var y;
    const Var xi;
    const Var yi;
    constexpr int tile = sizeof(T) == 1 ? 16 : 8;
    const Buffer<T> in = buffer_of<T>(frames.in, plane);
    Func block;
    Func turned;
    Func result;
    block(x, y) = in(x, y);
    turned(x, y) = block(y, x);
    result(x, y) = turned(x, y);
    result.tile(x, y, xi, yi, tile, tile).vectorize(xi).unroll(yi);
    block.compute_at(result, x).vectorize(x).unroll(y);
    turned.compute_at(result, x).vectorize(x).unroll(y);
    return finished(result, x, y, buffer_of<T>(frames.out, plane));
}

Runner prepare(const Frames& frames) {
    const Var x;
    const Var y;
    const Var inner;
    const Buffer<uint32_t> in = buffer_of<uint32_t>(frames.in);
    const Expr pixel = in(x, y);
    Func result;
    int period = 1;
    switch (frames.kind) {
    case Kind::Gray: result(x, y) = code(dot(pixel, gray_weights)) * 0x010101 | alpha_of(pixel); break;
    case Kind::Matrix:
        result(x, y) = pack([&](int n) { return dot(pixel, ycbcr_matrix[n]) + ycbcr_matrix[n][3]; }) | alpha_of(pixel);
        break;
    case Kind::Key: {
        Expr squares = 0.0F;
        for (int n = 0; n < 3; ++n) squares += pow(channel(pixel, n) - key_colour[n], 2);
        result(x, y) = code((sqrt(squares / 3) - 255 * key_similarity) / key_blend) << 24 | (pixel & 0xFFFFFF);
        break;
    }
    case Kind::Gamma:
        result(x, y) =
            pack([&](int n) { return 255 * fast_pow(channel(pixel, n) / 255, gamma_exponent); }) | alpha_of(pixel);
        break;
    case Kind::Sharpen: {
        const Func bytes = BoundaryConditions::repeat_edge(buffer_of<uint8_t>(frames.in));
        const auto at = [&](int right, int down) { return cast<int16_t>(bytes(x + 4 * right, y + down)); };
        result(x, y) = saturating_cast<uint8_t>(5 * at(0, 0) - at(-1, 0) - at(1, 0) - at(0, -1) - at(0, 1));
        return finished(result.vectorize(x, 64), x, y, buffer_of<uint8_t>(frames.out));
    }
    case Kind::Upscale:
    case Kind::Rotate: {
        const Expr dx = x - (width / 2.0F - 0.5F);
        const Expr dy = y - (height / 2.0F - 0.5F);
        const bool turns = frames.kind == Kind::Rotate;
        const auto within = [](const Expr& from_centre, int size) {
            return clamp(from_centre + static_cast<float>(size - 1) / 2, 0.0F, static_cast<float>(size) - 1.001F);
        };
        const Expr u = within(turns ? rotation_cosine * dx + rotation_sine * dy : dx / 1.5F, in.width());
        const Expr v = within(turns ? rotation_cosine * dy - rotation_sine * dx : dy / 1.5F, in.height());
        const Expr left = cast<int>(u);
        const Expr top = cast<int>(v);
        const auto blended = [&](int n) {
            const auto row = [&](int down) {
                return lerp(channel(in(left, top + down), n), channel(in(left + 1, top + down), n), u - left);
            };
            return lerp(row(0), row(1), v - top);
        };
        result(x, y) = pack(blended) | code(blended(3)) << 24;
        break;
    }
    case Kind::Mandelbrot: {  // Halide has no loop that ends early
        Func state;
        const RDom step(0, mandelbrot_steps);
        state(x, y) = Tuple(0.0F, 0.0F, 0);
        const Expr a = state(x, y)[0];
        const Expr b = state(x, y)[1];
        const Expr goes_on = a * a + b * b <= 4 && state(x, y)[2] == step;
        state(x, y) = Tuple(a * a - b * b + ((x + 0.5F) * (3.5F / width) - 2.5F),
                            2 * a * b + ((y + 0.5F) * (2.0F / height) - 1), select(goes_on, step + 1, state(x, y)[2]));
        result(x, y) = code(state(x, y)[2] * (255.0F / mandelbrot_steps)) * 0x010101 | Expr(0xFF000000U);
        result.split(x, x, inner, 64).vectorize(inner);
        state.compute_at(result, x).vectorize(x).update().vectorize(x);
        return finished(result, x, y, buffer_of<uint32_t>(frames.out));
    }
    case Kind::Yuv420ToRgba: {
        const auto sample = [&](int plane, int scale) {
            return cast<float>(buffer_of<uint8_t>(frames.in, plane)(x / scale, y / scale));
        };
        result(x, y) = from_yuv(sample(0, 1), sample(1, 2), sample(2, 2));
        period = 2;
        break;
    }
    case Kind::V210ToRgba: {
        const auto sample = [&](const Expr& n) {
            return cast<float>(cast<int>(in(x / 6 * 4 + n / 3, y) >> cast<uint32_t>(n % 3 * 10) & 1023)) / 4;
        };
        result(x, y) = from_yuv(sample(x % 6 * 2 + 1), sample(x % 6 / 2 * 4), sample(x % 6 / 2 * 4 + 2));
        period = 6;
        break;
    }
    case Kind::Transpose: {
        if (frames.in.shape.format == Format::Rgba) return transposer<uint32_t>(frames, 0);
        const std::array planes{transposer<uint8_t>(frames, 0), transposer<uint8_t>(frames, 1),
                                transposer<uint8_t>(frames, 2)};
        return [=] {
            for (const Runner& plane : planes) plane();
        };
    }
    default: return {};
    }
    result.split(x, x, inner, period).unroll(inner).vectorize(x, 16);
    return finished(result, x, y, buffer_of<uint32_t>(frames.out));
}

const Peer peer("Halide", prepare);

}  // namespace
}  // namespace shd::bench
