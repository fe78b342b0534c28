// What the checker knows when it meets the cursor.
#include "semantics/checker.h"
#include "semantics/intrinsics.h"
#include "syntax/cursor.h"

namespace shd::semantics {
namespace {

constexpr auto hlsl_functions = std::to_array<ParameterNames>({
    {"y, x", "atan2"},
    {"x, low, high", "clamp"},
    {"from, to, amount", "lerp"},
    {"edge, x", "step"},
    {"low, high, x", "smoothstep"},
    {"x, exponent", "ldexp pow"},
    {"x, out exponent", "frexp"},
    {"x, out whole", "modf"},
    {"x, out sine, out cosine", "sincos"},
    {"incident, normal", "reflect"},
    {"incident, normal, ratio", "refract"},
    {"x, incident, normal", "faceforward"},
    {"n_dot_l, n_dot_h, exponent", "lit"},
    {"matrix", "determinant transpose"},
    {"x", "clip"},
    {"sampler, u", "tex1D"},
    {"sampler, uv", "tex2D"},
    {"sampler, uvw", "tex3D texCUBE"},
    {"sampler, uvzw", "tex2Dbias tex2Dlod tex2Dproj"},
    {"sampler, uv, dx, dy", "tex2Dgrad"},
    {"counter, amount", "InterlockedAdd"},
});

constexpr auto texture_methods = std::to_array<ParameterNames>({
    {"sampler, uv", "Sample Gather GatherRed GatherGreen GatherBlue GatherAlpha"},
    {"sampler, uv, level", "SampleLevel SampleBias"},
    {"sampler, uv, dx, dy", "SampleGrad"},
    {"int3(x, y, level)", "Load"},
    {"out width, out height", "GetDimensions"},
});

}  // namespace

void add_built_ins(Completions& out, std::span<const ParameterNames> table, Completion::Kind kind) {
    for (const auto& [parameters, functions] : table)
        for (const std::string_view name : syntax::split(functions, ' '))
            out.push_back({std::string(name), kind, fmt::format("({})", parameters)});
}

void add_built_in(Completions& out, std::string_view name, size_t parameters) {
    if (std::ranges::count(out, name, &Completion::name) > 0) return;
    const std::string_view names = std::string_view("x, y, z").substr(0, 3 * parameters - 2);
    out.push_back({std::string(name), Completion::Intrinsic, fmt::format("({})", names)});
}

Completions Checker::built_in_functions() const {
    Completions all;
    add_built_ins(all, hlsl_functions);
    for (const Intrinsic& intrinsic : all_intrinsics())
        if (std::isalpha(static_cast<unsigned char>(intrinsic.name[0])) != 0 && !intrinsic.name.ends_with("()"))
            add_built_in(all, intrinsic.name, intrinsic.signature.size() - 1);
    return all;
}

void Checker::add_overloads(Completions& out, std::string_view name, const Overloads& overloads) const {
    for (const Function* function : overloads) {
        std::string parameters;
        for (const Parameter& each : std::span(function->parameters).subspan(function->owner != nullptr ? 1 : 0))
            parameters += fmt::format("{}{}{} {}", parameters.empty() ? "" : ", ",
                                      !each.is_out ? ""
                                      : each.is_in ? "inout "
                                                   : "out ",
                                      spelt(*each.type), each.name);
        out.push_back({std::string(name), Completion::Function, fmt::format("({})", parameters)});
    }
}

void Checker::complete_name(ReachedCursor::Source source) const {
    const auto as_seen_here = [&](std::string_view name) {
        const auto prefix =
            std::ranges::find_if(prefixes_, [&](const std::string& each) { return name.starts_with(each); });
        return name.substr(prefix->size());
    };
    Completions all;
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope)
        for (const auto& [whole_name, symbol] : scope->symbols) {
            const std::string name(as_seen_here(whole_name));
            if (name == syntax::cursor_name || std::ranges::count(all, name, &Completion::name) > 0) continue;
            if (symbol.type != nullptr) all.push_back({name, Completion::Type});
            else if (symbol.variable != nullptr)
                all.push_back({name, Completion::Variable,
                               spelt(*(symbol.field != nullptr ? symbol.field->type : symbol.variable->type))});
        }
    for (const auto& [name, overloads] : functions_) add_overloads(all, as_seen_here(name), overloads);
    std::ranges::move(built_in_functions(), std::back_inserter(all));
    throw ReachedCursor{std::move(all), source};
}

void Checker::complete_member(const Type& type) const {
    Completions all;
    for (const Field& field : type.fields)
        all.push_back({std::string(field.name), Completion::Member, spelt(*field.type)});
    for (const Type* owner = &type; owner != nullptr && owner->kind == Type::Struct; owner = owner->element)
        for (const auto& [name, overloads] : functions_)
            if (name.starts_with(owner->name + "::"))
                add_overloads(all, name.substr(owner->name.size() + 2), overloads);
    if (type.kind == Type::Texture) add_built_ins(all, texture_methods, Completion::Function);
    const auto add_numbers = [&](std::string name, uint32_t count) {
        all.push_back({std::move(name), Completion::Member, spelt(*swizzle_type(type.base, count))});
    };
    for (const std::string letters : {"rgba", "xyzw"})
        for (uint32_t n = 0; type.kind <= Type::Vector && n < type.size(); ++n) {
            add_numbers(letters.substr(n, 1), 1);
            if (n > 0) add_numbers(letters.substr(0, n + 1), n + 1);
        }
    throw ReachedCursor{std::move(all), ReachedCursor::Elsewhere};
}

}  // namespace shd::semantics
