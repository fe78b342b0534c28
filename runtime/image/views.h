#pragma once

#include "shd/image.hpp"
#include "shd/result.hpp"

/// Checks of the caller's memory.
namespace shd {

void check_shape(const Shape& shape, std::string_view what, Error::Cause cause = Error::Cause::Argument);
void check_view(const ImageView& picture, std::string_view what, bool is_written = false);

/// As slices, one below the other. A Hald picture has the same pixels in longer rows, and is copied if they have gaps.
/// A `depth` of 0 is for a cube.
ImageView as_volume(ImageView picture, int depth, std::string_view what, Image& without_gaps);

/// From the lowest address of some rows to past the highest, with the gaps between them.
struct AddressRange {
    intptr_t low = 0;
    intptr_t high = 0;

    static AddressRange of(const void* first, ptrdiff_t stride, size_t rows, size_t row_bytes);
    bool meets(const AddressRange& other) const { return low < other.high && other.low < high; }
};

/// By plane. Those that the format lacks meet nothing.
std::array<AddressRange, 4> addresses_of(const ImageView& picture);
bool overlaps(const ImageView& picture, std::span<const AddressRange> others);

}  // namespace shd
