// A texture's first level is the picture itself, in any format, and the others lie in an atlas of floats. So the choice
// between them is a branch, and a pass that never takes it needs no mipmaps.
#include "semantics/texture_access.h"

#include "ir/float_math.h"
#include "semantics/mipmaps.h"

namespace shd::semantics {

using namespace ir;

TextureAccess::TextureAccess(Builder& out, const Module& module, uint32_t texture, std::optional<uint32_t> sampler,
                             Base base)
    : out_(out),
      texture_(module.textures[texture]),
      sampler_(sampler ? &module.samplers[*sampler] : nullptr),
      read_{.texture = static_cast<uint8_t>(texture),
            .sampler = static_cast<uint8_t>(sampler.value_or(0)),
            .codes = !is_real(base)},
      base_(base) {}

Term TextureAccess::size(uint32_t component) const {
    return {out_, out_.leaf(Op::Uniform, Kind::Float, texture_.size_offset + component)};
}

/// Its picture has its slices one below the other.
std::array<Term, 3> TextureAccess::volume_size() const {
    const Term width = size(0);
    if (texture_.depth == 0) return {width, width, width};
    const Term depth(out_, out_.constant(static_cast<float>(texture_.depth)));
    return {width, floor(size(1) / depth), depth};
}

Term TextureAccess::last_level() const {
    const Term width = round_to_int(size(0));
    return semantics::last_level(width, round_to_int(size(1)), texture_.levels);
}

std::vector<Term> TextureAccess::sizes(uint32_t axes, std::optional<Term> level) const {
    const bool has_levels = texture_.levels != 1;
    std::vector<Term> all;
    for (uint32_t axis = 0; axis < axes; ++axis) {
        const Term side = axes == 3 || texture_.is_cube_map ? volume_size()[axis] : size(axis);
        all.push_back(level && has_levels ? to_float(side_of_level(round_to_int(side), *level)) : side);
    }
    all.push_back(has_levels ? to_float(last_level() + 1) : Term(out_, out_.constant(1.0F)));
    return all;
}

std::pair<Term, Term> TextureAccess::buffer_index(Term index) const {
    const Term is_inside = less_unsigned(index, round_to_int(size(0)));
    return {select(is_inside, index, 0), is_inside};
}

TextureAccess::Texel TextureAccess::read(Op op, std::initializer_list<Term> operands, Read::Filtering filtering) const {
    Read how = read_;
    how.filtering = filtering;
    const Term texel = apply(op, operands, std::bit_cast<uint32_t>(how));
    Texel channels;
    for (uint32_t n = 0; n < channels.size(); ++n)
        channels[n] = {out_,
                       n < texture_.stored_channels()
                           ? out_.emit(Inst{Op::Channel, how.codes ? Kind::Int : Kind::Float, 1, n, {texel.value()}})
                           : out_.constant(n == 3 ? 1.0F : 0.0F)};
    return channels;
}

TextureAccess::Texel TextureAccess::read_at(Op op, const Uv& place, std::optional<Term> level,
                                            Read::Filtering filtering) const {
    Term y = place[1];
    if (sampler_ != nullptr && sampler_->is_flipped && !texture_.is_volume) {
        const Term rows = level ? side_of_level(round_to_int(size(1)), *level) : round_to_int(size(1));
        // A point on the edge between two rows takes the later, which is now the other one.
        const bool takes_point = filtering == Read::Point || sampler_->mag_filter == Filter::Point;
        y = y.kind() == Kind::Int ? rows - 1 - y : takes_point ? 1.0F - 0x1p-8F / to_float(rows) - y : 1.0F - y;
    }
    return level ? read(op, {place[0], y, *level}, filtering) : read(op, {place[0], y}, filtering);
}

Lanes TextureAccess::lanes_of(const Texel& texel) const {
    Lanes lanes;
    for (const Term channel : texel)
        lanes.push_back({convert(channel, is_real(base_) ? base_ : Base::Uint, base_).value()});
    return lanes;
}

template <class Then, class Else>
TextureAccess::Texel TextureAccess::either(Term condition, Then then, Else otherwise) const {
    if (const auto known = condition.constant()) return known != 0U ? then() : otherwise();
    apply(Op::If, {condition});
    Texel texel = then();
    out_.emit(Op::Else);
    const Texel other = otherwise();
    out_.emit(Op::EndIf);
    for (size_t n = 0; n < texel.size(); ++n) texel[n] = apply(Op::Phi, {condition, texel[n], other[n]});
    return texel;
}

/// An offset counts in the texels of the level that is read.
TextureAccess::Uv TextureAccess::moved(Uv uv, Terms offset, std::optional<Term> level) const {
    for (uint32_t axis = 0; axis < offset.size(); ++axis) {
        const Term texels = to_float(offset[axis]);
        const Term distance =
            level ? texels / to_float(side_of_level(round_to_int(size(axis)), *level)) : texels * size(2 + axis);
        uv[axis] = uv[axis] + distance;
    }
    return uv;
}

/// The logarithm of the longer side of the pixel, in texels.
Term TextureAccess::level_of_detail(const Uv& uv, Lod lod, Terms choice) const {
    if (lod == Lod::Explicit) return choice[0];
    if (lod == Lod::Implicit && !sampler_->mip_filter) return {out_, out_.constant(0.0F)};
    const auto axes = static_cast<uint32_t>(lod == Lod::Gradients ? choice.size() / 2 : uv.size());
    std::array<Term, 2> squares;
    for (uint32_t direction = 0; direction < squares.size(); ++direction)
        for (uint32_t axis = 0; axis < axes; ++axis) {
            const Term step = lod == Lod::Gradients
                                  ? choice[direction * axes + axis]
                                  : apply(Op::Neighbour, {uv[axis]}, direction | neighbour_or_self) - uv[axis];
            const Term texels = step * size(axis);
            squares[direction] = axis == 0 ? texels * texels : texels * texels + squares[direction];
        }
    const Term level = log2(max(squares[0], squares[1])) * 0.5F;
    return lod == Lod::Biased ? level + choice[0] : level;
}

/// As in Direct3D, the level has eight bits of fraction.
TextureAccess::Texel TextureAccess::sample_levels(const Uv& uv, Terms offset, Term lod) const {
    constexpr int32_t one = 256;
    const auto first_level = [&](Read::Filtering filtering) {
        const Uv at = moved(uv, offset);
        return read_at(Op::Sample, at, {}, filtering);
    };
    const auto mipmap = [&](Term level) {
        const Uv at = moved(uv, offset, level);
        return read_at(Op::SampleMip, at, level, Read::Minify);
    };
    const auto [least, most] = sampler_->lod_range;
    const Term wanted = round_to_int(
        clamp(lod + sampler_->lod_bias, std::max(least, 0.0F), std::clamp(most, 0.0F, 32.0F)) * float{one});
    if (wanted.constant() == 0U || most <= 0) return first_level(Read::Magnify);

    const bool takes_nearest = sampler_->mip_filter == Filter::Point;
    const Term position = min(takes_nearest ? wanted + (one / 2 - 1) : wanted, last_level() * one);
    const Term level = position >> 8;
    const Texel sharper = either(
        equal(level, 0),
        [&] {
            if (sampler_->min_filter == sampler_->mag_filter) return first_level(Read::Magnify);
            return either(
                wanted > 0, [&] { return first_level(Read::Minify); }, [&] { return first_level(Read::Magnify); });
        },
        [&] { return mipmap(level); });
    if (takes_nearest) return sharper;
    const Term fraction = position & (one - 1);
    return either(
        equal(fraction, 0), [&] { return sharper; },
        [&] {
            const Term weight = to_float(fraction) * (1.0F / one);
            Texel blended = mipmap(level + 1);
            for (size_t n = 0; n < blended.size(); ++n) blended[n] = (blended[n] - sharper[n]) * weight + sharper[n];
            return blended;
        });
}

Lanes TextureAccess::sample(Dimensions dimensions, Terms place, Terms offset, Lod lod, Terms choice) const {
    if (dimensions == Dimensions::Cube)
        return lanes_of(read(Op::SampleCube, {place[0], place[1], place[2]}, Read::Magnify));
    if (dimensions == Dimensions::Volume) {
        const std::array sides = volume_size();
        std::array at{place[0], place[1], place[2]};
        for (uint32_t axis = 0; axis < offset.size(); ++axis)
            at[axis] = at[axis] + to_float(offset[axis]) / sides[axis];
        return lanes_of(read(Op::SampleVolume, {at[0], at[1], at[2], sides[2]}, Read::Magnify));
    }
    const Uv uv{place[0], dimensions == Dimensions::Line ? Term(out_, out_.constant(0.5F)) : place[1]};
    if (texture_.levels != 1) return lanes_of(sample_levels(uv, offset, level_of_detail(uv, lod, choice)));
    const Uv at = moved(uv, offset);
    return lanes_of(read_at(Op::Sample, at, {}, Read::Magnify));
}

/// The four texels that bilinear filtering would blend, anticlockwise from the lower left.
Lanes TextureAccess::gather(Terms place, Terms offset, uint32_t channel) const {
    const Uv uv = moved({place[0], place[1]}, offset);
    Texel corners;
    for (size_t n = 0; n < corners.size(); ++n) {
        const Term u = uv[0] + (n == 1 || n == 2 ? 0.5F : -0.5F) * size(2);
        corners[n] = read_at(Op::Sample, {u, uv[1] + (n < 2 ? 0.5F : -0.5F) * size(3)}, {}, Read::Point)[channel];
    }
    return lanes_of(corners);
}

Lanes TextureAccess::fetch(Dimensions dimensions, Terms position, Terms offset) const {
    const Read::Filtering filtering = sampler_ != nullptr ? Read::Point : Read::Unsampled;
    const Term zero(out_, out_.constant(0));
    std::array at{zero, zero, zero};
    for (uint32_t axis = 0; axis < axes_of(dimensions); ++axis)
        at[axis] = offset.empty() ? position[axis] : position[axis] + offset[axis];
    if (dimensions == Dimensions::Volume) {  // outside it, the row is outside the picture
        const std::array sides = volume_size();
        const Term rows = round_to_int(sides[1]);
        const Term is_in_slice = less_unsigned(at[1], rows);
        const Term is_inside = is_in_slice & less_unsigned(at[2], round_to_int(sides[2]));
        at[1] = select(is_inside, at[2] * rows + at[1], -1);
    }
    const Term level = texture_.levels != 1 && position.size() > axes_of(dimensions) ? position.back() : zero;
    return lanes_of(either(
        equal(level, 0),
        [&] {
            return read_at(Op::Fetch, {at[0], at[1]}, {}, filtering);
        },
        [&] {
            return read_at(Op::FetchMip, {at[0], at[1]}, level, filtering);
        }));
}

}  // namespace shd::semantics
