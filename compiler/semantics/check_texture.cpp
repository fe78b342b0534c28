#include <algorithm>

#include "semantics/checker.h"

namespace shd::semantics {
namespace {

/// There are no mipmaps, so the arguments that choose one are evaluated and then ignored.
struct SamplingMethod {
    std::string_view name;
    size_t level_arguments = 0;
    std::optional<uint32_t> gathered_channel;
};

constexpr auto sampling_methods = std::to_array<SamplingMethod>({
    {"Sample", 0, {}},
    {"SampleLevel", 1, {}},
    {"SampleBias", 1, {}},
    {"SampleGrad", 2, {}},
    {"Gather", 0, 0},
    {"GatherRed", 0, 0},
    {"GatherGreen", 0, 1},
    {"GatherBlue", 0, 2},
    {"GatherAlpha", 0, 3},
});

}  // namespace

const Node* Checker::texture_call(TextureOp op, const Type* type, Location at, Nodes operands, uint32_t number) {
    Node& node = make(Node::Texture, type, at, std::move(operands));
    node.texture_op = op;
    node.number = number;
    return &node;
}

/// tex2D and its kin. Gives null for any other name.
const Node* Checker::check_texture_function(const Token& name, const Nodes& arguments) {
    if (!name.text.starts_with("tex2D") && !name.text.starts_with("tex1D") && !name.text.starts_with("tex3D"))
        return nullptr;
    const std::string_view variant = name.text.substr(5);
    const bool takes_float4 = variant == "lod" || variant == "bias" || variant == "proj";
    if (!takes_float4 && !variant.empty() && variant != "grad") return nullptr;
    const size_t count = variant == "grad" || (variant.empty() && arguments.size() == 4) ? 4 : 2;
    require_count(name, arguments.size(), count, count);

    const Location at = name.location;
    const Type* place = vector_type(Base::Float, name.text[3] == '3' ? 3 : 2);
    const Node* sampler = convert(arguments[0], tree_.types.object(Type::Sampler));
    const Node* uv = arguments[1];
    if (takes_float4) uv = convert(uv, vector_type(Base::Float, 4));
    if (variant == "proj") uv = apply("project()", at, {uv});
    if (takes_float4) uv = cast(uv, place);
    if (name.text[3] == '1')
        uv = fill(place,
                  {cast(convert(uv, place), scalar_type(Base::Float)),
                   literal(Base::Float, std::bit_cast<uint32_t>(0.5F), at)},
                  at);

    Nodes operands{nullptr, sampler, convert(uv, place), nullptr};
    for (size_t n = 2; n < count; ++n) operands.push_back(convert(arguments[n], place));
    return texture_call(TextureOp::Sample, vector_type(Base::Float, 4), at, std::move(operands));
}

const Node* Checker::check_method(const Token& name, const Nodes& arguments) {
    const Location at = name.location;
    const Node* object = arguments[0];
    const Type& type = *object->type;
    const size_t count = arguments.size() - 1;
    if (type.kind != Type::Texture && type.kind != Type::Buffer)
        diagnostics_.fail(at, "'{}' has no methods", type.name);

    if (name.is("GetDimensions")) {
        const bool has_level = count == type.axes + 2 && type.kind == Type::Texture;
        if (!has_level) require_count(name, count, type.axes, type.axes);
        Nodes operands{object};
        for (size_t n = has_level ? 2 : 1; n <= count; ++n)
            operands.push_back(reference(arguments[n], scalar_type(Base::Float), false));
        return texture_call(TextureOp::Size, void_type(), at, std::move(operands), type.axes);
    }
    if (name.is("Load")) {
        require_count(name, count, 1, type.kind == Type::Buffer ? 1 : 2);
        if (type.kind == Type::Buffer) return texel_at(object, arguments[1], nullptr);
        const Node* position =
            cast(convert(arguments[1], vector_type(Base::Int, type.axes + 1)), vector_type(Base::Int, type.axes));
        return texel_at(object, position, count == 2 ? arguments[2] : nullptr);
    }

    const auto* method = std::find_if(sampling_methods.begin(), sampling_methods.end(),
                                      [&](const SamplingMethod& m) { return name.is(m.name); });
    if (method == sampling_methods.end() || type.kind == Type::Buffer || (method->gathered_channel && type.axes == 3)) {
        if (name.text.find("Cmp") != std::string_view::npos || name.text.starts_with("CalculateLevel"))
            diagnostics_.fail(at, "'{}' is not supported", name.text);
        std::vector<std::string_view> known{"Load", "GetDimensions"};
        for (const SamplingMethod& other : sampling_methods) known.push_back(other.name);
        diagnostics_.fail(at, "'{}' has no method '{}'{}", type.name, name.text, syntax::suggestion(name.text, known));
    }
    const size_t required = 2 + method->level_arguments;
    if (method->gathered_channel && count == 6) diagnostics_.fail(at, "a gather with four offsets is not supported");
    require_count(name, count, required, required + 1);
    if (!method->gathered_channel && !is_real(type.element->base))
        diagnostics_.fail(at, "a texture of integers cannot be sampled; use Load");

    Nodes operands{object, convert(arguments[1], tree_.types.object(Type::Sampler)),
                   convert(arguments[2], vector_type(Base::Float, type.axes)),
                   count > required ? convert(arguments.back(), vector_type(Base::Int, type.axes)) : nullptr};
    for (size_t n = 3; n <= required; ++n)
        operands.push_back(
            convert(arguments[n], swizzle_type(Base::Float, method->level_arguments == 1 ? 1 : type.axes)));
    if (!method->gathered_channel) return texture_call(TextureOp::Sample, type.element, at, std::move(operands));
    return texture_call(TextureOp::Gather, vector_type(type.element->base, 4), at, std::move(operands),
                        *method->gathered_channel);
}

const Node* Checker::texel_at(const Node* texture, const Node* position, const Node* offset) {
    const Type* index = swizzle_type(Base::Int, texture->type->axes);
    position = convert(position, index);
    if (offset != nullptr) position = apply("+", offset->location, {position, convert(offset, index)});
    return texture_call(TextureOp::Fetch, texture->type->element, texture->location, {texture, position});
}

const Node* Checker::check_interlocked_add(const Token& name, const Nodes& arguments) {
    if (arguments.size() == 3)
        diagnostics_.fail(name.location, "InterlockedAdd that gives the earlier value is not supported");
    require_count(name, arguments.size(), 2, 2);
    const Node& element = *arguments[0];
    if (element.kind != Node::Texture || element.operands[0] == nullptr ||
        element.operands[0]->type->kind != Type::Buffer)
        diagnostics_.fail(element.location, "InterlockedAdd needs an element of an RWBuffer");
    return texture_call(TextureOp::Count, void_type(), name.location,
                        {element.operands[0], element.operands[1], convert(arguments[1], scalar_type(Base::Uint))});
}

}  // namespace shd::semantics
