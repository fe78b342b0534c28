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
    default: return each(in);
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
