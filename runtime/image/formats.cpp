#include "image/formats.h"

#include <algorithm>
#include <utility>

namespace shd {
namespace {

using enum Traits::Model;
using enum Traits::Subsampling;

constexpr uint8_t bytes_for(int depth) { return depth > 8 ? 2 : 1; }

constexpr FormatInfo gray(std::string_view name, int depth) { return {name, {Gray, depth}, {{{0, bytes_for(depth)}}}}; }

constexpr FormatInfo planar(std::string_view name, Traits::Subsampling subsampling, int depth) {
    const bool has_alpha = name.starts_with("yuva");
    FormatInfo format{name, {Yuv, depth, has_alpha, subsampling}, {}};
    for (int n = 0; n < (has_alpha ? 4 : 3); ++n) format.components[n] = {static_cast<uint8_t>(n), bytes_for(depth)};
    return format;
}

/// `order` gives the place in a pixel of red, green, blue and perhaps alpha.
constexpr FormatInfo packed(std::string_view name, std::string_view order, int depth, bool is_float = false) {
    FormatInfo format{name, {Rgb, depth, order.size() == 4, None, is_float}, {}};
    for (size_t n = 0; n < order.size(); ++n)
        format.components[n] = {0, static_cast<uint8_t>(order.size()), static_cast<uint8_t>(depth / 8),
                                static_cast<uint8_t>((order[n] - '0') * depth)};
    return format;
}

// In the order of `Format`.
// clang-format off
constexpr FormatInfo formats[] = {
    packed("rgba", "0123", 8), packed("bgra", "2103", 8), packed("argb", "1230", 8),
    packed("rgb24", "012", 8), packed("bgr24", "210", 8), packed("rgb48le", "012", 16), packed("rgba64le", "0123", 16),
    packed("rgbaf16", "0123", 16, true), packed("rgbaf32", "0123", 32, true), packed("rgbf32", "012", 32, true),
    {"gbrp",       {Rgb, 8},                    {{{2, 1}, {0, 1}, {1, 1}}}},
    {"gbrapf32le", {Rgb, 32, true, None, true}, {{{2, 4}, {0, 4}, {1, 4}, {3, 4}}}},
    gray("gray", 8), gray("gray10le", 10), gray("gray12le", 12), gray("gray16le", 16),
    {"grayf32le",  {Gray, 32, false, None, true}, {{{0, 4}}}, 1},
    planar("yuv420p",  Both,   8), planar("yuv420p10le",  Both,   10), planar("yuv420p12le",  Both,   12), planar("yuv420p16le",  Both,   16),
    planar("yuva420p", Both,   8), planar("yuva420p10le", Both,   10), planar("yuva420p12le", Both,   12), planar("yuva420p16le", Both,   16),
    planar("yuv422p",  Across, 8), planar("yuv422p10le",  Across, 10), planar("yuv422p12le",  Across, 12), planar("yuv422p16le",  Across, 16),
    planar("yuva422p", Across, 8), planar("yuva422p10le", Across, 10), planar("yuva422p12le", Across, 12), planar("yuva422p16le", Across, 16),
    planar("yuv444p",  None,   8), planar("yuv444p10le",  None,   10), planar("yuv444p12le",  None,   12), planar("yuv444p16le",  None,   16),
    planar("yuva444p", None,   8), planar("yuva444p10le", None,   10), planar("yuva444p12le", None,   12), planar("yuva444p16le", None,   16),
    {"nv12",    {Yuv, 8,  false, Both},   {{{0, 1},       {1, 2},       {1, 2, 1, 8}}}},
    {"p010le",  {Yuv, 10, false, Both},   {{{0, 2, 1, 6}, {1, 4, 1, 6}, {1, 4, 1, 22}}}},
    {"uyvy422", {Yuv, 8,  false, Across}, {{{0, 2, 1, 8}, {0, 2, 2, 0}, {0, 2, 2, 16}}}},
    {"yuyv422", {Yuv, 8,  false, Across}, {{{0, 2, 1, 0}, {0, 2, 2, 8}, {0, 2, 2, 24}}}},
    {"v210",    {Yuv, 10, false, Across}, {{{0, 4},       {0, 4},       {0, 4}}}},  // the rest is in v210.hlsli
    {"sand128", {Yuv, 8,  false, Both},   {{{0, 1},       {1, 2},       {1, 2, 1, 8}}}},
    {"", {Rgb, 8},                      {{{0, 2}, {0, 2, 1, 8}}}},
    {"", {Rgb, 16},                     {{{0, 4}, {0, 4, 1, 16}}}},
    {"", {Gray, 32, false, None, true}, {{{0, 4}}}},
    {"", {Yuv, 32, false, None, true},  {{{0, 4}, {1, 4}, {2, 4}}}},
    {"", {Rgb, 32},                     {{{0, 4}}}},
};
// clang-format on
static_assert(std::size(formats) == static_cast<size_t>(words) + 1);

constexpr FormatInfo float_gray(int bits) { return {"", {Gray, 32, false, None, true}, {{{0, 4}}}, bits}; }
constexpr FormatInfo float_yuv(Traits::Subsampling subsampling, int bits) {
    return {"", {Yuv, 32, false, subsampling, true}, {{{0, 4}, {1, 4}, {2, 4}}}, bits};
}

// They are numbered after all others.
// clang-format off
constexpr std::array unrounded_formats{
    float_gray(8),  float_yuv(None, 8),  float_yuv(Across, 8),  float_yuv(Both, 8),
    float_gray(10), float_yuv(None, 10), float_yuv(Across, 10), float_yuv(Both, 10),
    float_gray(12), float_yuv(None, 12), float_yuv(Across, 12), float_yuv(Both, 12),
    float_gray(16), float_yuv(None, 16), float_yuv(Across, 16), float_yuv(Both, 16),
};
// clang-format on

template <class Test> std::optional<Format> find_format(Test test) {
    const auto* const end = formats + static_cast<size_t>(byte_pairs);
    const auto* const found = std::find_if(formats + 0, end, test);
    return found == end ? std::nullopt : std::optional(static_cast<Format>(found - formats));
}

constexpr size_t divide_up(size_t a, size_t b) { return (a + b - 1) / b; }

/// As if the plane were not cut into columns.
size_t bytes_across(const Shape& shape, int plane) {
    const FormatInfo& format = info(shape.format);
    const size_t n = format.widest_in(plane);
    return size_t{format.components[n].element} * format.components[n].step * format.samples(shape, n, 0);
}

int rows_down(const Shape& shape, int plane) {
    return info(shape.format).samples(shape, info(shape.format).widest_in(plane), 1);
}

}  // namespace

size_t FormatInfo::widest_in(int plane) const {
    size_t n = components.size() - 1;
    while (n > 0 && (!components[n] || components[n].plane != plane)) --n;
    return n;
}

/// Callers can cast any number to a format, and what they then pass on is refused.
const FormatInfo& info(Format format) {
    const auto number = static_cast<size_t>(format);
    return number < std::size(formats)
               ? formats[number]
               : unrounded_formats[std::min(number - std::size(formats), unrounded_formats.size() - 1)];
}

Format unrounded(Traits::Model model, Traits::Subsampling subsampling, int code_bits) {
    if (code_bits == info(Format::GrayF32).code_bits) return Format::GrayF32;
    const auto* const found = std::ranges::find_if(unrounded_formats, [&](const FormatInfo& format) {
        return format.traits.model == model && format.traits.subsampling == subsampling &&
               format.code_bits == code_bits;
    });
    return static_cast<Format>(std::ssize(formats) + (found - unrounded_formats.begin()));
}

std::string_view name_of(Format format) { return info(format).name; }
Traits traits_of(Format format) { return info(format).traits; }

std::optional<Format> format_named(std::string_view name) {
    return find_format([&](const FormatInfo& format) { return format.name == name; });
}

std::optional<Format> format_with(const Traits& traits) {
    return find_format([&](const FormatInfo& format) { return format.traits == traits; });
}

std::vector<Format> all_formats() {
    std::vector<Format> all;
    for (uint8_t n = 0; Format{n} != byte_pairs; ++n) all.push_back(Format{n});
    return all;
}

bool Shape::is_within_limits() const {
    return std::min(width, height) > 0 && std::max(width, height) <= largest_side &&
           int64_t{width} * height <= most_pixels;
}

Range Shape::range() const {
    const Traits::Model model = traits_of(format).model;
    return model == Rgb || format == Format::GrayF32
               ? Range::Full
               : tags.range.value_or(model == Gray ? Range::Full : Range::Limited);
}

int Shape::plane_count() const {
    int last = 0;
    for (const ComponentLayout& component : info(format).components) last = std::max<int>(last, component.plane);
    return last + 1;
}

size_t Shape::row_bytes(int plane) const {
    if (format == Format::V210) return 128 * divide_up(width, 48);
    return format == Format::Sand128 ? size_t{sand_column_bytes} * rows_down(*this, plane) : bytes_across(*this, plane);
}

size_t Shape::least_stride() const { return format == Format::V210 ? 16 * divide_up(width, 6) : row_bytes(0); }

int Shape::rows(int plane) const {
    return format == Format::Sand128 ? static_cast<int>(divide_up(width, sand_column_bytes)) : rows_down(*this, plane);
}

size_t Shape::bytes() const {
    size_t total = 0;
    for (int plane = 0; plane < plane_count(); ++plane) total += row_bytes(plane) * rows(plane);
    return total;
}

jit::Plane plane_of(const ImageView& picture, int plane) {
    const Shape& shape = picture.shape;
    const uint32_t element = info(shape.format).components[info(shape.format).widest_in(plane)].element;
    auto [data, stride] = picture.planes[plane];
    size_t row_bytes = shape.row_bytes(plane);
    if (shape.format == Format::V210) row_bytes = shape.least_stride();
    // One row of all the columns is a long row with gaps, and the next starts 128 bytes on.
    if (shape.format == Format::Sand128)
        row_bytes = (shape.rows(plane) - 1) * std::exchange(stride, sand_column_bytes) + sand_column_bytes;
    return {const_cast<std::byte*>(data), stride, static_cast<uint32_t>(row_bytes / element),
            static_cast<uint32_t>(rows_down(shape, plane)), element};
}

Shape as_words(const Shape& shape) { return {static_cast<int>(shape.least_stride() / 4), shape.rows(0), words}; }

jit::Plane plane_of_words(const ImageView& picture, int plane) {
    return plane_of({as_words(plane == 0 ? picture.shape : plane_alone(picture.shape, plane)), {picture.planes[plane]}},
                    0);
}

Shape drawable(Shape shape) {
    if (shape.format == Format::Sand128) shape.format = Format::Nv12;
    return shape;
}

std::array<int32_t, 2> column_strides_of(const ImageView& picture) {
    if (picture.shape.format != Format::Sand128) return {};
    return {static_cast<int32_t>(picture.planes[0].stride), static_cast<int32_t>(picture.planes[1].stride)};
}

ImageView layout_of(const Shape& shape) {
    ImageView view{shape};
    for (int n = 0; n < shape.plane_count(); ++n) view.planes[n].stride = static_cast<ptrdiff_t>(shape.row_bytes(n));
    return view;
}

bool has_plain_planes(Format format) {
    return format != Format::Sand128 && (traits_of(format).model != Yuv || info(format).components[1].plane != 0);
}

Shape plane_alone(const Shape& shape, int plane) {
    if (shape.plane_count() == 1) return {shape.width, shape.height, shape.format};
    const FormatInfo& format = info(shape.format);
    const size_t n = format.widest_in(plane);
    const int depth = shape.format == Format::P010 ? 16 : format.traits.depth;
    const bool holds_pairs = format.components[1].plane == plane && format.components[2].plane == plane;
    const Format alone = holds_pairs ? (depth == 8 ? byte_pairs : short_pairs)
                         : depth != format.code_bits && format.traits.is_float
                             ? unrounded(Gray, None, format.code_bits)
                             : format_with({Gray, depth}).value_or(floats);
    return {format.samples(shape, n, 0), format.samples(shape, n, 1), alone};
}

int site_along(Siting siting, size_t axis) {
    const auto number = static_cast<int>(siting);
    return axis == 0 ? number % 2 - 1 : std::array{0, -1, 1}[number / 2];
}

}  // namespace shd
