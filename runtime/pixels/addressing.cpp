#include "pixels/addressing.h"

namespace shd {
namespace {

using namespace ir;
using semantics::Address;

/// Positions are whole numbers of 1/256 texel.
constexpr int32_t fraction_bits = 8;
constexpr int32_t texel = 1 << fraction_bits;

/// Brings a coordinate into the first repetition of the texture.
Term fold(Term coordinate, Address address) {
    switch (address) {
    case Address::Wrap: return coordinate - floor(coordinate);
    case Address::Mirror: return 1.0F - abs(coordinate - floor(coordinate * 0.5F) * 2.0F - 1.0F);
    case Address::MirrorOnce: return abs(coordinate);
    default: return coordinate;
    }
}

Tap tap_at(Term index, Term size, Address address) {
    if (address == Address::Border) return bordered_tap(index, size);
    if (address != Address::Wrap) return {index};
    const Term count = round_to_int(size);
    return {select(index < 0, count - 1, select(index < count, index, 0))};
}

}  // namespace

Tap bordered_tap(Term index, Term size) {
    const Term clamped = clamp(index, 0, round_to_int(size) - 1);
    return {clamped, equal(clamped, index)};
}

Footprint find_footprint(Term coordinate, Term size, semantics::Filter filter, Address address,
                         const ZeroOracle& is_zero) {
    const bool blends = filter == semantics::Filter::Linear;
    const Term scale = size * float{texel};
    const Term scaled = fold(coordinate, address) * scale;
    // NaN and huge negative numbers convert to the lowest integer. The clamp that keeps loads within
    // the picture is on integers, where no inexact rewrite can touch it.
    const Term unclamped = round_to_int(lesser(scale, blends ? scaled - float{texel} / 2 : scaled));
    const int32_t margin = address == Address::Wrap || address == Address::Border ? texel : 0;
    const Term position = clamp(unclamped, -margin, round_to_int(scale) + (margin - texel));

    Footprint footprint{tap_at(position >> fraction_bits, size, address)};
    if (!blends) return footprint;
    const Term fraction = position & (texel - 1);
    if (is_zero(fraction)) return footprint;
    footprint.second = tap_at((position + (texel - 1)) >> fraction_bits, size, address);
    footprint.weight = to_float(fraction) * (1.0F / texel);
    return footprint;
}

}  // namespace shd
