#include "image/views.h"

#include <algorithm>
#include <cmath>

#include "base/fault.h"

namespace shd {

void check_shape(const Shape& shape, std::string_view what, Error::Cause cause) {
    check_choice(shape.tags.matrix, Matrix::Bt2020, "matrix");
    check_choice(shape.tags.range.value_or(Range{}), Range::Full, "range");
    check_choice(shape.tags.siting, Siting::Bottom, "siting");
    check_choice(shape.tags.scan, Scan::BottomFieldFirst, "scan");
    if (!(shape.tags.colours.peak >= 0)) reject("the peak of {} is {}", what, shape.tags.colours.peak);
    if (shape.format > Format::Sand128) reject("{} has no known format", what);
    if (!shape.is_within_limits())
        fail(cause, "{} is {}x{}, but a picture has 1 to {} pixels a side and at most {} in all", what, shape.width,
             shape.height, largest_side, most_pixels);
}

void check_view(const ImageView& picture, std::string_view what, bool is_written) {
    constexpr ptrdiff_t largest_stride = ptrdiff_t{1} << 40;
    const Shape& shape = picture.shape;
    check_shape(shape, what);
    for (int n = 0; n < shape.plane_count(); ++n) {
        const auto [data, stride] = picture.planes[n];
        if (data == nullptr) reject("plane {} of {} has no data", n, what);
        const size_t least = n > 0 || is_written ? shape.row_bytes(n) : shape.least_stride();
        if (stride < -largest_stride || stride > largest_stride) reject("the stride of {} is {}", what, stride);
        if (shape.rows(n) > 1 && static_cast<size_t>(std::abs(stride)) < least)
            reject("the stride of {} is {}, but its rows have {} bytes", what, stride, least);
        if (shape.format == Format::Sand128 && (stride <= 0 || stride % 2 != 0 || stride > INT32_MAX / shape.rows(n)))
            reject("the columns of {} are {} bytes apart, which must be even, positive and 2 GiB in all at most", what,
                   stride);
    }
}

ImageView as_volume(ImageView picture, int depth, std::string_view what, Image& without_gaps) {
    Shape& shape = picture.shape;
    if (depth != 0 && shape.height % depth != 0)
        reject("'{}' has {} slices, so its picture cannot be {} rows high", what, depth, shape.height);
    if (depth != 0 || shape.height == shape.width * shape.width) return picture;

    const auto level = static_cast<int>(std::lround(std::cbrt(shape.width)));
    if (shape.height != shape.width || level * level * level != shape.width)
        reject(
            "'{}' is a cube, so it takes a LUT, a Hald picture, or square slices one below the other, and no picture "
            "of {}x{}",
            what, shape.width, shape.height);
    if (shape.height * level > largest_side) reject("'{}' takes Hald pictures up to level 13, not {}", what, level);
    if (traits_of(shape.format).subsampling != Traits::None)
        reject("the Hald picture for '{}' must not be subsampled", what);
    for (int n = 0; n < shape.plane_count(); ++n)
        if (picture.planes[n].stride != static_cast<ptrdiff_t>(shape.row_bytes(n))) {
            without_gaps.assign(picture);
            picture = without_gaps.view();
        }
    for (int n = 0; n < shape.plane_count(); ++n) picture.planes[n].stride /= level;
    shape.width /= level;
    shape.height *= level;
    return picture;
}

AddressRange AddressRange::of(const void* first, ptrdiff_t stride, size_t rows, size_t row_bytes) {
    if (rows == 0) return {};
    const auto top = reinterpret_cast<intptr_t>(first);
    const intptr_t bottom = top + stride * static_cast<ptrdiff_t>(rows - 1);
    return {std::min(top, bottom), std::max(top, bottom) + static_cast<ptrdiff_t>(row_bytes)};
}

std::array<AddressRange, 4> addresses_of(const ImageView& picture) {
    std::array<AddressRange, 4> planes;
    const Shape& shape = picture.shape;
    for (int n = 0; n < shape.plane_count(); ++n)
        planes[n] =
            AddressRange::of(picture.planes[n].data, picture.planes[n].stride, shape.rows(n), shape.row_bytes(n));
    return planes;
}

bool overlaps(const ImageView& picture, std::span<const AddressRange> others) {
    for (const AddressRange& plane : addresses_of(picture))
        for (const AddressRange& other : others)
            if (plane.meets(other)) return true;
    return false;
}

}  // namespace shd
