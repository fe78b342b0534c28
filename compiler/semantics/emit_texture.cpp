#include "ir/integer_math.h"
#include "semantics/emitter.h"

namespace shd::semantics {

using namespace ir;

uint32_t Emitter::object_index(Lane object, Location at) {
    const auto number = out_.program().constant_bits(object.value);
    if (outside_ != Outside::Uniforms) throw NotConstant{};
    if (!number) diagnostics_.stop(at, "choosing a texture or sampler at run time is not supported");
    if (*number < first_object) diagnostics_.stop(at, "this texture or sampler has not been set");
    return *number - first_object;
}

Term Emitter::texture_size(uint32_t texture, uint32_t component) {
    return {out_, out_.leaf(Op::Uniform, Kind::Float, module_.textures[texture].size_offset + component)};
}

/// Its picture has its slices one below the other.
std::array<Term, 3> Emitter::volume_size(uint32_t texture) {
    const Term width = texture_size(texture, 0);
    const uint32_t stated = module_.textures[texture].depth;
    if (stated == 0) return {width, width, width};
    const Term depth(out_, out_.constant(static_cast<float>(stated)));
    return {width, floor(texture_size(texture, 1) / depth), depth};
}

/// Outside the volume, it is outside the picture.
Term Emitter::row_in_volume(uint32_t texture, Term y, Term z) {
    const std::array size = volume_size(texture);
    const Term rows = round_to_int(size[1]);
    const Term is_in_slice = less_unsigned(y, rows);
    const Term is_inside = is_in_slice & less_unsigned(z, round_to_int(size[2]));
    return select(is_inside, z * rows + y, -1);
}

/// An index that is safe to use, and whether it is the one that was asked for.
std::pair<Term, Term> Emitter::buffer_index(uint32_t buffer, Lane index) {
    const Term length = round_to_int(texture_size(buffer, 0));
    const Term is_inside = less_unsigned(term(index), length);
    return {select(is_inside, term(index), 0), is_inside};
}

Lane Emitter::channel(Term texel, uint32_t number, Base base) {
    const Kind kind = is_real(base) ? Kind::Float : Kind::Int;
    const Term value(out_, out_.emit(Inst{Op::Channel, kind, 1, number, {texel.value()}}));
    return {convert(value, is_real(base) ? base : Base::Uint, base).value()};
}

Lanes Emitter::channels(Term texel, const Type& type) {
    Lanes lanes;
    for (uint32_t n = 0; n < type.size(); ++n) lanes.push_back(channel(texel, n, type.base));
    return lanes;
}

Lanes Emitter::use_texture(const Node& node, std::vector<Lanes>& arguments) {
    if (node.texture_op == TextureOp::Sample || node.texture_op == TextureOp::Gather) return sample(node, arguments);
    const uint32_t texture = object_index(arguments[0][0], node.location);
    module_.textures[texture].is_named = true;

    if (node.texture_op == TextureOp::Size) {
        for (uint32_t n = 1; n < arguments.size(); ++n)
            arguments[n] = {{n > node.number    ? out_.constant(1.0F)
                             : node.number == 3 ? volume_size(texture)[n - 1].value()
                                                : texture_size(texture, n - 1).value()}};
        return {};
    }
    if (!module_.textures[texture].is_buffer) {
        const Read read{static_cast<uint8_t>(texture), 0, true, !is_real(node.type->base)};
        const Lanes& at = arguments[1];
        const Term row = at.size() == 3 ? row_in_volume(texture, term(at[1]), term(at[2])) : term(at[1]);
        return channels(apply(Op::Fetch, {term(at[0]), row}, std::bit_cast<uint32_t>(read)), *node.type);
    }
    const auto [index, is_inside] = buffer_index(texture, arguments[1][0]);
    if (node.texture_op == TextureOp::Fetch)
        return {{select(is_inside, load(Kind::Int, first_plane_of(texture), index, 0), 0).value()}};
    apply(Op::Count, {index, select(both(is_inside, !discarded()), term(arguments[2][0]), 0)}, texture);
    return {};
}

Lanes Emitter::sample_volume(const Node& node, const std::vector<Lanes>& arguments, Read read) {
    module_.textures[read.texture].is_volume = true;
    const std::array size = volume_size(read.texture);
    std::array<Term, 3> at;
    for (uint32_t axis = 0; axis < at.size(); ++axis) {
        at[axis] = term(arguments[2][axis]);
        if (!arguments[3].empty()) at[axis] = at[axis] + to_float(term(arguments[3][axis])) / size[axis];
    }
    return channels(apply(Op::SampleVolume, {at[0], at[1], at[2], size[2]}, std::bit_cast<uint32_t>(read)), *node.type);
}

Lanes Emitter::sample(const Node& node, const std::vector<Lanes>& arguments) {
    const uint32_t sampler = object_index(arguments[1][0], node.location);
    const uint32_t texture =
        arguments[0].empty() ? module_.samplers[sampler].texture : object_index(arguments[0][0], node.location);
    module_.textures[texture].is_named = true;

    const bool gathers = node.texture_op == TextureOp::Gather;
    const Read how{static_cast<uint8_t>(texture), static_cast<uint8_t>(sampler), gathers, !is_real(node.type->base)};
    if (arguments[2].size() == 3) return sample_volume(node, arguments, how);

    std::array uv{term(arguments[2][0]), term(arguments[2][1])};
    const auto moved = [&](uint32_t axis, Term texels) {
        const Term distance = texels * texture_size(texture, 2 + axis);
        return uv[axis] + distance;
    };
    for (uint32_t axis = 0; axis < arguments[3].size(); ++axis)
        uv[axis] = moved(axis, to_float(term(arguments[3][axis])));

    const auto read = std::bit_cast<uint32_t>(how);
    if (!gathers) return channels(apply(Op::Sample, {uv[0], uv[1]}, read), *node.type);

    // The four texels that bilinear filtering would blend, anticlockwise from the lower left.
    Lanes corners;
    for (const auto& [across, down] : {std::pair(-0.5F, 0.5F), {0.5F, 0.5F}, {0.5F, -0.5F}, {-0.5F, -0.5F}}) {
        const Term texel = apply(Op::Sample, {moved(0, across), moved(1, down)}, read);
        corners.push_back(channel(texel, node.number, node.type->base));
    }
    return corners;
}

}  // namespace shd::semantics
