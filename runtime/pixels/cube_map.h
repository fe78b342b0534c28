#pragma once

#include "ir/term.h"
#include "semantics/module.h"

namespace shd {

using Direction = std::array<ir::Term, 3>;

/// The texels that a direction reads in a picture of the faces +X, -X, +Y, -Y, +Z and -Z, one below the other.
struct CubeFootprint {
    std::vector<std::array<ir::Term, 2>> places;  ///< one, or two rows of two; always within the picture
    std::array<ir::Term, 2> weights{};            ///< of the second column and the second row
};

/// `size` is that of the picture, as floats.
CubeFootprint find_cube_footprint(const Direction& direction, const std::array<ir::Term, 2>& size,
                                  semantics::Filter filter);

}  // namespace shd
