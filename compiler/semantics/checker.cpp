#include "semantics/checker.h"

#include "semantics/intrinsics.h"

namespace shd::semantics {

/// The HLSL for a GLSL word that someone pasted.
std::string_view Checker::translate_glsl(std::string_view name) {
    static const std::unordered_map<std::string_view, std::string_view> words{
        {"vec2", "float2"},         {"vec3", "float3"}, {"vec4", "float4"},   {"ivec2", "int2"},
        {"ivec3", "int3"},          {"ivec4", "int4"},  {"mat2", "float2x2"}, {"mat3", "float3x3"},
        {"mat4", "float4x4"},       {"mix", "lerp"},    {"fract", "frac"},    {"mod", "fmod"},
        {"inversesqrt", "rsqrt"},   {"dFdx", "ddx"},    {"dFdy", "ddy"},      {"gl_FragCoord", "SV_Position"},
        {"gl_FragColor", "return"},
    };
    const auto found = words.find(name);
    return found == words.end() ? "" : found->second;
}

Checker::ScopeGuard::ScopeGuard(Checker& checker, Statement* owner) : checker_(checker), owner_(owner) {
    checker_.scopes_.emplace_back();
}

Checker::ScopeGuard::~ScopeGuard() {
    if (owner_ != nullptr) owner_->locals = std::move(checker_.scopes_.back().locals);
    checker_.scopes_.pop_back();
}

void Checker::check(const ast::Unit& unit, size_t predeclared, Location end) {
    const ScopeGuard built_ins(*this);
    for (const ast::Item& item : std::span(unit.items).first(predeclared)) check_item(item);
    in_predeclared_ = false;
    const ScopeGuard globals(*this);
    for (const ast::Item& item : std::span(unit.items).subspan(predeclared)) check_item(item);
    attempt([&] { check_passes(unit, end); });
    while (!called_.empty()) {
        const auto [function, source] = called_.back();
        called_.pop_back();
        check_body(*function, *source);
    }
}

void Checker::check_item(const ast::Item& item) {
    if (const auto* const* declaration = std::get_if<const ast::Declaration*>(&item)) {
        check_declaration(**declaration, nullptr);
    } else if (const auto* function = std::get_if<ast::Function>(&item)) {
        if (!attempt([&] { check_function(*function); })) functions_[function->name.text].clear();
    } else if (const auto* buffer = std::get_if<ast::ConstantBuffer>(&item)) {
        const auto number = buffer->binding ? syntax::parse_number(buffer->binding.text.substr(1)) : std::nullopt;
        constant_buffer_ = number ? static_cast<int>(number->integer) : constant_buffer_count_++;
        for (const ast::Declaration* member : buffer->members) check_declaration(*member, nullptr);
        constant_buffer_ = -1;
    }
}

const Checker::Symbol* Checker::find(std::string_view name) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope)
        if (const auto found = scope->symbols.find(name); found != scope->symbols.end()) return &found->second;
    return nullptr;
}

void Checker::declare(const Token& name, Symbol symbol) {
    const auto [entry, is_new] = scopes_.back().symbols.try_emplace(name.text, symbol);
    if (is_new) return;
    if (!entry->second.counts_loop && !symbol.counts_loop)
        diagnostics_.error(name.location, "'{}' is already declared here", name.text);
    entry->second = symbol;
}

void Checker::fail_unknown(const Token& name, std::string_view what) {
    std::vector<std::string_view> known{"tex2D", "float", "float2", "float3", "float4", "sampler", "Texture2D"};
    for (const Scope& scope : scopes_)
        for (const auto& entry : scope.symbols) known.push_back(entry.first);
    for (const auto& entry : functions_) known.push_back(entry.first);
    if (what == "function")
        for (const Intrinsic& intrinsic : all_intrinsics()) known.push_back(intrinsic.name);

    const std::string_view in_hlsl = translate_glsl(name.text);
    const std::string hint = in_hlsl.empty() ? syntax::suggestion(name.text, known)
                                             : fmt::format("; that is GLSL, and HLSL says '{}'", in_hlsl);
    scopes_.front().symbols.try_emplace(name.text);  // once is enough
    diagnostics_.fail(name.location, "unknown {} '{}'{}", what, name.text, hint);
}

Variable& Checker::make_variable(std::string_view name, const Type* type, Variable::Storage storage) {
    Variable& variable = tree_.variables.emplace_back(
        Variable{name, type, first_variable_id + static_cast<uint32_t>(tree_.variables.size()), storage});
    variable.is_host_value = in_predeclared_;
    if (storage != Variable::Local) tree_.globals.push_back(&variable);
    return variable;
}

}  // namespace shd::semantics
