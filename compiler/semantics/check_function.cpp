#include <algorithm>

#include "semantics/checker.h"

namespace shd::semantics {
namespace {

bool same_parameters(const Function& a, const Function& b) {
    return std::equal(a.parameters.begin(), a.parameters.end(), b.parameters.begin(), b.parameters.end(),
                      [](const Parameter& x, const Parameter& y) { return x.type == y.type; });
}

std::string parameter_types(const Function& function) {
    std::string text;
    for (const Parameter& parameter : function.parameters) text += (text.empty() ? "" : ", ") + parameter.type->name;
    return text;
}

Signature::Value describe(std::string_view name, const Type& type) {
    Signature::Value value{std::string(name), type.name, {}};
    for (const Component& component : type.components) value.bases.push_back(component.type->base);
    return value;
}

}  // namespace

void Checker::check_function(const ast::Function& source) {
    const Location at = source.name.location;
    allow_modifiers(*source.result, ast::Static | ast::Inline | ast::Const, "a function");
    if (const auto other = scopes_.back().symbols.find(source.name.text); other != scopes_.back().symbols.end())
        diagnostics_.fail(at, "'{}' is already declared here", source.name.text);

    Function declared;
    declared.name = source.name.text;
    declared.location = at;
    declared.result = resolve(*source.result);
    declared.semantic = source.semantic.text;
    diagnostics_.use_budget(at, (declared.result->size() + declared.result->name.size()) / 4);
    if (declared.result->kind == Type::Void && source.semantic)
        diagnostics_.error(source.semantic.location, "a void function cannot have a semantic");
    for (const ast::Declaration* parameter : source.parameters) {
        const bool needs_default = !declared.parameters.empty() && declared.parameters.back().default_value != nullptr;
        const Parameter& added = declared.parameters.emplace_back(check_parameter(*parameter));
        if (needs_default && added.default_value == nullptr)
            diagnostics_.fail(added.location, "'{}' needs a default, since the parameter before it has one",
                              added.name);
    }

    // A definition fills in its prototype, which earlier calls point to.
    std::vector<Function*>& overloads = functions_[declared.name];
    diagnostics_.use_budget(at, overloads.size() * (1 + declared.parameters.size() / 16));
    auto earlier = std::find_if(overloads.begin(), overloads.end(),
                                [&](const Function* f) { return same_parameters(*f, declared); });
    if (earlier == overloads.end()) earlier = overloads.insert(earlier, &tree_.functions.emplace_back(declared));
    Function& function = **earlier;
    const bool is_users = !function.is_predeclared;
    if (is_users && function.result != declared.result)
        diagnostics_.fail(at, "'{}' was declared before to return '{}'", declared.name, function.result->name);
    if (source.body == nullptr) return;
    if (is_users && function.result_variable != nullptr)
        diagnostics_.fail(at, "'{}' is already defined", declared.name);

    for (size_t n = 0; n < declared.parameters.size(); ++n)
        if (declared.parameters[n].default_value == nullptr)
            declared.parameters[n].default_value = function.parameters[n].default_value;
    function = declared;
    function.is_predeclared = in_predeclared_;
    function.result_variable = &make_variable("the result", function.result);
    if (dialect_.checks_only_called_functions) unchecked_[&function] = {&function, &source};
    else check_body(function, source);
}

Parameter Checker::check_parameter(const ast::Declaration& declaration) {
    const ast::Declarator& declarator = declaration.declarators[0];
    const unsigned modifiers = declaration.type->modifiers;
    allow_modifiers(*declaration.type, ast::In | ast::Out | ast::Uniform | ast::Const | ast::Interpolation,
                    "a parameter");
    Parameter parameter;
    parameter.name = declarator.name.text;
    parameter.location = declarator.name.location;
    parameter.type = with_dimensions(resolve(*declaration.type), declarator.dimensions, parameter.location);
    parameter.is_out = (modifiers & ast::Out) != 0;
    parameter.is_in = !parameter.is_out || (modifiers & ast::In) != 0;
    parameter.is_uniform = (modifiers & ast::Uniform) != 0 || parameter.type->holds_objects();
    parameter.semantic = declarator.semantic.text;
    diagnostics_.use_budget(parameter.location, (parameter.type->size() + parameter.type->name.size()) / 4);
    if (parameter.type->kind == Type::Void) diagnostics_.fail(parameter.location, "a parameter cannot be void");
    if (parameter.is_out && ((modifiers & (ast::Uniform | ast::Const)) != 0 || declarator.initialiser != nullptr))
        diagnostics_.fail(parameter.location, "an out parameter cannot be uniform or const, or have a default");
    if (declarator.initialiser != nullptr)
        parameter.default_value = check_initialiser(*declarator.initialiser, parameter.type);
    return parameter;
}

void Checker::check_body(Function& function, const ast::Function& source) {
    Statement& body = make(Statement::Block, source.body->token.location);
    context_ = {&function};
    const ScopeGuard parameters(*this);
    for (size_t n = 0; n < function.parameters.size(); ++n) {
        Variable& variable = make_variable(function.parameters[n].name, function.parameters[n].type);
        variable.is_const = is_const(*source.parameters[n]->type);
        function.parameters[n].variable = &variable;
        declare(source.parameters[n]->declarators[0].name, {&variable});
    }
    const size_t errors_before = diagnostics_.error_count();
    {
        const ScopeGuard locals(*this, &body);
        check_statements(source.body->statements, body);
    }
    function.body = &body;
    if (function.result->kind != Type::Void && !context_.has_return && body.falls_through &&
        diagnostics_.error_count() == errors_before)
        diagnostics_.error(function.location, "'{}' must return a '{}'", function.name, function.result->name);
    context_ = {};
}

void Checker::note_call(const Function& function) {
    if (const auto body = unchecked_.extract(&function)) called_.push_back(body.mapped());
}

const ast::Technique* Checker::choose_technique(const ast::Unit& unit, Location end) {
    std::vector<std::string_view> names;
    for (const ast::Item& item : unit.items) {
        const auto* technique = std::get_if<ast::Technique>(&item);
        if (technique == nullptr) continue;
        if (dialect_.technique.empty() || technique->name == dialect_.technique) return technique;
        names.push_back(technique->name);
    }
    if (!dialect_.technique.empty())
        diagnostics_.fail(end, "there is no technique '{}'{}", dialect_.technique,
                          syntax::suggestion(dialect_.technique, names));
    return nullptr;
}

void Checker::list_functions() {
    for (const Function& function : tree_.functions) {
        if (function.result_variable == nullptr || function.is_predeclared) continue;
        Signature& signature =
            module_.functions.emplace_back(Signature{std::string(function.name), parameter_types(function)});
        if (function.result->kind != Type::Void) signature.outputs.push_back(describe("", *function.result));
        for (const Parameter& parameter : function.parameters) {
            if (parameter.is_uniform) continue;
            if (parameter.is_in) signature.inputs.push_back(describe(parameter.name, *parameter.type));
            if (parameter.is_out) signature.outputs.push_back(describe(parameter.name, *parameter.type));
        }
    }
}

void Checker::check_passes(const ast::Unit& unit, Location end) {
    if (dialect_.is_function) list_functions();
    if (dialect_.is_function && dialect_.entry.empty()) {
        module_.passes.emplace_back().location = end;
        return;
    }
    const ast::Technique* technique = dialect_.entry.empty() ? choose_technique(unit, end) : nullptr;
    if (technique == nullptr) {
        const Token name{dialect_.entry.empty() ? dialect_.default_entry : dialect_.entry, end, Token::Name};
        tree_.passes.push_back({std::nullopt, check_entry(name, {})});
        module_.passes.emplace_back().location = tree_.passes[0].pixel.function->location;
        return;
    }
    if (technique->passes.empty()) diagnostics_.fail(technique->token.location, "the technique has no pass");
    if (technique->passes.size() > limits::resources)
        diagnostics_.fail(technique->token.location, "there are more passes than the limit of {}", limits::resources);
    std::optional<Entry> vertex;  // a pass without one keeps that of the pass before
    for (const ast::PassDeclaration& pass : technique->passes) {
        if (pass.pixel_shader == nullptr)
            diagnostics_.fail(pass.token.location, "a pass without a pixel shader is not supported");
        Switch encodes_srgb;
        for (const ast::State& state : pass.states) {
            const std::string name = syntax::to_lower(state.name.text);
            if (name == "srgbwriteenable") encodes_srgb = check_switch(state);
            if (name == "srgbtexture" && check_switch(state) != Switch{})
                diagnostics_.fail(state.name.location,
                                  "setting {} in a pass is not supported; put it in the sampler's state",
                                  state.name.text);
            if (name == "alphablendenable" && syntax::equal_ignoring_case(state.value[0].text, "true"))
                diagnostics_.fail(state.name.location,
                                  "blending is not supported; read the earlier target in the shader");
            if (name == "texture" || name == "sampler")
                diagnostics_.fail(state.name.location,
                                  "setting a {} in a pass is not supported; name the texture in the sampler's state",
                                  name);
            if (name == "colorwriteenable") diagnostics_.warn(state.name.location, "'{}' is ignored", state.name.text);
        }
        if (pass.vertex_shader != nullptr)
            vertex = check_entry(pass.vertex_shader->token, pass.vertex_shader->operands);
        tree_.passes.push_back({vertex, check_entry(pass.pixel_shader->token, pass.pixel_shader->operands)});
        module_.passes.push_back(
            {std::string(pass.name), pass.token.location, check_annotations(pass.annotations), {}});
        module_.passes.back().encodes_srgb = encodes_srgb;
    }
}

Entry Checker::check_entry(const Token& name, std::span<const ast::Expr* const> arguments) {
    const auto found = functions_.find(name.text);
    if (found == functions_.end()) {
        std::vector<std::string_view> known;
        for (const auto& entry : functions_) known.push_back(entry.first);
        const std::string hint = syntax::suggestion(name.text, known);
        diagnostics_.fail(name.location, "there is no function '{}' to start from{}", name.text,
                          hint.empty() ? "; name the entry with --entry or a technique" : hint);
    }
    if (found->second.empty()) throw syntax::Failure{};
    const auto defined = std::find_if(found->second.rbegin(), found->second.rend(), [&](const Function* f) {
        return f->result_variable != nullptr &&
               (!dialect_.parameter_types || dialect_.parameter_types == parameter_types(*f));
    });
    if (defined == found->second.rend()) diagnostics_.fail(found->second[0]->location, "'{}' has no body", name.text);

    // The pass's arguments go to the uniform parameters. One that gets none is a parameter of the shader.
    Entry entry{*defined, {}};
    note_call(*entry.function);
    for (const Parameter& parameter : entry.function->parameters) {
        const Node*& argument = entry.arguments.emplace_back();
        if (!parameter.is_uniform) continue;
        if (!arguments.empty()) {
            argument = convert(check(*arguments.front()), parameter.type);
            arguments = arguments.subspan(1);
            continue;
        }
        Variable& uniform = make_variable(parameter.name, parameter.type, Variable::Uniform);
        uniform.initialiser = parameter.default_value;
        ast::Declarator declarator;
        declarator.name.location = parameter.location;
        declare_uniform(uniform, declarator);
        argument = name_of(uniform, parameter.location);
    }
    return entry;
}

}  // namespace shd::semantics
