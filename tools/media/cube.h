#pragma once

#include "media/streams.h"

/// LUTs in the `.cube` format, as Adobe specifies it and as Resolve extends it.
namespace shd::media {

constexpr size_t largest_cube_file = size_t{1} << 28;
/// Its slices, one below the other, must be a picture.
constexpr int largest_cube_side = 181;

/// The picture is the cube, for colours from 0 to 1. A 1D table, and any other domain, go into its shaper.
Frame read_cube(std::string_view text, const std::string& name);

/// Of floats in RGBA, without gaps.
std::string cube_text(const ImageView& slices);

/// Every colour from 0 to 1, in so many steps each way.
Image identity_cube(int side);

}  // namespace shd::media
