// Barycentric coordinates. The usual triangle has its sides along the axes and constants for its corners, so terms with
// a factor of zero are left out: then a coordinate goes only by the column or by the row, even with exact arithmetic.
#include "semantics/triangle.h"

namespace shd::semantics {

using namespace ir;

namespace {

using Pair = std::array<Term, 2>;

bool is_zero(Term value) { return value.constant() && (*value.constant() & ~sign_bit) == 0; }

Term affine(Term start, const Pair& factors, const Pair& at) {
    for (size_t n = 0; n < factors.size(); ++n)
        if (!is_zero(factors[n])) start = is_zero(start) ? factors[n] * at[n] : factors[n] * at[n] + start;
    return start;
}

Term is_inside(const Pair& weights) {
    const Term has_both = min(weights[0], weights[1]) >= 0.0F;
    return has_both & (weights[0] + weights[1] <= 1.0F);
}

}  // namespace

Triangle::Triangle(const Vertices& clip_x, const Vertices& clip_y, const Vertices& clip_w, Term width, Term height) {
    Builder& out = *width.builder();
    std::array<Pair, 3> corner;  // from 0 to 1 across the target
    for (size_t n = 0; n < corner.size(); ++n)
        corner[n] = {clip_x[n] / clip_w[n] * 0.5F + 0.5F, clip_y[n] / clip_w[n] * -0.5F + 0.5F};
    const Pair first{corner[1][0] - corner[0][0], corner[1][1] - corner[0][1]};
    const Pair second{corner[2][0] - corner[0][0], corner[2][1] - corner[0][1]};
    const Term diagonal = first[0] * second[1];
    const Term area = diagonal - first[1] * second[0];
    const std::array slopes{Pair{second[1] / area, -second[0] / area}, Pair{-first[1] / area, first[0] / area}};
    const auto weights_at = [&](Pair place) {
        for (size_t axis = 0; axis < place.size(); ++axis)
            if (!is_zero(corner[0][axis])) place[axis] = place[axis] - corner[0][axis];
        const Term zero(out, out.constant(0.0F));
        return Pair{affine(zero, slopes[0], place), affine(zero, slopes[1], place)};
    };
    weights_ = weights_at({centre_of({out, out.emit(Op::X)}, width), centre_of({out, out.emit(Op::Y)}, height)});

    const auto covers = [&](float x, float y) {
        return is_inside(weights_at({Term(out, out.constant(x)), Term(out, out.constant(y))})).constant() == true_bits;
    };
    if (!covers(0, 0) || !covers(1, 0) || !covers(0, 1) || !covers(1, 1)) covers_pixel_ = is_inside(weights_);

    if (clip_w[0].value() == clip_w[1].value() && clip_w[0].value() == clip_w[2].value()) return;
    const Term of_first = (1.0F - weights_[0] - weights_[1]) / clip_w[0];
    const Pair of_others{weights_[0] / clip_w[1], weights_[1] / clip_w[2]};
    const Term total = of_first + of_others[0] + of_others[1];
    weights_ = {of_others[0] / total, of_others[1] / total};
}

Term Triangle::interpolate(const Vertices& value) const {
    return affine(value[0], {value[1] - value[0], value[2] - value[0]}, weights_);
}

}  // namespace shd::semantics
