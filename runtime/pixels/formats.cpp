#include "pixels/formats.h"

#include <algorithm>

namespace shd {
namespace {

// clang-format off
constexpr FormatInfo formats[] = {
    {Format::Rgba,     "rgba",       8,  {{{0, 1, 0, 0}, {0, 1, 0, 8},  {0, 1, 0, 16}, {0, 1, 0, 24}}}},
    {Format::Rgba64,   "rgba64le",   16, {{{0, 2, 0, 0}, {0, 2, 0, 16}, {0, 2, 1, 0},  {0, 2, 1, 16}}}},
    {Format::RgbaF32,  "rgbaf32",    32, {{{0, 4, 0},    {0, 4, 1},     {0, 4, 2},     {0, 4, 3}}}},
    {Format::GbrapF32, "gbrapf32le", 32, {{{2},          {0},           {1},           {3}}}},
};
// clang-format on

}  // namespace

const FormatInfo& info(Format format) { return formats[static_cast<size_t>(format)]; }

std::string_view name_of(Format format) { return info(format).name; }

std::optional<Format> format_named(std::string_view name) {
    for (const FormatInfo& entry : formats)
        if (entry.name == name) return entry.format;
    return std::nullopt;
}

std::vector<Format> all_formats() {
    std::vector<Format> all;
    for (const FormatInfo& entry : formats) all.push_back(entry.format);
    return all;
}

bool Shape::is_within_limits() const {
    return std::min(width, height) > 0 && std::max(width, height) <= largest_side &&
           int64_t{width} * height <= most_pixels;
}

int Shape::plane_count() const { return info(format).components.back().plane + 1; }
size_t Shape::row_bytes(int /*plane*/) const { return sizeof(uint32_t) * info(format).components[0].step * width; }
int Shape::rows(int /*plane*/) const { return height; }

size_t Shape::bytes() const {
    size_t total = 0;
    for (int plane = 0; plane < plane_count(); ++plane) total += row_bytes(plane) * rows(plane);
    return total;
}

void Image::assign(const ImageView& source) {
    if (source.shape != shape_) *this = Image(source.shape);
    const MutableImageView copy = view();
    for (int plane = 0; plane < shape_.plane_count(); ++plane)
        for (ptrdiff_t y = 0; y < shape_.rows(plane); ++y)
            std::copy_n(source.planes[plane].data + y * source.planes[plane].stride, shape_.row_bytes(plane),
                        copy.planes[plane].data + y * copy.planes[plane].stride);
}

jit::Plane plane_of(const ImageView& picture, int plane) {
    return {const_cast<std::byte*>(picture.planes[plane].data), picture.planes[plane].stride,
            static_cast<uint32_t>(picture.shape.row_bytes(plane) / sizeof(uint32_t)),
            static_cast<uint32_t>(picture.shape.rows(plane))};
}

}  // namespace shd
