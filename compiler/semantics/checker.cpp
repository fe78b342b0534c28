#include "semantics/checker.h"

#include <set>

#include "semantics/intrinsics.h"
#include "syntax/names.h"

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
    const std::vector<const Variable*>& locals = checker_.scopes_.back().locals;
    if (owner_ != nullptr) owner_->locals.insert(owner_->locals.end(), locals.begin(), locals.end());
    checker_.scopes_.pop_back();
}

void Checker::predeclare(std::span<const ast::Item> items) {
    scopes_.emplace_back();
    for (const ast::Item& item : items) check_item(item);
    in_predeclared_ = false;
    scopes_.emplace_back();
}

void Checker::check(std::span<const ast::Item> items, Location end) {
    for (const ast::Item& item : items) check_item(item);
    attempt([&] { check_passes(items, end); });
    while (!called_.empty()) {
        const auto [function, source] = called_.back();
        called_.pop_back();
        check_body(*function, *source);
    }
    if (dialect_.seeks_cursor) complete_name(ReachedCursor::Globals);
    shorten_names();
}

void Checker::check_item(const ast::Item& item) {
    enter(item.prefix);
    if (const auto* const* declaration = std::get_if<const ast::Declaration*>(&item.what)) {
        check_declaration(**declaration, nullptr);
    } else if (const auto* function = std::get_if<ast::Function>(&item.what)) {
        check_function(*function, nullptr);
    } else if (const auto* buffer = std::get_if<ast::ConstantBuffer>(&item.what)) {
        const auto number = buffer->binding ? syntax::parse_number(buffer->binding.text.substr(1)) : std::nullopt;
        constant_buffer_ = number ? static_cast<int>(number->integer) : constant_buffer_count_++;
        for (const ast::Declaration* member : buffer->members) check_declaration(*member, nullptr);
        constant_buffer_ = -1;
    }
}

/// A method also sees those that its struct inherits.
void Checker::enter(std::string_view prefix, const Type* owner) {
    prefixes_.clear();
    for (; !prefix.empty(); prefix = syntax::enclosing(prefix)) {
        prefixes_.emplace_back(prefix);
        for (; owner != nullptr && owner->element != nullptr; owner = owner->element)
            prefixes_.push_back(owner->element->name + "::");
    }
    for (const std::string& each : prefixes_) diagnostics_.use_budget({}, 1 + each.size() / 8);
    prefixes_.emplace_back();
}

/// The name under which something is declared here.
std::string_view Checker::qualified(const Token& name) {
    if (!is_at_global_scope() || prefixes_[0].empty() || name.text.empty()) return name.text;
    diagnostics_.use_budget(name.location, prefixes_[0].size() / 8);
    return tree_.qualified_names.emplace_back(prefixes_[0]).append(name.text);
}

const Checker::Symbol* Checker::find(const Token& name) const {
    for (size_t depth = scopes_.size(); depth-- > 0;) {
        const auto& symbols = scopes_[depth].symbols;
        if (depth < global_scopes && (prefixes_.size() > 1 || name.text.starts_with("::"))) {
            if (const auto found = look_up(symbols, name); !found.empty()) return found[0];
        } else if (const auto found = symbols.find(name.text); found != symbols.end()) {
            return &found->second;
        }
    }
    return nullptr;
}

/// Users know a parameter or a texture without its namespace, unless that tells it from another.
void Checker::shorten_names() {
    std::vector<Global*> all;
    for (Uniform& uniform : module_.uniforms) all.push_back(&uniform);
    for (Texture& texture : module_.textures) all.push_back(&texture);
    for (Sampler& sampler : module_.samplers) all.push_back(&sampler);
    if (std::ranges::all_of(all, [](const Global* global) { return syntax::prefix_of(global->name).empty(); })) return;
    std::unordered_map<std::string, std::set<std::string>> meanings;
    for (const Global* global : all) meanings[std::string(syntax::unqualified(global->name))].insert(global->name);
    for (Global* global : all)
        if (std::string own(syntax::unqualified(global->name)); meanings[own].size() == 1)
            global->name = std::move(own);
}

void Checker::declare(const Token& name, Symbol symbol) {
    if (name.text.empty()) return;
    if (is_cursor(name)) throw ReachedCursor{{}, ReachedCursor::Elsewhere};  // a new name is the user's to choose
    if (!syntax::prefix_of(name.text).empty())
        return diagnostics_.error(name.location, "'{}' must be declared inside its namespace", name.text);
    const auto [entry, is_new] = scopes_.back().symbols.try_emplace(qualified(name), symbol);
    if (is_new) return;
    if (!entry->second.counts_loop && !symbol.counts_loop)
        diagnostics_.error(name.location, "'{}' is already declared here", name.text);
    entry->second = symbol;
}

std::string Checker::hint_for(const Token& unknown, std::string_view what,
                              std::vector<std::string_view> declared) const {
    if (const std::string_view in_hlsl = translate_glsl(unknown.text); !in_hlsl.empty())
        return fmt::format("; that is GLSL, and HLSL says '{}'", in_hlsl);
    declared.insert(declared.begin(), {"tex2D", "float", "float2", "float3", "float4", "sampler", "Texture2D"});
    if (what == "function")
        for (const Intrinsic& intrinsic : all_intrinsics()) declared.push_back(intrinsic.name);
    return syntax::suggestion(unknown.text, declared);
}

void Checker::fail_unknown(const Token& name, std::string_view what) {
    std::vector<std::string_view> known;
    const auto add = [&](std::string_view own) {
        known.push_back(own.substr(own.starts_with(prefixes_[0]) ? prefixes_[0].size() : 0));
    };
    for (const Scope& scope : scopes_)
        for (const auto& entry : scope.symbols) add(entry.first);
    for (const auto& entry : functions_) add(entry.first);
    const std::string hint = hint_for(name, what, std::move(known));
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
