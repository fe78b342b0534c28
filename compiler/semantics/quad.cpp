#include "semantics/quad.h"

namespace shd::semantics {

using namespace ir;

namespace {

/// How far the pixel's centre lies from `start` to `end`, which are in clip space.
Term progress(Op axis, Term start, Term end, Term size) {
    // Shaders for Direct3D 9 shift their quad by half a pixel, to land where ours already is.
    const auto snapped = [&](Term edge, float frame_edge) {
        const Term is_near = abs(edge - frame_edge) * size < 1.5F;
        return select(is_near, frame_edge, edge) * 0.5F + 0.5F;
    };
    const Term first = snapped(start, -1.0F);
    const Term last = snapped(end, 1.0F);
    Builder& out = *size.builder();
    const Term offset = centre_of({out, out.emit(axis)}, size) - first;
    return offset / (last - first);
}

Term is_inside(Term progress) {
    const Term has_started = progress >= 0.0F;
    return has_started & (progress < 1.0F);
}

}  // namespace

Quad::Quad(const Corners& x, const Corners& y, Term width, Term height)
    : across_(progress(Op::X, x[0], x[3], width)),
      down_(progress(Op::Y, -y[0], -y[3], height)),
      covers_pixel_(is_inside(across_)) {
    covers_pixel_ = covers_pixel_ & is_inside(down_);
}

/// Written as differences, so that a value which varies along one axis only loses the other's terms.
Term Quad::interpolate(const Corners& value) const {
    const Term down_the_left = value[2] - value[0];
    const Term twist = (value[3] - value[1]) - down_the_left;
    const Term top = (value[1] - value[0]) * across_ + value[0];
    const Term upper_triangle = down_the_left * down_ + top;
    return greater(across_ + down_ - 1.0F, 0.0F) * twist + upper_triangle;
}

}  // namespace shd::semantics
