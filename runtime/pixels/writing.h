#pragma once

#include "pixels/formats.h"
#include "pixels/variant.h"

namespace shd {

/// A pass stores straight to the planes that hold nothing subsampled. What belongs in the others goes,
/// as floats, to a strip of a few rows, which a second kernel packs while it is in the cache.
constexpr uint32_t strip_rows = 4;
/// Y, Cb and Cr follow this one: as targets of the pass, and as sources of the packing kernel.
constexpr uint32_t first_strip_plane = ir::planes_per_texture;

/// Emits the stores of a pixel with straight alpha.
void write_pixel(const Rgba& colour, const Layout& layout);

/// The second kernel. Its uniforms are the last column and the last row of the picture.
ir::Program packing_program(const Layout& layout);

/// How many pixels it reads on the left of those that it packs.
uint32_t packing_reach(const Layout& layout);

/// The columns and rows that it runs over.
std::array<uint32_t, 2> packing_grid(const Shape& shape);

}  // namespace shd
