// What the everyday filters should give, plane by plane, in doubles.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "work.h"

namespace shd::bench {
namespace {

/// One component of a picture. Beyond its edges it repeats them.
struct Samples {
    int columns = 0;
    int rows = 0;
    std::vector<double> values = std::vector<double>(size_t{1} * columns * rows);

    template <class Formula> static Samples of(int columns, int rows, Formula formula) {
        Samples made{columns, rows};
        for (int n = 0; n < columns * rows; ++n) made.values[n] = formula(n % columns, n / columns);
        return made;
    }
    double operator()(int x, int y) const {
        return values[std::clamp(y, 0, rows - 1) * columns + std::clamp(x, 0, columns - 1)];
    }
};

int step_of(const Shape& shape, int component) {
    return component > 0 && traits_of(shape.format).subsampling != Traits::None ? 2 : 1;
}

template <class Byte> Byte* place_of(const BasicImageView<Byte>& view, int component, ptrdiff_t x, ptrdiff_t y) {
    const Format format = view.shape.format;
    const auto& plane = view.planes[std::min(component, view.shape.plane_count() - 1)];
    Byte* const row = plane.data + y * plane.stride;
    if (format == Format::Rgba) return row + 4 * x + component;
    if (format == Format::Nv12 && component > 0) return row + 2 * x + component - 1;
    return row + (format == Format::Yuv420p10 ? 2 * x : x);
}

/// In codes of 8 bits.
Samples samples_of(const ImageView& view, int component) {
    const int step = step_of(view.shape, component);
    return Samples::of(view.shape.width / step, view.shape.height / step, [&](int x, int y) {
        const std::byte* const place = place_of(view, component, x, y);
        const double low = std::to_integer<int>(place[0]);
        return view.shape.format == Format::Yuv420p10 ? (low + 256 * std::to_integer<int>(place[1])) / 4 : low;
    });
}

/// Filters the rows, and gives them as columns. New sample n lies at `first` + n * `spacing`.
template <class Kernel>
Samples filtered(const Samples& in, int count, double first, double spacing, double reach, Kernel kernel) {
    Samples out{in.rows, count};
    std::vector<double> weights;
    for (int n = 0; n < count; ++n) {
        const double centre = first + n * spacing;
        const auto start = static_cast<int>(std::ceil(centre - reach));
        weights.clear();
        double total = 0;
        for (int x = start; x <= centre + reach; ++x) total += weights.emplace_back(kernel(std::abs(x - centre)));
        for (int y = 0; y < in.rows; ++y)
            for (int x = start; const double weight : weights)
                out.values[n * in.rows + y] += in(x++, y) * weight / total;
    }
    return out;
}

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }
double lanczos(double x) { return sinc(x) * sinc(x / 3); }
double catmull_rom(double x) {
    return x < 1 ? 1.5 * x * x * x - 2.5 * x * x + 1 : -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2;
}

/// `site` is where a sample lies within its own width.
Samples resized(const Samples& in, int count, double site, Kind kind) {
    const double ratio = 1.0 * in.columns / count;
    const double widening = std::max(ratio, 1.0);
    return filtered(in, count, site * ratio - site, ratio, (kind == Kind::Lanczos ? 3 : 2) * widening,
                    [&](double x) { return (kind == Kind::Lanczos ? lanczos : catmull_rom)(x / widening); });
}

Samples blurred(const Samples& in, double sigma) {
    return filtered(in, in.columns, 0, 1, 5 * sigma, [&](double x) { return std::exp(-x * x / (2 * sigma * sigma)); });
}

/// Chroma is repeated and then averaged.
Samples overlaid(const Samples& in, const ImageView& logo, int component) {
    const std::array top{samples_of(logo, 0), samples_of(logo, 1), samples_of(logo, 2), samples_of(logo, 3)};
    const int step = component == 0 ? 1 : 2;
    const auto change = [&](int x, int y, double below) {
        if (x < 0 || y < 0 || x >= logo.shape.width || y >= logo.shape.height) return 0.0;
        const double luma = 0.2126 * top[0](x, y) + 0.7152 * top[1](x, y) + 0.0722 * top[2](x, y);
        const double code = component == 0   ? luma / luma_gain + 16
                            : component == 1 ? (top[2](x, y) - luma) / chroma_gains[2][0] + 128
                                             : (top[0](x, y) - luma) / chroma_gains[0][1] + 128;
        return (code - below) * top[3](x, y) / 255;
    };
    return Samples::of(in.columns, in.rows, [&](int x, int y) {
        double sum = 0;
        for (int n = 0; n < step * step; ++n)
            sum += change(step * x + n % step - logo_position[0], step * y + n / step - logo_position[1], in(x, y));
        return in(x, y) + sum / (step * step);
    });
}

using Rgb = std::array<double, 3>;

Rgb looked_up(const Rgb& colour) {
    Rgb c = colour;
    for (double& channel : c) channel = std::clamp(channel, 0.0, 1.0);
    return {c[0] * (0.7 + 0.3 * c[1]), c[1] * (0.7 + 0.3 * c[2]), c[2] * (0.7 + 0.3 * c[0])};
}

/// SMPTE ST 2084, in nits.
double from_pq(double code) {
    const double root = std::pow(std::max(code, 0.0), 1 / 78.84375);
    return 10000 * std::pow(std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
}

double to_pq(double nits) {
    const double root = std::pow(nits / 10000, 0.1593017578125);
    return std::pow((0.8359375 + 18.8515625 * root) / (1 + 18.6875 * root), 78.84375);
}

/// From 1000 nits to 203, with the matrix of ITU-R BT.2407 and the spline of BT.2390.
Rgb tone_mapped(const Rgb& code) {
    const auto [r, g, b] = Rgb{from_pq(code[0]), from_pq(code[1]), from_pq(code[2])};
    Rgb c{1.660491 * r - 0.587641 * g - 0.072850 * b, -0.124551 * r + 1.132900 * g - 0.008349 * b,
          -0.018151 * r - 0.100579 * g + 1.118730 * b};
    const double gray = std::max(0.2126 * c[0] + 0.7152 * c[1] + 0.0722 * c[2], 1e-7);
    if (const double excess = 0.05 - std::ranges::min(c) / gray; excess > 0)
        for (double& channel : c)
            channel = std::lerp(gray, channel, (0.95 + excess / (1 + excess / 0.05)) / (0.95 + excess));
    const double largest = std::max(std::ranges::max(c), 1e-7);
    const double top = to_pq(203) / to_pq(1000);
    const double knee = 1.5 * top - 0.5;
    const double t = std::min((to_pq(largest) / to_pq(1000) - knee) / (1 - knee), 1.0);
    const double bent = (2 * t * t * t - 3 * t * t + 1) * knee + (t * t * t - 2 * t * t + t) * (1 - knee) +
                        (3 * t * t - 2 * t * t * t) * top;
    const double scale = t > 0 ? from_pq(bent * to_pq(1000)) / largest : 1;
    for (double& channel : c) channel = std::pow(std::max(channel, 0.0) * scale / 203, 1 / 2.4);
    return c;
}

/// From 4:2:0 to that of BT.709. Chroma is repeated and then averaged.
Samples recoloured(const ImageView& in, int component, Rgb (*map)(const Rgb&)) {
    const std::array planes{samples_of(in, 0), samples_of(in, 1), samples_of(in, 2)};
    const auto [red, blue] =
        in.shape.tags.matrix == Matrix::Bt2020 ? std::pair(0.2627, 0.0593) : std::pair(0.2126, 0.0722);
    const auto code_at = [&, red = red, blue = blue](int x, int y) {
        const double luma = (planes[0](x, y) - 16) / 219;
        const double r = luma + (planes[2](x / 2, y / 2) - 128) / 112 * (1 - red);
        const double b = luma + (planes[1](x / 2, y / 2) - 128) / 112 * (1 - blue);
        const Rgb c = map({r, (luma - red * r - blue * b) / (1 - red - blue), b});
        const double made = 0.2126 * c[0] + 0.7152 * c[1] + 0.0722 * c[2];
        return component == 0 ? 16 + 219 * made
                              : 128 + 112 * (component == 1 ? (c[2] - made) / 0.9278 : (c[0] - made) / 0.7874);
    };
    const int step = step_of(in.shape, component);
    return Samples::of(planes[component].columns, planes[component].rows, [&](int x, int y) {
        double sum = 0;
        for (int n = 0; n < step * step; ++n) sum += code_at(step * x + n % step, step * y + n / step);
        return sum / (step * step);
    });
}

Samples result_of(const Frames& frames, int component) {
    const Samples in = samples_of(frames.in, component);
    const int step = step_of(frames.in.shape, component);
    const auto each = [&](auto formula) { return Samples::of(in.columns, in.rows, formula); };
    const auto cross = [&](int x, int y) { return in(x - 1, y) + in(x + 1, y) + in(x, y - 1) + in(x, y + 1); };
    switch (frames.kind) {
    case Kind::Bicubic:
    case Kind::Lanczos:
        return resized(resized(in, frames.out.shape.width / step, 0.5 / step, frames.kind),
                       frames.out.shape.height / step, 0.5, frames.kind);
    case Kind::Blur: return blurred(blurred(in, frames.sigma / step), frames.sigma / step);
    case Kind::SharpenPlanes:
        return each([&](int x, int y) { return in(x, y) + (4 * in(x, y) - cross(x, y)) / (2 * step * step); });
    case Kind::Overlay: return overlaid(in, frames.second, component);
    case Kind::Mirror: return each([&](int x, int y) { return in(in.columns - 1 - x, y); });
    case Kind::Gain: return each([&](int x, int y) { return in(x, y) * gain; });
    case Kind::Blend:
        return each([&, other = samples_of(frames.second, component)](int x, int y) {
            return std::lerp(in(x, y), other(x, y), blend_share);
        });
    case Kind::Smooth:
        return each([&](int x, int y) {
            return (4 * in(x, y) + 2 * cross(x, y) + in(x - 1, y - 1) + in(x + 1, y - 1) + in(x - 1, y + 1) +
                    in(x + 1, y + 1)) /
                   16;
        });
    case Kind::Lut: return recoloured(frames.in, component, looked_up);
    case Kind::Tonemap: return recoloured(frames.in, component, tone_mapped);
    default: return each(in);  // as a still picture is when it has been deinterlaced
    }
}

}  // namespace

void apply_formula(const Frames& frames) {
    const Format format = frames.out.shape.format;
    for (int component = 0; component < (format == Format::Gray ? 1 : format == Format::Rgba ? 4 : 3); ++component) {
        const Samples result = result_of(frames, component);
        for (int y = 0; y < result.rows; ++y)
            for (int x = 0; x < result.columns; ++x)
                *place_of(frames.out, component, x, y) =
                    static_cast<std::byte>(std::lround(std::clamp(result(x, y), 0.0, 255.0)));
    }
}

}  // namespace shd::bench
