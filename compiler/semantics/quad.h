#pragma once

#include <array>

#include "ir/term.h"

namespace shd::semantics {

/// A value at each corner of the quad: top left, top right, bottom left, bottom right.
using Corners = std::array<ir::Term, 4>;

/// Rasterises the parallelogram that a vertex shader has placed.
class Quad {
public:
    /// The corners are in clip space, and the size of the target in pixels.
    Quad(const Corners& clip_x, const Corners& clip_y, ir::Term width, ir::Term height);

    /// In perspective.
    Quad(const Corners& clip_x, const Corners& clip_y, const Corners& clip_w, ir::Term width, ir::Term height);

    ir::Term covers_pixel() const { return covers_pixel_; }

    /// As over a strip of two triangles.
    ir::Term interpolate(const Corners& value) const;

private:
    void locate(const Corners& x, const Corners& y, const std::array<ir::Term, 2>& pixel);

    ir::Term across_;
    ir::Term down_;
    ir::Term covers_pixel_;
};

}  // namespace shd::semantics
