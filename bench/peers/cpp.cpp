// Loops that the compiler can vectorise, at -O3 -ffast-math. They are built for this processor, and again for AVX2.
#include <algorithm>
#include <cmath>

#include "work.h"

namespace shd::bench {
namespace {

using Rgb = std::array<float, 3>;

constexpr uint32_t alpha_bits = 0xFF000000;

inline float channel(uint32_t pixel, int n) { return static_cast<float>(static_cast<int>(pixel >> 8 * n & 255)); }
inline Rgb colour_of(uint32_t pixel) { return {channel(pixel, 0), channel(pixel, 1), channel(pixel, 2)}; }
// NOLINTNEXTLINE(bugprone-incorrect-roundings): negative values are clamped, and this vectorises.
inline uint32_t code(float value) { return std::clamp(static_cast<int>(value + 0.5F), 0, 255); }
inline uint32_t pack(const Rgb& c) { return code(c[0]) | code(c[1]) << 8 | code(c[2]) << 16; }
template <class Row> float dot(const Rgb& c, const Row& row) { return c[0] * row[0] + c[1] * row[1] + c[2] * row[2]; }
template <class Formula> Rgb each_channel(Formula formula) { return {formula(0), formula(1), formula(2)}; }

inline Rgb through_matrix(const Rgb& c) {
    return each_channel([&](int n) { return dot(c, ycbcr_matrix[n]) + ycbcr_matrix[n][3]; });
}

inline Rgb from_yuv(float y, float cb, float cr) {
    return each_channel([&](int n) {
        return (y - 16) * luma_gain + (cb - 128) * chroma_gains[n][0] + (cr - 128) * chroma_gains[n][1];
    });
}

template <class Formula> Runner each_pixel(const Frames& frames, Formula formula) {
    return [=] {
        const uint32_t* __restrict const in = frames.source<uint32_t>();
        uint32_t* __restrict const out = frames.target<uint32_t>();
        for (int y = 0; y < height; ++y)
            for (int x = 0; x < width; ++x) out[y * width + x] = formula(in, x, y);
    };
}

template <class Formula> Runner pointwise(const Frames& frames, Formula formula) {
    return each_pixel(frames, [=](const uint32_t* in, int x, int y) { return formula(in[y * width + x]); });
}

inline uint32_t bilinear(const uint32_t* in, int columns, int rows, float x, float y) {
    x = std::clamp(x, 0.0F, static_cast<float>(columns - 1));
    y = std::clamp(y, 0.0F, static_cast<float>(rows - 1));
    const int left = std::min(static_cast<int>(x), columns - 2);
    const int top = std::min(static_cast<int>(y), rows - 2);
    const int at = top * columns + left;
    const std::array taps{in[at], in[at + 1], in[at + columns], in[at + columns + 1]};
    const auto mix = [](float a, float b, float t) { return a + (b - a) * t; };
    const auto blended = [&](int n) {
        const float across = x - static_cast<float>(left);
        return code(mix(mix(channel(taps[0], n), channel(taps[1], n), across),
                        mix(channel(taps[2], n), channel(taps[3], n), across), y - static_cast<float>(top)))
               << 8 * n;
    };
    return blended(0) | blended(1) | blended(2) | blended(3);
}

void sharpen(const Frames& frames) {
    constexpr int row = 4 * width;
    for (int y = 0; y < height; ++y) {
        const uint8_t* const middle = frames.source() + y * row;
        const uint8_t* const above = y > 0 ? middle - row : middle;
        const uint8_t* const below = y + 1 < height ? middle + row : middle;
        uint8_t* __restrict const out = frames.target() + y * row;
        const auto put = [&](int at, int left, int right) {
            const auto sum =
                static_cast<int16_t>(5 * middle[at] - above[at] - below[at] - middle[left] - middle[right]);
            out[at] = static_cast<uint8_t>(std::clamp<int16_t>(sum, 0, 255));
        };
        for (int at = 4; at < row - 4; ++at) put(at, at - 4, at + 4);
        for (int n = 0; n < 4; ++n) {
            put(n, n, n + 4);
            put(row - 4 + n, row - 8 + n, row - 4 + n);
        }
    }
}

uint32_t mandelbrot(const uint32_t* /*in*/, int column, int row) {
    const float cx = (static_cast<float>(column) + 0.5F) * (3.5F / width) - 2.5F;
    const float cy = (static_cast<float>(row) + 0.5F) * (2.0F / height) - 1;
    int steps = 0;
    for (float x = 0, y = 0; steps < mandelbrot_steps && x * x + y * y <= 4; ++steps) {
        const float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    return code(static_cast<float>(steps) * (255.0F / mandelbrot_steps)) * 0x010101 | alpha_bits;
}

void yuv420_to_rgba(const Frames& frames) {
    for (int y = 0; y < height; ++y) {
        const uint8_t* const luma = frames.source() + y * width;
        const uint8_t* const cb = frames.source(1) + y / 2 * (width / 2);
        const uint8_t* const cr = frames.source(2) + y / 2 * (width / 2);
        uint32_t* __restrict const out = frames.target<uint32_t>() + y * width;
        for (int x = 0; x < width / 2; ++x)
            for (int n = 0; n < 2; ++n) out[2 * x + n] = pack(from_yuv(luma[2 * x + n], cb[x], cr[x])) | alpha_bits;
    }
}

void v210_to_rgba(const Frames& frames) {
    const uint32_t* const in = frames.source<uint32_t>();
    uint32_t* __restrict const out = frames.target<uint32_t>();
    for (int group = 0; group < width * height / 6; ++group) {
        const auto sample = [&](int n) {
            return static_cast<float>(static_cast<int>(in[4 * group + n / 3] >> n % 3 * 10 & 1023)) / 4;
        };
#pragma GCC unroll 6
        for (int n = 0; n < 6; ++n)
            out[6 * group + n] =
                pack(from_yuv(sample(2 * n + 1), sample(n / 2 * 4), sample(n / 2 * 4 + 2))) | alpha_bits;
    }
}

template <class T> void transpose(const Frames& frames, int plane, int columns, int rows) {
    constexpr int tile = 4 * 8 / sizeof(T);
    const T* const in = frames.source<T>(plane);
    T* __restrict const out = frames.target<T>(plane);
    for (int left = 0; left < columns; left += tile)
        for (int y = 0; y < rows; ++y)
            for (int x = left; x < left + tile; ++x) out[x * rows + y] = in[y * columns + x];
}

void histeq(const Frames& frames) {
    constexpr int size = width * height;
    const uint8_t* const in = frames.source();
    uint8_t* __restrict const out = frames.target();
    std::array<std::array<int, 256>, 4> counts{};
    for (int n = 0; n < size; n += 4)
        for (int copy = 0; copy < 4; ++copy) ++counts[copy][in[n + copy]];
    std::array<uint8_t, 256> curve{};
    for (int n = 0, sum = 0, darkest = 0; n < 256; ++n) {
        sum += counts[0][n] + counts[1][n] + counts[2][n] + counts[3][n];
        if (darkest == 0) darkest = sum;
        curve[n] =
            static_cast<uint8_t>(code(static_cast<float>(sum - darkest) * 255 / static_cast<float>(size - darkest)));
    }
    for (int n = 0; n < size; ++n) out[n] = curve[in[n]];
}

void matrix_on_yuv(const Frames& frames) {
    constexpr Rgb weights{0.2126F, 0.7152F, 0.0722F};
    for (int y = 0; y < height / 2; ++y) {
        const uint8_t* const luma = frames.source() + 2 * y * width;
        const uint8_t* const cb = frames.source(1) + y * (width / 2);
        const uint8_t* const cr = frames.source(2) + y * (width / 2);
        uint8_t* const new_luma = frames.target() + 2 * y * width;
        uint8_t* const new_cb = frames.target(1) + y * (width / 2);
        uint8_t* const new_cr = frames.target(2) + y * (width / 2);
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (int x = 0; x < width / 2; ++x) {
            float blue = 0;
            float red = 0;
#pragma GCC unroll 4
            for (int n = 0; n < 4; ++n) {
                const int at = 2 * x + n % 2 + n / 2 * width;
                const Rgb c = through_matrix(from_yuv(luma[at], cb[x], cr[x]));
                new_luma[at] = static_cast<uint8_t>(code(dot(c, weights) / luma_gain + 16));
                blue += c[2] - dot(c, weights);
                red += c[0] - dot(c, weights);
            }
            new_cb[x] = static_cast<uint8_t>(code(blue / 4 / chroma_gains[2][0] + 128));
            new_cr[x] = static_cast<uint8_t>(code(red / 4 / chroma_gains[0][1] + 128));
        }
    }
}

Runner prepare(const Frames& frames) {
    if (constexpr bool is_avx2 = SHD_BENCH_IS_AVX2; frames.is_held_to_avx2 != is_avx2) return {};
    const auto whole = [&](void (*function)(const Frames&)) { return [=] { function(frames); }; };
    switch (frames.kind) {
    case Kind::Gray:
        return pointwise(
            frames, [](uint32_t p) { return code(dot(colour_of(p), gray_weights)) * 0x010101 | (p & alpha_bits); });
    case Kind::Matrix:
        return pointwise(frames, [](uint32_t p) { return pack(through_matrix(colour_of(p))) | (p & alpha_bits); });
    case Kind::Key:
        return pointwise(frames, [](uint32_t p) {
            const Rgb apart = each_channel([&](int n) { return channel(p, n) - key_colour[n]; });
            return code((std::sqrt(dot(apart, apart) / 3) - 255 * key_similarity) / key_blend) << 24 |
                   (p & ~alpha_bits);
        });
    case Kind::Gamma:
        return pointwise(frames, [](uint32_t p) {
            return pack(each_channel([&](int n) { return 255 * std::pow(channel(p, n) / 255, gamma_exponent); })) |
                   (p & alpha_bits);
        });
    case Kind::Sharpen: return whole(sharpen);
    case Kind::Upscale:
        return each_pixel(frames, [](const uint32_t* in, int x, int y) {
            return bilinear(in, 1280, 720, (static_cast<float>(x) + 0.5F) / 1.5F - 0.5F,
                            (static_cast<float>(y) + 0.5F) / 1.5F - 0.5F);
        });
    case Kind::Rotate:
        return each_pixel(frames, [](const uint32_t* in, int x, int y) {
            constexpr std::array centre{width / 2.0F - 0.5F, height / 2.0F - 0.5F};
            const float dx = static_cast<float>(x) - centre[0];
            const float dy = static_cast<float>(y) - centre[1];
            return bilinear(in, width, height, rotation_cosine * dx + rotation_sine * dy + centre[0],
                            rotation_cosine * dy - rotation_sine * dx + centre[1]);
        });
    case Kind::Mandelbrot: return each_pixel(frames, mandelbrot);
    case Kind::Yuv420ToRgba: return whole(yuv420_to_rgba);
    case Kind::V210ToRgba: return whole(v210_to_rgba);
    case Kind::Transpose:
        return [=] {
            if (frames.in.shape.format == Format::Rgba) return transpose<uint32_t>(frames, 0, width, height);
            for (int n = 0; n < 3; ++n)
                transpose<uint8_t>(frames, n, n == 0 ? width : width / 2, n == 0 ? height : height / 2);
        };
    case Kind::Histeq: return whole(histeq);
    case Kind::MatrixOnYuv: return whole(matrix_on_yuv);
    default: return {};
    }
}

const Peer peer("C++", prepare);

}  // namespace

#if !SHD_BENCH_IS_AVX2
Runner prepare_loops(const Frames& frames) { return prepare(frames); }

void cpp_polynomial(std::span<const float> in, std::span<float> out) {
    std::transform(in.begin(), in.end(), out.begin(), [](float x) {
        float sum = 0;
        for (const float factor : polynomial) sum = sum * x + factor;
        return sum;
    });
}
#endif

}  // namespace shd::bench
