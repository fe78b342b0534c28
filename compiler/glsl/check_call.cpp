#include <numeric>

#include "glsl/built_ins.h"
#include "glsl/checker.h"
#include "semantics/emitter.h"

namespace shd::glsl {
namespace {

using semantics::Dimensions;

/// The types that an overload of a built-in wants for these arguments, if they fit.
std::optional<std::vector<const Type*>> fit(std::string_view letters, std::span<const Node* const> arguments) {
    if (letters.size() != arguments.size()) return std::nullopt;
    std::vector<const Type*> types;
    const Type* generic = nullptr;
    for (const char letter : letters) {
        const Type& given = *arguments[types.size()]->type;
        const bool wants_matrix = letter == 'M' || letter == 'Q';
        if (!given.is_numeric() || (given.kind == Type::Matrix) != wants_matrix ||
            (letter == 'Q' && given.rows != given.columns))
            return std::nullopt;
        const auto upper = static_cast<char>(std::toupper(letter));
        const Base base = upper == 'I'   ? Base::Int
                          : upper == 'U' ? Base::Uint
                          : upper == 'B' ? Base::Bool
                                         : Base::Float;
        if (generic == nullptr && letter == upper) generic = &given;
        types.push_back(letter == '3'     ? swizzle_type(base, 3)
                        : letter == upper ? generic->with_base(base)
                                          : swizzle_type(base, 1));
        if (!conversion_rank(given, *types.back())) return std::nullopt;
    }
    return types;
}

/// The name of a texture function, in its parts.
struct TextureFunction {
    enum Kind : uint8_t { Sample, Fetch, Size, Gather } kind = Sample;
    bool projects = false;
    semantics::Lod lod = semantics::Lod::Implicit;
    bool has_offset = false;
};

std::optional<TextureFunction> parse_texture_function(std::string_view name) {
    const auto take = [&](std::string_view word) {
        const bool is_there = name.starts_with(word);
        if (is_there) name.remove_prefix(word.size());
        return is_there;
    };
    TextureFunction function;
    if (take("textureSize")) return name.empty() ? std::optional(TextureFunction{TextureFunction::Size}) : std::nullopt;
    if (take("texelFetch")) function.kind = TextureFunction::Fetch;
    else if (take("textureGather")) function.kind = TextureFunction::Gather;
    else if (!take("texture1D") && !take("texture2D") && !take("texture3D") && !take("textureCube") && !take("texture"))
        return std::nullopt;
    if (function.kind == TextureFunction::Sample) {
        function.projects = take("Proj");
        function.lod = take("Lod") ? semantics::Lod::Explicit : take("Grad") ? semantics::Lod::Gradients : function.lod;
    }
    function.has_offset = take("Offset");
    return name.empty() || name == "EXT" || name == "ARB" ? std::optional(function) : std::nullopt;
}

}  // namespace

std::string Checker::hint_for(const Token& unknown, std::string_view what,
                              std::vector<std::string_view> declared) const {
    static const std::unordered_map<std::string_view, std::string_view> words{
        {"float2", "vec2"},   {"float3", "vec3"}, {"float4", "vec4"},       {"lerp", "mix"}, {"frac", "fract"},
        {"tex2D", "texture"}, {"atan2", "atan"},  {"rsqrt", "inversesqrt"}, {"fmod", "mod"}, {"saturate", "clamp"}};
    if (const auto found = words.find(unknown.text); found != words.end())
        return fmt::format("; that is HLSL, and GLSL says '{}'", found->second);
    declared.insert(declared.end(), {"float", "vec2", "vec3", "vec4", "sampler2D", "texture", "texelFetch"});
    if (what == "function")
        for (const BuiltIn& function : built_ins()) declared.push_back(function.name);
    return syntax::suggestion(unknown.text, declared);
}

semantics::Completions Checker::built_in_functions() const {
    constexpr auto named = std::to_array<semantics::ParameterNames>({
        {"x, low, high", "clamp"},
        {"from, to, amount", "mix"},
        {"edge, x", "step"},
        {"low, high, x", "smoothstep"},
        {"x, exponent", "pow"},
        {"incident, normal", "reflect"},
        {"incident, normal, ratio", "refract"},
        {"x", "acosh asinh atanh"},
        {"matrix", "determinant inverse transpose"},
        {"column, row", "outerProduct"},
        {"sampler, uv", "texture texture2D textureGather"},
        {"sampler, uv, level", "textureLod"},
        {"sampler, uv, offset", "textureOffset"},
        {"sampler, uv, dx, dy", "textureGrad"},
        {"sampler, xy, level", "texelFetch"},
        {"sampler, level", "textureSize"},
    });
    semantics::Completions all;
    add_built_ins(all, named);
    for (const BuiltIn& function : built_ins())
        add_built_in(all, function.name, syntax::split(function.parameters, '|')[0].size());
    return all;
}

/// The user's function wins over a built-in one if it fits exactly.
const Node* Checker::check_call(const Token& name, const Nodes& arguments) {
    if (const Type* type = plain_type(name.text)) return construct(type, name.location, arguments);
    const Symbol* symbol = find(name);
    if (symbol != nullptr && symbol->type != nullptr)
        return construct_aggregate(symbol->type, name.location, arguments);
    if (const Node* exact = call_own(name, arguments, true)) return exact;
    if (const Node* built_in = call_built_in(name, arguments)) return built_in;
    if (const Node* converted = call_own(name, arguments, false)) return converted;
    if (const Node* read = call_texture_function(name, arguments)) return read;

    if (!look_up(functions_, name).empty() || std::ranges::count(built_ins(), name.text, &BuiltIn::name) > 0)
        diagnostics_.fail(name.location, "no '{}' takes {}", name.text, type_list(arguments));
    constexpr std::array unsupported{"noise1",        "noise2",  "noise3",       "noise4",        "image",
                                     "atomic",        "barrier", "textureQuery", "texture2DRect", "shadow2D",
                                     "interpolateAt", "uadd",    "usub",         "umul",          "imul"};
    if (is_built_in_type(name.text) ||
        std::ranges::any_of(unsupported, [&](const char* start) { return name.text.starts_with(start); }))
        diagnostics_.fail(name.location, "'{}' is not supported", name.text);
    if (symbol == nullptr) fail_unknown(name, "function");
    if (symbol->variable != nullptr) diagnostics_.fail(name.location, "'{}' is not a function", name.text);
    throw syntax::Failure{};
}

const Node* Checker::construct(const Type* type, Location at, const Nodes& arguments) {
    const auto refuse = [&](std::string_view why) {
        diagnostics_.fail(at, "'{}' cannot be made of {}{}", spelling(*type), type_list(arguments), why);
    };
    const auto is_numeric = [](const Node* part) { return part->type->is_numeric(); };
    if (!type->is_numeric() || arguments.empty() || !std::ranges::all_of(arguments, is_numeric)) refuse("");
    const Type& first = *arguments[0]->type;
    const auto from = [&](const Nodes& parts, std::vector<uint32_t> sources) {
        return pick(
            fill(array_of(semantics::scalar_type(type->base), static_cast<int64_t>(total_size(parts)), at), parts, at),
            type, std::move(sources));
    };
    std::vector<uint32_t> sources(type->size());
    if (arguments.size() == 1 && first.kind == Type::Scalar && type->kind != Type::Matrix)
        return cast(arguments[0], type);
    if (arguments.size() == 1 && first.kind != Type::Vector && type->kind == Type::Matrix) {
        // A scalar fills the diagonal, and a matrix is cut or padded with the identity. Zero and one follow it.
        const uint32_t zero = first.size();
        for (uint32_t n = 0; n < sources.size(); ++n) {
            const uint32_t column = n / type->columns;
            const uint32_t row = n % type->columns;
            sources[n] = column < first.rows && row < first.columns ? column * first.columns + row
                         : column != row                            ? zero
                         : first.is_single()                        ? 0
                                                                    : zero + 1;
        }
        return from({arguments[0], literal(Base::Int, 0, at), literal(Base::Int, 1, at)}, std::move(sources));
    }
    const size_t given = total_size(arguments);
    if (given < type->size()) refuse(", which are too few");
    if (given - arguments.back()->type->size() >= type->size()) refuse(", which are too many");
    if (type->kind == Type::Matrix &&
        std::ranges::any_of(arguments, [](const Node* part) { return part->type->kind == Type::Matrix; }))
        refuse("");
    if (given == type->size()) return fill(type, arguments, at);
    std::iota(sources.begin(), sources.end(), 0);
    return from(arguments, std::move(sources));
}

const Node* Checker::construct_aggregate(const Type* type, Location at, Nodes parts) {
    const size_t count = type->kind == Type::Array ? type->length : type->fields.size();
    require_count({spelling(*type), at}, parts.size(), count, count);
    for (size_t n = 0; n < count; ++n)
        parts[n] = implicit(parts[n], type->kind == Type::Array ? type->element : type->fields[n].type);
    return fill(type, parts, at);
}

/// Null if none fits.
const Node* Checker::call_own(const Token& name, Nodes arguments, bool must_be_exact) {
    const semantics::Function* best = nullptr;
    std::vector<unsigned> lowest;
    bool is_tied = false;
    for (const Overloads* overloads : look_up(functions_, name)) {
        if (overloads->empty()) throw syntax::Failure{};
        diagnostics_.use_budget(name.location, overloads->size() * (1 + arguments.size()));
        for (const semantics::Function* function : *overloads) {
            std::vector<unsigned> ranks;
            for (size_t n = 0; n < arguments.size() && function->parameters.size() == arguments.size(); ++n) {
                const semantics::Parameter& parameter = function->parameters[n];
                const Type& given = *arguments[n]->type;
                const auto rank = parameter.is_out ? conversion_rank(*parameter.type, given)
                                                   : conversion_rank(given, *parameter.type);
                if (given.kind == Type::Sampler && parameter.type->kind == Type::Sampler) ranks.push_back(rank ? 0 : 1);
                else if (rank && (rank == 0U || !parameter.is_in || !parameter.is_out)) ranks.push_back(*rank);
            }
            if (ranks.size() != function->parameters.size() || ranks.size() != arguments.size()) continue;
            const bool is_exact = std::ranges::count(ranks, 0U) == std::ssize(ranks);
            if (must_be_exact && !is_exact) continue;
            const bool is_better =
                best == nullptr || (ranks != lowest && std::ranges::equal(ranks, lowest, std::less_equal{}));
            const bool is_worse = ranks != lowest && std::ranges::equal(ranks, lowest, std::greater_equal{});
            is_tied = !is_better && (is_tied || (!is_worse && !is_exact));
            if (is_better) std::tie(best, lowest) = std::pair(function, ranks);
        }
    }
    if (is_tied)
        diagnostics_.fail(name.location, "more than one '{}' fits {} equally well", name.text, type_list(arguments));
    for (size_t n = 0; best != nullptr && n < arguments.size(); ++n)
        if (!best->parameters[n].is_out) arguments[n] = implicit(arguments[n], best->parameters[n].type);
    return best != nullptr ? call(*best, name.location, arguments) : nullptr;
}

const Node* Checker::call_built_in(const Token& name, const Nodes& arguments) {
    const Location at = name.location;
    for (const BuiltIn& function : built_ins()) {
        if (function.name != name.text) continue;
        for (const std::string_view letters : syntax::split(function.parameters, '|')) {
            const auto types = fit(letters, arguments);
            if (!types || (function.needs_vectors && types->front()->kind != Type::Vector)) continue;
            Nodes operands = arguments;
            for (size_t n = 0; n < operands.size(); ++n)
                if (letters[n] != 'O') operands[n] = cast(operands[n], (*types)[n]);
            if (function.intrinsic == "?:") return check_conditional({operands[2], operands[1], operands[0]}, at);
            const Node* result = apply(function.intrinsic.empty() ? function.name : function.intrinsic, at, operands);
            if (function.intrinsic == "ddy" && dialect_.y_is_up) return apply("-", at, {result});
            return function.result == BuiltIn::AsGiven
                       ? result
                       : cast(result,
                              function.result == BuiltIn::Signed ? result->type->with_base(Base::Int) : types->front());
        }
    }
    return nullptr;
}

/// A host's sampler has no kind of its own, so that goes by its texture, or else by the coordinates.
Dimensions Checker::dimensions_of(const Node* sampler, const Node* place) const {
    const Variable* variable = sampler->variable;
    if (variable == nullptr || !variable->is_host_value) return sampler->type->dimensions;
    const semantics::Texture& texture =
        module_.textures[module_.samplers[variable->words[0] - semantics::first_object].texture];
    if (texture.is_volume) return texture.is_cube_map ? Dimensions::Cube : Dimensions::Volume;
    return place == nullptr || place->type->size() == 2 ? Dimensions::Plane
           : place->type->size() == 1                   ? Dimensions::Line
                                                        : Dimensions::Cube;
}

const Node* Checker::call_texture_function(const Token& name, const Nodes& arguments) {
    using semantics::Lod;
    using semantics::TextureOp;
    const Location at = name.location;
    const std::optional<TextureFunction> function = parse_texture_function(name.text);
    if (!function) return nullptr;
    const bool takes_level = function->lod == Lod::Explicit || function->kind == TextureFunction::Fetch;
    const size_t count = 2 +
                         (takes_level                       ? 1
                          : function->lod == Lod::Gradients ? 2
                                                            : 0) +
                         (function->has_offset ? 1 : 0);
    const bool may_have_more = function->kind == TextureFunction::Gather ||
                               (function->kind == TextureFunction::Sample && function->lod == Lod::Implicit);
    require_count(name, arguments.size(), count, count + (may_have_more ? 1 : 0));
    const Node* sampler = arguments[0];
    if (sampler->type->kind != Type::Sampler)
        diagnostics_.fail(sampler->location, "'{}' takes a sampler, not '{}'", name.text, spelling(*sampler->type));

    const Dimensions dimensions =
        dimensions_of(sampler, function->kind == TextureFunction::Size || function->projects ? nullptr : arguments[1]);
    const uint32_t axes = axes_of(dimensions);
    const Type* texel = swizzle_type(Base::Float, 4);
    const Type* number = swizzle_type(Base::Float, 1);
    if (function->kind == TextureFunction::Size) {
        const Dimensions shown = dimensions == Dimensions::Cube ? Dimensions::Plane : dimensions;
        return &texture_call(TextureOp::Size, shown, swizzle_type(Base::Int, axes_of(shown)), at,
                             {sampler, implicit(arguments[1], swizzle_type(Base::Int, 1))});
    }
    if (function->kind == TextureFunction::Gather
            ? dimensions != Dimensions::Plane
            : dimensions == Dimensions::Cube &&
                  (function->kind == TextureFunction::Fetch || function->projects || function->has_offset))
        diagnostics_.fail(at, "'{}' is not supported for this kind of sampler", name.text);
    const Node* offset = function->has_offset ? implicit(arguments[count - 1], swizzle_type(Base::Int, axes)) : nullptr;
    if (function->kind == TextureFunction::Fetch) {
        const Nodes parts{implicit(arguments[1], swizzle_type(Base::Int, axes)),
                          implicit(arguments[2], swizzle_type(Base::Int, 1))};
        return &texture_call(TextureOp::Fetch, dimensions, texel, at,
                             {sampler, fill(swizzle_type(Base::Int, axes + 1), parts, at), offset});
    }

    const Node* place = implicit(arguments[1], swizzle_type(Base::Float, !function->projects               ? axes
                                                                         : arguments[1]->type->size() == 4 ? 4
                                                                                                           : axes + 1));
    if (const uint32_t last = place->type->size() - 1; function->projects)
        place = apply("project()", at, {pick(place, texel, {0, 1, std::min(last, 2U), last})});
    Nodes operands{nullptr, sampler, place, offset};
    uint32_t channel = 0;
    if (function->kind == TextureFunction::Gather && arguments.size() > count) {
        const auto words = constant_value(*as_integer(arguments.back()), module_, diagnostics_);
        if (!words || (channel = words->front()) > 3)
            diagnostics_.fail(at, "the component must be a constant from 0 to 3");
    } else if (function->lod == Lod::Gradients) {
        for (const size_t n : {2, 3}) operands.push_back(implicit(arguments[n], swizzle_type(Base::Float, axes)));
    } else if (takes_level || arguments.size() > count) {
        operands.push_back(implicit(takes_level ? arguments[2] : arguments.back(), number));
    }
    const bool is_biased = function->lod == Lod::Implicit && operands.size() > 4;
    Node& node = texture_call(function->kind == TextureFunction::Gather ? TextureOp::Gather : TextureOp::Sample,
                              dimensions, texel, at, std::move(operands));
    node.lod = is_biased ? Lod::Biased : function->lod;
    node.number = channel;
    return &node;
}

}  // namespace shd::glsl
