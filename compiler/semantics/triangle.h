#pragma once

#include <array>

#include "ir/term.h"

namespace shd::semantics {

/// Rasterises the triangle that a vertex shader has made from `SV_VertexID`.
class Triangle {
public:
    using Vertices = std::array<ir::Term, 3>;

    /// The vertices are in clip space, and the size of the target in pixels.
    Triangle(const Vertices& clip_x, const Vertices& clip_y, const Vertices& clip_w, ir::Term width, ir::Term height);

    /// None if it is sure to cover every pixel.
    std::optional<ir::Term> covers_pixel() const { return covers_pixel_; }

    /// In perspective.
    ir::Term interpolate(const Vertices& value) const;

private:
    std::array<ir::Term, 2> weights_;  ///< of the second vertex and the third
    std::optional<ir::Term> covers_pixel_;
};

}  // namespace shd::semantics
