// Filtering is seamless: the centre of each tap is a direction of its own, so one that falls off its face is projected
// onto the next.
#include "pixels/cube_map.h"

namespace shd {
namespace {

using namespace ir;

/// A place on a face, from -1 to 1 each way, with Direct3D's orientation of the faces.
struct FacePoint {
    Term is_on_z;
    Term is_on_y;  ///< unless it is on z
    Term major;    ///< the direction's largest component
    std::array<Term, 2> place;

    explicit FacePoint(const Direction& to) {
        const Direction lengths{abs(to[0]), abs(to[1]), abs(to[2])};
        is_on_y = lengths[1] >= lengths[0];
        is_on_z = lengths[2] >= max(lengths[0], lengths[1]);
        major = by_axis(to);
        major = select(is_nan(major), 1.0F, major);  // the sign of a NaN differs between processors
        const Term length = abs(major);
        place = {by_axis({flip_sign(-to[2], major), to[0], flip_sign(to[0], major)}) / length,
                 by_axis({-to[1], flip_sign(to[2], major), -to[1]}) / length};
    }

    Term by_axis(const Direction& choices) const {
        return select(is_on_z, choices[2], select(is_on_y, choices[1], choices[0]));
    }

    /// Towards another place in the plane of this face.
    Direction towards(Term s, Term t) const {
        const Term outwards = flip_sign({*s.builder(), s.builder()->constant(1.0F)}, major);
        return {by_axis({outwards, s, flip_sign(s, major)}), by_axis({-t, outwards, -t}),
                by_axis({flip_sign(-s, major), flip_sign(t, major), outwards})};
    }

    std::array<Term, 2> texel(const std::array<Term, 2>& size) const {
        const Term side = round_to_int(size[0]);
        const auto index = [&](Term along) {
            const Term last = side - 1;
            return clamp(round_to_int(floor((along * 0.5F + 0.5F) * size[0])), 0, last);
        };
        const Term pair = by_axis({0, 2, 4});
        const Term top = (pair + shift_right_unsigned(as_int(major), 31)) * side;
        const Term last_row =
            round_to_int(size[1]) - 1;  // the caller's pictures are checked, but not a shader's targets
        return {index(place[0]), clamp(top + index(place[1]), 0, last_row)};
    }
};

}  // namespace

CubeFootprint find_cube_footprint(const Direction& direction, const std::array<Term, 2>& size,
                                  semantics::Filter filter) {
    const FacePoint point(direction);
    if (filter == semantics::Filter::Point) return {{point.texel(size)}};
    CubeFootprint footprint;
    std::array<std::array<Term, 2>, 2> centres;  // by axis
    for (size_t axis = 0; axis < centres.size(); ++axis) {
        const Term position = (point.place[axis] * 0.5F + 0.5F) * size[0] - 0.5F;
        const Term first = floor(position);
        footprint.weights[axis] = clamp(position - first, 0.0F, 1.0F);
        centres[axis] = {(first * 2.0F + 1.0F) / size[0] - 1.0F, (first * 2.0F + 3.0F) / size[0] - 1.0F};
    }
    for (const Term t : centres[1])
        for (const Term s : centres[0]) footprint.places.push_back(FacePoint(point.towards(s, t)).texel(size));
    return footprint;
}

}  // namespace shd
