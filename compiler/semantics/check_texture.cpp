#include <algorithm>

#include "semantics/checker.h"
#include "semantics/emitter.h"

namespace shd::semantics {
namespace {

struct SamplingMethod {
    std::string_view name;
    Lod lod = Lod::Implicit;
    std::optional<uint32_t> gathered_channel{};
};

constexpr auto sampling_methods = std::to_array<SamplingMethod>({
    {"Sample"},
    {"SampleLevel", Lod::Explicit},
    {"SampleBias", Lod::Biased},
    {"SampleGrad", Lod::Gradients},
    {"Gather", {}, 0},
    {"GatherRed", {}, 0},
    {"GatherGreen", {}, 1},
    {"GatherBlue", {}, 2},
    {"GatherAlpha", {}, 3},
});

const Type* coordinates(Base base, Dimensions dimensions) { return swizzle_type(base, axes_of(dimensions)); }

const Type* texel_of(const Node* sampler) {
    return sampler->type->element != nullptr ? sampler->type->element : vector_type(Base::Float, 4);
}

}  // namespace

Node& Checker::texture_call(TextureOp op, Dimensions dimensions, const Type* type, Location at, Nodes operands) {
    Node& node = make(Node::Texture, type, at, std::move(operands));
    node.texture_op = op;
    node.dimensions = dimensions;
    return node;
}

const Node* Checker::require_sampler(const Node* value) {
    return value->type->kind == Type::Sampler ? value : convert(value, tree_.types.object(Type::Sampler));
}

/// tex2D and its kin. Gives null for any other name.
const Node* Checker::check_texture_function(const Token& name, const Nodes& arguments) {
    constexpr std::array<std::string_view, 4> families{"tex1D", "tex2D", "tex3D", "texCUBE"};
    const auto* const family = std::ranges::find_if(families, [&](auto start) { return name.text.starts_with(start); });
    if (family == families.end()) return nullptr;
    const auto dimensions = static_cast<Dimensions>(family - families.begin() + 1);
    std::string_view variant = name.text.substr(family->size());
    if (dialect_.is_reshade && variant.ends_with("offset")) variant.remove_suffix(std::string_view("offset").size());
    if (variant.empty() || variant == "lod" || variant == "bias" || variant == "proj" || variant == "grad")
        return check_sampling(name, variant, dimensions, arguments);
    return dialect_.is_reshade ? check_reshade_access(name, variant, dimensions, arguments) : nullptr;
}

const Node* Checker::check_sampling(const Token& name, std::string_view variant, Dimensions dimensions,
                                    Nodes arguments) {
    const bool has_gradients = variant == "grad" || (variant.empty() && arguments.size() == 4);
    const size_t count = has_gradients ? 4 : 2;
    require_count(name, arguments.size(), count, count + (dialect_.is_reshade ? 1 : 0));
    const Node* offset =
        arguments.size() > count ? convert(arguments.back(), coordinates(Base::Int, dimensions)) : nullptr;

    // tex1D has always taken more than it needs.
    const auto as_place = [&](const Node* value) {
        const Type* wanted = coordinates(Base::Float, std::max(dimensions, Dimensions::Plane));
        return cast(convert(value, wanted), coordinates(Base::Float, dimensions));
    };
    const Node* place =
        variant.empty() || has_gradients ? as_place(arguments[1]) : convert(arguments[1], vector_type(Base::Float, 4));
    if (variant == "proj") place = apply("project()", name.location, {place});
    Nodes operands{nullptr, require_sampler(arguments[0]), place, offset};
    for (size_t n = 2; n < count; ++n) operands.push_back(as_place(arguments[n]));
    const Type* texel = texel_of(operands[1]);
    Node& node = texture_call(TextureOp::Sample, dimensions, texel, name.location, std::move(operands));
    node.lod = has_gradients       ? Lod::Gradients
               : variant == "lod"  ? Lod::Explicit
               : variant == "bias" ? Lod::Biased
                                   : Lod::Implicit;
    return &node;
}

/// ReShade does with a sampler what Direct3D 10 does with a texture's methods.
const Node* Checker::check_reshade_access(const Token& name, std::string_view variant, Dimensions dimensions,
                                          const Nodes& arguments) {
    const Location at = name.location;
    const Type* integers = coordinates(Base::Int, dimensions);
    const auto optional = [&](size_t n, const Type* type) {
        return n < arguments.size() ? convert(arguments[n], type) : nullptr;
    };
    if (variant == "size") {
        require_count(name, arguments.size(), 1, 2);
        return &texture_call(TextureOp::Size, dimensions, integers, at,
                             {require_sampler(arguments[0]), optional(1, scalar_type(Base::Int))});
    }
    if (variant == "fetch") {
        require_count(name, arguments.size(), 2, 3);
        // Older effects give four components, of which the last is the level.
        const Node* position =
            convert(arguments[1], arguments[1]->type->size() == 4 ? vector_type(Base::Int, 4) : integers);
        if (const Node* level = optional(2, scalar_type(Base::Int)))
            position =
                fill(vector_type(Base::Int, position->type->size() == 4 ? 4 : integers->size() + 1),
                     {position->type->size() == 4 ? cast(position, vector_type(Base::Int, 3)) : position, level}, at);
        const Node* sampler = require_sampler(arguments[0]);
        return &texture_call(TextureOp::Fetch, dimensions, texel_of(sampler), at, {sampler, position, nullptr});
    }
    if (variant == "store") diagnostics_.fail(at, "'{}' is not supported: it serves compute shaders", name.text);

    constexpr std::array<std::string_view, 5> gathers{"gatherR", "gatherG", "gatherB", "gatherA", "gather"};
    auto channel = static_cast<uint32_t>(std::ranges::find(gathers, variant) - gathers.begin());
    if (channel == gathers.size() || dimensions != Dimensions::Plane) return nullptr;
    const size_t count = variant == "gather" ? 3 : 2;
    require_count(name, arguments.size(), count, count + 1);
    if (variant == "gather") {
        const auto number = constant_value(*convert(arguments.back(), scalar_type(Base::Int)), module_, diagnostics_);
        if (!number || (channel = number->front()) > 3)
            diagnostics_.fail(at, "the channel must be a constant from 0 to 3");
    }
    Node& node =
        texture_call(TextureOp::Gather, dimensions, vector_type(Base::Float, 4), at,
                     {nullptr, require_sampler(arguments[0]), convert(arguments[1], vector_type(Base::Float, 2)),
                      arguments.size() > count ? convert(arguments[2], integers) : nullptr});
    node.number = channel;
    return &node;
}

const Node* Checker::check_method(const Token& name, const Nodes& arguments) {
    const Node* object = arguments[0];
    const Type& type = *object->type;
    if (type.kind != Type::Texture && type.kind != Type::Buffer)
        diagnostics_.fail(name.location, "'{}' has no methods", type.name);
    if (name.is("GetDimensions")) return check_get_dimensions(name, arguments);
    if (!name.is("Load") || type.dimensions == Dimensions::Cube) return check_sampling_method(name, arguments);

    require_count(name, arguments.size() - 1, 1, type.kind == Type::Buffer ? 1 : 2);
    if (type.kind == Type::Buffer) return texel_at(object, arguments[1]);
    return &texture_call(
        TextureOp::Fetch, type.dimensions, type.element, object->location,
        {object, convert(arguments[1], vector_type(Base::Int, axes_of(type.dimensions) + 1)),
         arguments.size() > 2 ? convert(arguments[2], coordinates(Base::Int, type.dimensions)) : nullptr});
}

const Node* Checker::check_get_dimensions(const Token& name, const Nodes& arguments) {
    const Type& type = *arguments[0]->type;
    const Dimensions dimensions = type.dimensions == Dimensions::Cube ? Dimensions::Plane : type.dimensions;
    const size_t count = arguments.size() - 1;
    const bool has_level = count == axes_of(dimensions) + 2 && type.kind == Type::Texture;
    if (!has_level) require_count(name, count, axes_of(dimensions), axes_of(dimensions));
    Nodes operands{arguments[0], has_level ? convert(arguments[1], scalar_type(Base::Int)) : nullptr};
    for (size_t n = has_level ? 2 : 1; n <= count; ++n)
        operands.push_back(reference(arguments[n], scalar_type(Base::Float), false));
    return &texture_call(TextureOp::Size, dimensions, void_type(), name.location, std::move(operands));
}

const Node* Checker::check_sampling_method(const Token& name, const Nodes& arguments) {
    const Location at = name.location;
    const Type& type = *arguments[0]->type;
    const size_t count = arguments.size() - 1;
    const auto* method = std::ranges::find(sampling_methods, name.text, &SamplingMethod::name);
    const bool gathers = method != sampling_methods.end() && method->gathered_channel;
    if (name.text.find("Cmp") != std::string_view::npos || name.text.starts_with("CalculateLevel") ||
        (gathers && type.dimensions == Dimensions::Cube))
        diagnostics_.fail(at, "'{}' is not supported", name.text);
    if (method == sampling_methods.end() || type.kind == Type::Buffer ||
        (gathers && type.dimensions != Dimensions::Plane)) {
        std::vector<std::string_view> known{"Load", "GetDimensions"};
        for (const SamplingMethod& other : sampling_methods) known.push_back(other.name);
        std::erase(known, name.text);
        diagnostics_.fail(at, "'{}' has no method '{}'{}", type.name, name.text, syntax::suggestion(name.text, known));
    }
    const size_t required = method->lod == Lod::Gradients ? 4 : method->lod == Lod::Implicit ? 2 : 3;
    if (gathers && count == 6) diagnostics_.fail(at, "a gather with four offsets is not supported");
    require_count(name, count, required, required + (type.dimensions == Dimensions::Cube ? 0 : 1));
    if (!gathers && !is_real(type.element->base))
        diagnostics_.fail(at, "a texture of integers cannot be sampled; use Load");

    const Type* place = coordinates(Base::Float, type.dimensions);
    Nodes operands{arguments[0], require_sampler(arguments[1]), convert(arguments[2], place),
                   count > required ? convert(arguments.back(), coordinates(Base::Int, type.dimensions)) : nullptr};
    for (size_t n = 3; n <= required; ++n)
        operands.push_back(convert(arguments[n], method->lod == Lod::Gradients ? place : scalar_type(Base::Float)));
    Node& node = texture_call(gathers ? TextureOp::Gather : TextureOp::Sample, type.dimensions,
                              gathers ? vector_type(type.element->base, 4) : type.element, at, std::move(operands));
    node.lod = method->lod;
    node.number = method->gathered_channel.value_or(0);
    return &node;
}

const Node* Checker::texel_at(const Node* texture, const Node* position) {
    const Type& type = *texture->type;
    if (type.dimensions == Dimensions::Cube) diagnostics_.fail(texture->location, "'{}' cannot be indexed", type.name);
    return &texture_call(TextureOp::Fetch, type.dimensions, type.element, texture->location,
                         {texture, convert(position, coordinates(Base::Int, type.dimensions)), nullptr});
}

const Node* Checker::check_interlocked_add(const Token& name, const Nodes& arguments) {
    if (arguments.size() == 3)
        diagnostics_.fail(name.location, "InterlockedAdd that gives the earlier value is not supported");
    require_count(name, arguments.size(), 2, 2);
    const Node& element = *arguments[0];
    if (element.kind != Node::Texture || element.operands[0] == nullptr ||
        element.operands[0]->type->kind != Type::Buffer)
        diagnostics_.fail(element.location, "InterlockedAdd needs an element of an RWBuffer");
    return &texture_call(TextureOp::Count, Dimensions::Line, void_type(), name.location,
                         {element.operands[0], element.operands[1], convert(arguments[1], scalar_type(Base::Uint))});
}

}  // namespace shd::semantics
