#include "semantics/emitter.h"
#include "semantics/texture_access.h"

namespace shd::semantics {

using namespace ir;

uint32_t Emitter::object_index(Lane object, Location at) {
    const auto number = out_.program().constant_bits(object.value);
    if (outside_ != Outside::Uniforms) throw NotConstant{};
    if (!number) diagnostics_.stop(at, "choosing a texture or sampler at run time is not supported");
    if (*number < first_object) diagnostics_.stop(at, "this texture or sampler has not been set");
    return *number - first_object;
}

std::vector<Term> Emitter::terms(const Lanes& lanes) {
    std::vector<Term> all;
    all.reserve(lanes.size());
    for (const Lane lane : lanes) all.push_back(term(lane));
    return all;
}

Lanes Emitter::use_texture(const Node& node, std::vector<Lanes>& arguments) {
    std::optional<uint32_t> texture;
    std::optional<uint32_t> sampler;
    for (size_t n = 0; n < 2; ++n)
        if (const Node* operand = node.operands[n]; operand != nullptr && !operand->type->is_numeric())
            (operand->type->kind == Type::Sampler ? sampler : texture) = object_index(arguments[n][0], node.location);
    if (!texture) texture = module_.samplers[*sampler].texture;

    // Only its use tells what a sampler's own texture is.
    Texture& declared = module_.textures[*texture];
    declared.is_named = true;
    declared.is_volume |= node.dimensions == Dimensions::Volume;
    if (node.dimensions == Dimensions::Cube) declared.make_cube_map();
    if (declared.is_volume && declared.is_predeclared) declared.levels = 1;
    if (declared.levels != 1 &&
        (declared.is_volume || (node.texture_op == TextureOp::Fetch && !is_real(node.type->base))))
        diagnostics_.stop(node.location, "mipmaps of a 3D texture, a cube or a texture of integers are not supported");

    const TextureAccess access(out_, module_, *texture, sampler, node.type->base);
    if (node.texture_op == TextureOp::Size) {
        const std::vector<Term> sizes = access.sizes(
            axes_of(node.dimensions), arguments[1].empty() ? std::nullopt : std::optional(term(arguments[1][0])));
        for (size_t n = 2; n < arguments.size(); ++n) arguments[n] = {{sizes[n - 2].value()}};
        Lanes result;
        for (uint32_t n = 0; n < node.type->size(); ++n) result.push_back({round_to_int(sizes[n]).value()});
        return result;
    }
    if (declared.is_buffer) {
        const auto [index, is_inside] = access.buffer_index(term(arguments[1][0]));
        if (node.texture_op == TextureOp::Fetch)
            return {{select(is_inside, load(Kind::Int, first_plane_of(*texture), index, 0), 0).value()}};
        apply(Op::Count, {index, select(both(is_inside, !discarded()), term(arguments[2][0]), 0)}, *texture);
        return {};
    }

    const size_t first = node.texture_op == TextureOp::Fetch ? 1 : 2;
    const std::vector<Term> place = terms(arguments[first]);
    const std::vector<Term> offset = terms(arguments[first + 1]);
    std::vector<Term> choice;
    for (size_t n = first + 2; n < arguments.size(); ++n)
        for (const Lane lane : arguments[n]) choice.push_back(term(lane));
    if (choice.empty()) choice.push_back(place.back());
    Lanes result = node.texture_op == TextureOp::Fetch ? access.fetch(node.dimensions, place, offset)
                   : node.texture_op == TextureOp::Gather
                       ? access.gather(place, offset, node.number)
                       : access.sample(node.dimensions, place, offset, node.lod, choice);
    result.resize(node.type->size());
    return result;
}

}  // namespace shd::semantics
