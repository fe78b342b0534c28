#pragma once

#include <functional>

#include "ir/term.h"
#include "pixels/keys.h"

namespace shd {

/// Says whether an integer is known to be zero at every pixel. Lowering asks the same questions in
/// the same order whatever the answers, so that one run can collect them and another use the answers.
using ZeroOracle = std::function<bool(ir::Term)>;

/// A texel along one axis. The index is always within the texture.
struct Tap {
    ir::Term index;
    std::optional<ir::Term> is_inside{};  ///< otherwise the border colour stands in
};

/// The one or two texels that a coordinate reads along an axis.
struct Footprint {
    Tap first;
    std::optional<Tap> second{};
    ir::Term weight{};  ///< of the second
};

/// `size` is a float. Where the index proves to be `own`, the position of the pixel being drawn, it is that very value,
/// which is how later rewrites know a pointwise read.
Footprint find_footprint(ir::Term coordinate, ir::Term size, ir::Term own, semantics::Filter filter,
                         semantics::Address address, const ZeroOracle& is_zero);

/// The texel with an index that may lie outside.
Footprint find_texel(ir::Term index, ir::Term size, ir::Term own, const ZeroOracle& is_zero);

/// An axis along which chroma has half as many samples as there are pixels.
struct ChromaAxis {
    ir::Term pixels;  ///< an integer
    int site = 0;     ///< as `site_along` gives it
    bool has_fields = false;

    /// From a footprint among the pixels to one among the chroma samples.
    Footprint repeat(Footprint footprint) const;
    Footprint interpolate(const Footprint& footprint) const;
};

}  // namespace shd
