#include "pixels/reading.h"

#include "pixels/formats.h"

namespace shd {

using namespace ir;

TextureReader::TextureReader(Builder& out, const semantics::Module& module, uint32_t texture, const Reading& reading)
    : out_(out),
      size_offset_(module.textures[texture].size_offset),
      first_plane_(first_plane_of(texture)),
      reading_(reading) {}

Term TextureReader::size(uint32_t axis) { return {out_, out_.leaf(Op::Uniform, Kind::Float, size_offset_ + axis)}; }

Rgba TextureReader::zeros() {
    const Term zero(out_, out_.constant(0.0F));
    return {zero, zero, zero, zero};
}

float TextureReader::full_scale() const {
    const FormatInfo& format = info(*reading_.format);
    return format.is_float() ? 1 : static_cast<float>(format.largest_code());
}

Rgba TextureReader::sample(Term u, Term v, const SamplerState& sampler, bool codes, const ZeroOracle& is_zero) {
    if (!reading_.format) return zeros();
    const Footprint across = find_footprint(u, size(0), sampler.filter, sampler.address[0], is_zero);
    const Footprint down = find_footprint(v, size(1), sampler.filter, sampler.address[1], is_zero);
    return filter(across, down, sampler.border, codes);
}

Rgba TextureReader::fetch(Term x, Term y, bool codes) {
    if (!reading_.format) return zeros();
    return filter({bordered_tap(x, size(0))}, {bordered_tap(y, size(1))}, {}, codes);
}

/// Blends the codes and scales once at the end, where the optimiser can cancel it against a store.
Rgba TextureReader::filter(const Footprint& across, const Footprint& down, const std::array<float, 4>& border,
                           bool codes) {
    const auto row = [&](const Tap& y) {
        const Rgba left = texel(across.first, y, border);
        return across.second ? blend(left, texel(*across.second, y, border), across.weight) : left;
    };
    Rgba colour = row(down.first);
    if (down.second) colour = blend(colour, row(*down.second), down.weight);
    if (!codes && full_scale() != 1)
        for (Term& channel : colour) channel = channel / full_scale();
    return colour;
}

Rgba TextureReader::blend(const Rgba& first, const Rgba& second, Term weight) const {
    Rgba colour;
    for (size_t n = 0; n < colour.size(); ++n) {
        colour[n] = (second[n] - first[n]) * weight + first[n];
        // An infinity times a weight of zero would be NaN.
        if (info(*reading_.format).is_float()) colour[n] = select(equal(weight, 0.0F), first[n], colour[n]);
    }
    return colour;
}

Rgba TextureReader::texel(const Tap& x, const Tap& y, const std::array<float, 4>& border) {
    const FormatInfo& format = info(*reading_.format);
    Rgba colour;
    for (size_t n = 0; n < colour.size(); ++n) {
        const Component& at = format.components[n];
        const Term column = x.index * int32_t{at.step} + int32_t{at.offset};
        const Term word = load(format.is_float() ? Kind::Float : Kind::Int, first_plane_ + at.plane, column, y.index);
        if (format.is_float()) colour[n] = reading_.clamps ? clamp(word, 0.0F, 1.0F) : word;
        else if (format.depth == 8) colour[n] = to_float(apply(Op::Byte, {word, at.shift / 8}));
        else colour[n] = to_float(shift_right_unsigned(word, int32_t{at.shift}) & format.largest_code());
    }
    if (reading_.premultiplies)
        for (size_t n = 0; n < 3; ++n) colour[n] = colour[n] * colour[3] / full_scale();

    std::optional<Term> is_inside = x.is_inside ? x.is_inside : y.is_inside;
    if (x.is_inside && y.is_inside) is_inside = *x.is_inside & *y.is_inside;
    if (is_inside)
        for (size_t n = 0; n < colour.size(); ++n) colour[n] = select(*is_inside, colour[n], border[n] * full_scale());
    return colour;
}

}  // namespace shd
