// Texel addressing in fixed point with eight bits of fraction, as Direct3D has it. Integers keep every load within its
// picture, whatever the inexact passes do to floats.
#include "pixels/addressing.h"

namespace shd {
namespace {

using namespace ir;
using AddressMode = semantics::Address;

/// Positions are whole numbers of 1/256 texel.
constexpr int32_t fraction_bits = 8;
constexpr int32_t texel = 1 << fraction_bits;

/// Brings a coordinate into the first repetition of the texture.
Term fold(Term coordinate, AddressMode address) {
    switch (address) {
    case AddressMode::Wrap: return coordinate - floor(coordinate);
    case AddressMode::Mirror: return 1.0F - abs(coordinate - floor(coordinate * 0.5F) * 2.0F - 1.0F);
    case AddressMode::MirrorOnce: return abs(coordinate);
    default: return coordinate;
    }
}

Tap bordered_tap(Term index, Term size) {
    const Term clamped = clamp(index, 0, round_to_int(size) - 1);
    return {clamped, equal(clamped, index)};
}

Tap tap_at(Term index, Term size, AddressMode address) {
    if (address == AddressMode::Border) return bordered_tap(index, size);
    if (address != AddressMode::Wrap) return {index};
    const Term count = round_to_int(size);
    return {select(index < 0, count - 1, select(index < count, index, 0))};
}

}  // namespace

Footprint find_footprint(Term coordinate, Term size, Term own, semantics::Filter filter, AddressMode address,
                         const ZeroOracle& is_zero) {
    const bool blends = filter == semantics::Filter::Linear;
    const Term scale = size * float{texel};
    const Term scaled = fold(coordinate, address) * scale;
    // NaN and huge negative numbers convert to the lowest integer. The clamp that keeps loads within
    // the picture is on integers, where no inexact rewrite can touch it.
    const Term unclamped = round_to_int(min(scale, blends ? scaled - float{texel} / 2 : scaled));
    const int32_t margin = address == AddressMode::Wrap || address == AddressMode::Border ? texel : 0;
    const Term position = clamp(unclamped, -margin, round_to_int(scale) + (margin - texel));

    Footprint footprint{tap_at(position >> fraction_bits, size, address)};
    if (address == AddressMode::Border) {
        const Term last = round_to_int(scale) - (blends ? texel : 1);
        if (is_zero(position ^ clamp(position, 0, last))) footprint.first.is_inside.reset();
    }
    if (is_zero(footprint.first.index ^ own)) footprint.first.index = own;
    if (!blends) return footprint;
    const Term fraction = position & (texel - 1);
    if (is_zero(fraction)) return footprint;
    footprint.second = tap_at((position + (texel - 1)) >> fraction_bits, size, address);
    footprint.weight = to_float(fraction) * (1.0F / texel);
    return footprint;
}

Footprint find_texel(Term index, Term size, Term own, const ZeroOracle& is_zero) {
    Tap tap = bordered_tap(index, size);
    if (is_zero(tap.index ^ index)) tap.is_inside.reset();
    if (is_zero(tap.index ^ own)) tap.index = own;
    return {tap};
}

Footprint ChromaAxis::repeat(Footprint footprint) const {
    const auto halve = [&](Term& index) {
        const Term pair = index >> 1;
        index = has_fields ? min((pair & ~1) | (index & 1), (pixels - 1) >> 1) : pair;
    };
    halve(footprint.first.index);
    if (footprint.second) halve(footprint.second->index);
    return footprint;
}

Footprint ChromaAxis::interpolate(const Footprint& footprint) const {
    // Positions are in 1/256 of a chroma sample, which is 1/128 of a pixel.
    constexpr int32_t pixel = texel / 2;
    const Term last = (pixels - 1) >> 1;
    const auto between = [&](Term unclamped, Term last_sample) {
        const Term position = clamp(unclamped, 0, last_sample << fraction_bits);
        const Term weight = to_float(position & (texel - 1)) * (1.0F / texel);
        return Footprint{{position >> fraction_bits}, Tap{(position + (texel - 1)) >> fraction_bits}, weight};
    };
    Term index = footprint.first.index;
    if (!has_fields) {
        Term position = index * pixel - (site + 1) * pixel / 2;
        if (footprint.second) {  // at an edge the two taps are no neighbours
            const Term step = to_float(footprint.second->index - index) * footprint.weight;
            position = position + round_to_int(step * float{pixel});
        }
        return between(position, last);
    }
    // Chroma lies a quarter of the way between two lines of the top field, and three quarters in the bottom one.
    if (footprint.second) index = select(footprint.weight > 0.5F, footprint.second->index, index);
    const Term field = index & 1;
    const Term line = (index >> 1) * pixel - pixel / 4;
    const Term position = line - field * (pixel / 2);
    Footprint rows = between(position, max(last - field, 0) >> 1);
    for (Term* row : {&rows.first.index, &rows.second->index}) *row = min(*row * 2 + field, last);
    return rows;
}

}  // namespace shd
