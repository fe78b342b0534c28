#include "semantics/quad.h"

namespace shd::semantics {

using namespace ir;

namespace {

/// An axis of the corners, from clip space to 0..1 across the target.
Corners in_target(Corners clip, Term size, unsigned far_corners) {
    for (unsigned n = 0; n < clip.size(); ++n) {
        // Shaders for Direct3D 9 shift their quad by half a pixel, to land where ours already is.
        const float edge = (far_corners >> n & 1) != 0 ? 1 : -1;
        clip[n] = select(abs(clip[n] - edge) * size < 1.5F, edge, clip[n]) * 0.5F + 0.5F;
    }
    return clip;
}

Term cross(Term ax, Term ay, Term bx, Term by) {
    const Term first = ax * by;
    return first - ay * bx;
}

Term is_inside(Term progress) {
    const Term has_started = progress >= 0.0F;
    return has_started & (progress < 1.0F);
}

}  // namespace

Quad::Quad(const Corners& clip_x, const Corners& clip_y, Term width, Term height) {
    Builder& out = *width.builder();
    const Corners x = in_target(clip_x, width, 0b1010);
    const Corners y = in_target({-clip_y[0], -clip_y[1], -clip_y[2], -clip_y[3]}, height, 0b1100);
    locate(x, y, {centre_of({out, out.emit(Op::X)}, width) - x[0], centre_of({out, out.emit(Op::Y)}, height) - y[0]});
}

/// Seen along the ray through the pixel, the quad is a parallelogram again, and the pixel is at the origin.
Quad::Quad(const Corners& clip_x, const Corners& clip_y, const Corners& clip_w, Term width, Term height) {
    Builder& out = *width.builder();
    const std::array ray{centre_of({out, out.emit(Op::X)}, width) * 2.0F - 1.0F,
                         1.0F - centre_of({out, out.emit(Op::Y)}, height) * 2.0F};
    Corners x;
    Corners y;
    for (size_t n = 0; n < x.size(); ++n) {
        x[n] = clip_x[n] - ray[0] * clip_w[n];
        y[n] = clip_y[n] - ray[1] * clip_w[n];
    }
    locate(x, y, {-x[0], -y[0]});
    covers_pixel_ = covers_pixel_ & (interpolate(clip_w) > 0.0F);
}

/// `pixel` counts from the first corner.
void Quad::locate(const Corners& x, const Corners& y, const std::array<Term, 2>& pixel) {
    const std::array top{x[1] - x[0], y[1] - y[0]};
    const std::array left{x[2] - x[0], y[2] - y[0]};
    const Term area = cross(top[0], top[1], left[0], left[1]);
    across_ = cross(pixel[0], pixel[1], left[0], left[1]) / area;
    down_ = cross(top[0], top[1], pixel[0], pixel[1]) / area;
    covers_pixel_ = is_inside(across_);
    covers_pixel_ = covers_pixel_ & is_inside(down_);
}

/// Written as differences, so that a value which varies along one axis only loses the other's terms.
Term Quad::interpolate(const Corners& value) const {
    const Term down_the_left = value[2] - value[0];
    const Term twist = (value[3] - value[1]) - down_the_left;
    const Term top = (value[1] - value[0]) * across_ + value[0];
    const Term upper_triangle = down_the_left * down_ + top;
    return max(across_ + down_ - 1.0F, 0.0F) * twist + upper_triangle;
}

}  // namespace shd::semantics
