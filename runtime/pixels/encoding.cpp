#include "pixels/encoding.h"

#include "image/formats.h"
#include "pixels/built_ins.h"

namespace shd {
namespace {

using namespace ir;

/// Gives codes of `to`, divided by `unit`. Alpha is only scaled.
Rgba recode(Rgba c, const ColourEncoding& from, const ColourEncoding& to, float unit) {
    Builder& out = *c[0].builder();
    const auto set = [&](const std::vector<Term>& three) { std::copy(three.begin(), three.end(), c.begin()); };
    const auto change_levels = [&](std::string_view function, const ColourEncoding& encoding) {
        const Term is_full(out, out.constant(encoding.range == Range::Full));
        set(call_built_in(out, "yuv.hlsli", function, {c[0], c[1], c[2], encoding.bits, is_full}));
    };
    const auto change_model = [&](std::string_view function, const ColourEncoding& encoding) {
        set(call_built_in(out, "yuv.hlsli", function, {c[0], c[1], c[2], static_cast<int32_t>(encoding.matrix)}));
    };
    const auto scale = [&](size_t first, size_t end, float divisor, float factor) {
        for (size_t n = first; n < end && divisor != factor; ++n) {
            if (divisor != 1) c[n] = c[n] / divisor;
            if (factor != 1) c[n] = c[n] * factor;
        }
    };

    const bool only_scales = from == to || (!from.is_yuv && !to.is_yuv);
    scale(only_scales ? 0 : 3, 4, from.largest(), to.largest() / unit);
    if (only_scales) return c;

    const bool keeps_matrix = from.is_yuv && to.is_yuv && from.matrix == to.matrix;
    if (from.is_yuv) change_levels("codes_to_ycbcr", from);
    else scale(0, 3, from.largest(), 1);
    if (from.is_yuv && !keeps_matrix) change_model("ycbcr_to_rgb", from);
    if (to.is_yuv && !keeps_matrix) change_model("rgb_to_ycbcr", to);
    if (to.is_yuv) change_levels("ycbcr_to_codes", to);
    scale(0, 3, unit, to.is_yuv ? 1 : to.largest());
    return c;
}

Rgba through_curve(std::string_view function, const Rgba& c) {
    const std::vector<Term> rgb = call_built_in(*c[0].builder(), "srgb.hlsli", function, {c[0], c[1], c[2]});
    return {rgb[0], rgb[1], rgb[2], c[3]};
}

}  // namespace

ColourEncoding encoding_of(const Shape& shape) {
    const Traits traits = traits_of(shape.format);
    if (traits.model != Traits::Rgb) return {true, info(shape.format).code_bits, shape.tags.matrix, shape.range()};
    return {false, traits.is_float ? 1 : traits.depth};
}

ColourEncoding yuv_encoding_of(const Shape& shape) {
    const FormatInfo& format = info(shape.format);
    return {true, format.traits.is_float ? std::min(format.code_bits, 16) : format.code_bits, shape.tags.matrix,
            shape.range()};
}

std::array<double, 3> levels_of(const ColourEncoding& encoding) {
    if (encoding.is_float()) return {0, UINT16_MAX, UINT16_MAX};  // as fine as the deepest integers
    const double step = (encoding.largest() + 1) / 256;
    if (encoding.range == Range::Full) return {0, encoding.largest(), encoding.largest()};
    return {16 * step, 235 * step, encoding.largest()};
}

Rgba decode(Rgba codes, const ColourEncoding& stored, const ColourEncoding& working_space) {
    return recode(codes, stored, working_space, working_space.largest());
}

Rgba encode(Rgba colour, const ColourEncoding& working_space, const ColourEncoding& stored) {
    // One wild component must not spoil the others through a matrix or a chroma filter.
    constexpr float huge = 0x1p64F;
    for (size_t n = 0; n < 3 && (working_space.is_yuv || stored.is_yuv); ++n)
        colour[n] = select(is_nan(colour[n]), 0.0F, clamp(colour[n], -huge, huge));
    for (Term& component : colour)
        if (working_space.largest() != 1) component = component * working_space.largest();
    return recode(colour, working_space, stored, 1);
}

Rgba srgb_to_linear(const Rgba& colour) { return through_curve("srgb_to_linear", colour); }
Rgba linear_to_srgb(const Rgba& colour) { return through_curve("linear_to_srgb", colour); }

}  // namespace shd
