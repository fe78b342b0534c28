#include "pixels/reading.h"

#include "ir/float_math.h"
#include "ir/integer_math.h"
#include "pixels/built_ins.h"
#include "pixels/chroma_weight.h"
#include "semantics/mipmaps.h"

namespace shd {

using namespace ir;

TextureReader::TextureReader(Builder& out, const TextureBinding& texture)
    : out_(out),
      size_offset_(texture.size_offset),
      first_plane_(texture.first_plane),
      decoded_(texture.decoded),
      mipmaps_(texture.mipmaps),
      key_(texture.key),
      format_(info(key_.pixels.format)) {}

TextureReader::TextureReader(Builder& out, uint32_t first_plane, const std::array<Term, 2>& size,
                             std::optional<Term> top)
    : TextureReader(out,
                    {.key = {.is_set = true, .pixels = {.format = Format::GbrapF32}}, .first_plane = first_plane}) {
    size_ = {to_float(size[0]), to_float(size[1])};
    top_ = top;
}

TextureReader TextureReader::level(Term number) {
    const std::array sides{round_to_int(size(0)), round_to_int(size(1))};
    const std::array own_sides{semantics::side_of_level(sides[0], number), semantics::side_of_level(sides[1], number)};
    return {out_, mipmaps_, own_sides, semantics::top_of_level(sides[1], number)};
}

Term TextureReader::own(uint32_t axis) { return {out_, out_.emit(axis == 0 ? Op::X : Op::Y)}; }
Term TextureReader::size(uint32_t axis) {
    return size_ ? (*size_)[axis] : Term(out_, out_.leaf(Op::Uniform, Kind::Float, size_offset_ + axis));
}

Rgba TextureReader::blank(bool codes) {
    const Term zero(out_, out_.constant(codes ? Kind::Int : Kind::Float, 0));
    return {zero, zero, zero, codes ? zero : Term(out_, out_.constant(key_.alpha_if_unset))};
}

template <class Read> Rgba TextureReader::interpolate_taps(const Footprint& axis, const Read& read_tap) const {
    Rgba colour = read_tap(axis.first);
    if (!axis.second) return colour;
    const Rgba second = read_tap(*axis.second);
    for (size_t n = 0; n < colour.size(); ++n) colour[n] = blend(colour[n], second[n], axis.weight);
    return colour;
}

Rgba TextureReader::sample(Term u, Term v, const SamplerState& sampler, bool codes, const ZeroOracle& is_zero) {
    if (!key_.is_set) return blank(codes);
    const Footprints pixels{find_footprint(u, size(0), own(0), sampler.filter, sampler.address[0], is_zero),
                            find_footprint(v, size(1), own(1), sampler.filter, sampler.address[1], is_zero)};
    return codes ? with_border(read(pixels, true), pixels, {}) : read_with(sampler, pixels);
}

Rgba TextureReader::sample_volume(const std::array<Term, 3>& at, Term depth, const SamplerState& sampler,
                                  const ZeroOracle& is_zero) {
    if (!key_.is_set) return blank(false);
    const std::array sizes{size(0), floor(size(1) / depth), depth};
    std::array<Footprint, 3> texels;
    for (uint32_t axis = 0; axis < texels.size(); ++axis)
        texels[axis] = find_footprint(at[axis], sizes[axis], own(std::min(axis, 1U)), sampler.filter,
                                      sampler.address[axis], is_zero);

    const Footprint& slices = texels[2];
    const auto in_slice = [&](const Tap& slice) {
        Footprint rows = texels[1];
        const Term top = slice.index * round_to_int(sizes[1]);
        const Term last = round_to_int(size(1)) - 1;  // the caller's pictures are checked, but not a shader's targets
        rows.first.index = clamp(top + rows.first.index, 0, last);
        if (rows.second) rows.second->index = clamp(top + rows.second->index, 0, last);
        Rgba colour = read_with(sampler, {texels[0], rows});
        for (size_t n = 0; n < colour.size() && slice.is_inside; ++n)
            colour[n] = select(*slice.is_inside, colour[n], sampler.border[n]);
        return colour;
    };
    return interpolate_taps(slices, in_slice);
}

Rgba TextureReader::sample_cube(const Direction& direction, const SamplerState& sampler) {
    if (!key_.is_set) return blank(false);
    const std::array sizes{size(0), size(1)};
    const CubeFootprint texels = find_cube_footprint(direction, sizes, sampler.filter);
    std::vector<Rgba> colours;
    for (const auto& [x, y] : texels.places) colours.push_back(read_with(sampler, {Footprint{{x}}, Footprint{{y}}}));
    for (size_t n = 0; n < colours[0].size() && colours.size() > 1; ++n) {
        const Term upper = blend(colours[0][n], colours[1][n], texels.weights[0]);
        colours[0][n] = blend(upper, blend(colours[2][n], colours[3][n], texels.weights[0]), texels.weights[1]);
    }
    return colours[0];
}

Rgba TextureReader::read_with(const SamplerState& sampler, const Footprints& pixels) {
    return with_border(sampler.decodes_srgb.is_on ? read_linear_light(pixels) : read(pixels, false), pixels,
                       sampler.border);
}

Rgba TextureReader::fetch(Term x, Term y, bool codes, bool decodes_srgb, const ZeroOracle& is_zero) {
    if (!key_.is_set) return blank(codes);
    const Footprints pixels{find_texel(x, size(0), own(0), is_zero), find_texel(y, size(1), own(1), is_zero)};
    return with_border(decodes_srgb ? read_linear_light(pixels) : read(pixels, codes), pixels, {});
}

/// As a GPU does, this decodes each texel and then blends the light.
Rgba TextureReader::read_linear_light(const Footprints& pixels) {
    return interpolate_taps(pixels[1], [&](const Tap& y) {
        return interpolate_taps(pixels[0], [&](const Tap& x) {
            return srgb_to_linear(read({Footprint{x}, Footprint{y}}, false));
        });
    });
}

/// Blends the codes and decodes once, at the end, where the optimiser can cancel that against a store.
Rgba TextureReader::read(const Footprints& pixels, bool codes) {
    const ColourEncoding& stored = key_.pixels.encoding;
    Rgba colour;
    // Between texels, chroma is interpolated once from its own samples, which decoded texels would not reproduce.
    if (decoded_ && !codes && !pixels[0].second && !pixels[1].second) {
        for (uint32_t n = 0; n < colour.size(); ++n)
            colour[n] = as_float(load(Kind::Int, *decoded_ + n, pixels[0].first.index, pixels[1].first.index));
        return colour;
    }
    const Footprints chroma = on_chroma(pixels, !codes && key_.pixels.filters_chroma);
    for (size_t n = 0; n < colour.size(); ++n) {
        const Footprints& samples = n == 1 || n == 2 ? chroma : pixels;
        if (!format_.components[n]) {
            const float absent = n == 3 ? stored.largest() : stored.is_yuv ? stored.neutral_chroma() : 0;
            const Term filler(out_, out_.constant(absent));
            const bool repeats_gray = n < 3 && !stored.is_yuv && format_.traits.model == Traits::Gray;
            colour[n] = repeats_gray ? colour[0] : codes ? float_to_unsigned(filler) : filler;
        } else if (!codes) {
            colour[n] = filter(n, samples);
        } else {
            const Term x = samples[0].first.index;
            const Term y = samples[1].first.index;
            colour[n] = format_.traits.is_float ? float_to_int(number(n, x, y)) : code(n, x, y);
        }
    }
    if (codes) return colour;
    colour = decode(colour, stored, key_.pixels.working_space);
    for (size_t n = 0; n < colour.size() && key_.clamps && (stored.is_yuv || format_.traits.is_float); ++n)
        if (n < 3 || key_.clamps_alpha) colour[n] = clamp(colour[n], 0.0F, 1.0F);
    for (size_t n = 0; n < 3 && key_.premultiplies && stored.is_yuv; ++n) colour[n] = colour[n] * colour[3];
    return colour;
}

/// A tap outside has read the nearest texel, so it is enough to know how much of the weight lay inside.
Rgba TextureReader::with_border(Rgba colour, const Footprints& pixels, const std::array<float, 4>& border) const {
    std::optional<Term> is_touched;
    std::optional<Term> coverage;
    for (const Footprint& axis : pixels) {
        if (!axis.first.is_inside) continue;
        Term touches = *axis.first.is_inside;
        if (axis.second) {
            const Term first = select(touches, 1.0F - axis.weight, 0.0F);
            const Term share = first + select(*axis.second->is_inside, axis.weight, 0.0F);
            coverage = coverage ? *coverage * share : share;
            touches = touches | *axis.second->is_inside;
        }
        is_touched = is_touched ? *is_touched & touches : touches;
    }
    // Where all is finite and a zero may lose its sign, the shares alone give the same.
    const auto has_share = [](const Footprint& axis) { return axis.second || !axis.first.is_inside; };
    const bool only_blends = out_.rules().relaxed && !format_.traits.is_float && std::ranges::all_of(pixels, has_share);
    for (size_t n = 0; n < colour.size() && is_touched; ++n) {
        if (coverage) {
            const Term inner = colour[n] * *coverage;
            const Term blended = inner + (1.0F - *coverage) * border[n];
            colour[n] = only_blends ? blended : select(*coverage < 1.0F, blended, colour[n]);
        }
        if (!only_blends)
            colour[n] = select(*is_touched, colour[n], colour[n].kind() == Kind::Int ? Term(0) : Term(border[n]));
    }
    return colour;
}

TextureReader::Footprints TextureReader::on_chroma(Footprints pixels, bool is_filtered) {
    for (uint32_t axis = 0; axis < pixels.size(); ++axis) {
        if (format_.shift(1, axis) == 0) continue;
        const ChromaAxis chroma{round_to_int(size(axis)), site_along(key_.pixels.siting, axis),
                                axis == 1 && key_.pixels.is_interlaced};
        pixels[axis] = is_filtered ? chroma.interpolate(pixels[axis]) : chroma.repeat(pixels[axis]);
    }
    return pixels;
}

Term TextureReader::filter(size_t component, const Footprints& samples) {
    const ColourEncoding& stored = key_.pixels.encoding;
    const auto interpolate = [&](const auto& texel) {
        const auto row = [&](const Tap& y) {
            const Footprint& across = samples[0];
            const Term left = texel(across.first.index, y.index);
            return across.second ? blend(left, texel(across.second->index, y.index), across.weight) : left;
        };
        const Footprint& down = samples[1];
        const Term upper = row(down.first);
        return down.second ? blend(upper, row(*down.second), down.weight) : upper;
    };
    if (weighs_chroma(key_.pixels) && (component == 1 || component == 2)) {
        const auto weight = [&](Term x, Term y) { return chroma_weight(alpha_of_sample(x, y)); };
        const Term sum = interpolate([&](Term x, Term y) {
            const Term value = number(component, x, y);
            return value * weight(x, y);
        });
        return sum / interpolate(weight);
    }
    return interpolate([&](Term x, Term y) {
        const Term value = number(component, x, y);
        if (!key_.premultiplies || component == 3 || stored.is_yuv || !format_.traits.has_alpha) return value;
        return value * number(3, x, y) / stored.largest();
    });
}

/// The largest among the pixels that share a sample of chroma, since those are whose colour it has.
Term TextureReader::alpha_of_sample(Term x, Term y) {
    const auto in_row = [&](Term row) {
        const Term left = code(3, x * 2, row);
        return max(left, code(3, min(x * 2 + 1, round_to_int(size(0)) - 1), row));
    };
    const float largest = key_.pixels.encoding.largest();
    if (format_.shift(1, 1) == 0) return to_float(in_row(y)) / largest;
    const int32_t step = key_.pixels.is_interlaced ? 2 : 1;
    const Term upper = y * 2 - (y & (step - 1));
    const Term last = round_to_int(size(1)) - 1;
    const Term first = in_row(min(upper, last));
    return to_float(max(first, in_row(min(upper + step, last)))) / largest;
}

Term TextureReader::blend(Term first, Term second, Term weight) const {
    const Term blended = (second - first) * weight + first;
    // An infinity times a weight of zero would be NaN.
    return format_.traits.is_float ? select(equal(weight, 0.0F), first, blended) : blended;
}

Term TextureReader::number(size_t component, Term x, Term y) {
    const Term bits = code(component, x, y);
    if (!format_.traits.is_float) return to_float(bits);
    return format_.traits.depth == 16 ? from_half(bits) : as_float(bits);
}

Term TextureReader::code(size_t component, Term x, Term y) {
    if (key_.pixels.format == Format::V210) return v210_code(component, x, y);
    if (top_) y = y + *top_;
    const ComponentLayout& at = format_.components[component];
    if (const int32_t column_stride = key_.column_strides[at.plane % 2] / at.element; column_stride != 0) {
        const int32_t across = sand_column_bytes / at.element;
        const Term column = (x >> std::countr_zero<uint32_t>(across)) * column_stride;
        x = column + (x & (across - 1));
    }
    const int32_t element_bits = 8 * at.element;
    const int32_t shift = at.bit % element_bits;
    const int32_t depth = format_.traits.depth;
    const auto element = [&](int32_t n) {
        return load(Kind::Int, MemoryOperand::of(first_plane_ + at.plane, at.element),
                    x * int32_t{at.step} + (at.bit / element_bits + n), y);
    };
    const Term word = element(0);
    if (depth == element_bits) return word;
    if (depth == 8) return apply(Op::Byte, {word, shift / 8});
    Term bits = shift_right_unsigned(word, shift);
    if (shift + depth > element_bits) bits = bits | (element(1) << (element_bits - shift));
    return bits & (~0U >> (32 - depth));
}

Term TextureReader::v210_code(size_t component, Term x, Term y) {
    const Term place = call_built_in(out_, "v210.hlsli", "v210_places", {x, x})[component];
    const Term word = load(Kind::Int, first_plane_, call_built_in(out_, "v210.hlsli", "v210_word", {place})[0], y);
    return call_built_in(out_, "v210.hlsli", "v210_unpack", {word, place})[0];
}

}  // namespace shd
