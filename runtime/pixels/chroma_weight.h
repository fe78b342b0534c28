#pragma once

#include "image/formats.h"
#include "pixels/keys.h"

/// Chroma that is filtered beside an alpha is weighted by it, or a cut-out would get a fringe of the colour that it
/// hides.
namespace shd {

inline bool weighs_chroma(const PixelKey& pixels) {
    return pixels.filters_chroma && traits_of(pixels.format).has_alpha;
}

/// Never 0, so that an area which is all transparent keeps its own colour.
inline ir::Term chroma_weight(ir::Term alpha) { return max(min(1.0F, alpha), 0x1p-12F); }

}  // namespace shd
