#pragma once

#include "image/formats.h"
#include "pixels/keys.h"

/// A pass stores straight to the planes that hold nothing subsampled. What belongs in the others goes, as floats, to
/// three planes of codes. Later stages read those as their first texture, and have the pass's uniforms.
namespace shd {

/// Among the targets of the pass: Y, or the weight of the chroma if it has one; and then Cb and Cr.
constexpr uint32_t first_plane_of_codes = ir::planes_per_texture;

/// Emits the stores of a pixel with straight alpha, to the planes from `first_plane` on.
void write_pixel(const Rgba& colour, const TargetKey& target, uint32_t first_plane);

/// Whether the planes of codes go through `chroma_rows_program`.
bool filters_chroma_rows(const PixelKey& pixels);
/// Halves the rows of Cb and Cr.
ir::Program chroma_rows_program(const PixelKey& pixels);

/// Reduces what is left to reduce, and stores the subsampled planes.
ir::Program packing_program(const PixelKey& pixels);
/// The columns and rows that it runs over.
std::array<uint32_t, 2> packing_grid(const Shape& shape);

}  // namespace shd
