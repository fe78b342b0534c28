#pragma once

#include <array>

#include "job.h"
#include "shd/image.hpp"

namespace shd {

/// A plane is rows of elements of `element` bytes, and sample x of a component starts `bit` bits after
/// element `step` * x. It may run on into the next element.
struct ComponentLayout {
    uint8_t plane = 0;
    uint8_t element = 0;  ///< 0 if the format lacks this component
    uint8_t step = 1;
    uint8_t bit = 0;

    explicit operator bool() const { return element != 0; }
};

struct FormatInfo {
    std::string_view name;
    Traits traits;
    std::array<ComponentLayout, 4> components;  ///< red, green and blue, or Y, Cb and Cr; then alpha
    int code_bits = traits.depth;               ///< the samples run from 0 to 2^code_bits - 1, if they are not RGB

    /// How many times a component's columns or rows are halved.
    int shift(size_t component, size_t axis) const {
        return (component == 1 || component == 2) && traits.subsampling > axis ? 1 : 0;
    }
    int samples(const Shape& shape, size_t component, size_t axis) const {
        return (((axis == 0 ? shape.width : shape.height) - 1) >> shift(component, axis)) + 1;
    }

    /// The last component in a plane, which has the widest step.
    size_t widest_in(int plane) const;
};

const FormatInfo& info(Format format);

/// Formats without a name, which only the runtime sees.
constexpr Format byte_pairs{static_cast<uint8_t>(Format::Sand128) + 1};
constexpr Format short_pairs{static_cast<uint8_t>(byte_pairs) + 1};
constexpr Format floats{static_cast<uint8_t>(short_pairs) + 1};
constexpr Format float_codes{static_cast<uint8_t>(floats) + 1};  ///< Y, Cb and Cr on their way to being packed
constexpr Format words{static_cast<uint8_t>(float_codes) + 1};

/// The codes of a planar format without alpha, as floats that are neither rounded nor clamped.
Format unrounded(Traits::Model model, Traits::Subsampling subsampling, int code_bits);

constexpr int sand_column_bytes = 128;

/// Kernels store only to rows. A picture in columns is drawn in this shape, and `transfer` deals it out.
Shape drawable(Shape shape);
/// The bytes between the columns of each plane; zeros for a picture in rows.
std::array<int32_t, 2> column_strides_of(const ImageView& picture);
/// A frame without gaps, and without pixels.
ImageView layout_of(const Shape& shape);

/// The first plane, as 32-bit words.
Shape as_words(const Shape& shape);

/// A plane of a picture as back ends see it. They never write to a source.
jit::Plane plane_of(const ImageView& picture, int plane);
jit::Plane plane_of_words(const ImageView& picture, int plane);

/// Whether `plane_alone` can look at its planes.
bool has_plain_planes(Format format);

/// The shape of one plane, as a picture of its own.
Shape plane_alone(const Shape& shape, int plane);

/// Where a chroma sample lies along an axis: -1 on the first of its pixels, 0 between them and 1 on the second.
int site_along(Siting siting, size_t axis);

}  // namespace shd
