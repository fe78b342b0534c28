#include <algorithm>

#include "semantics/checker.h"
#include "syntax/names.h"

namespace shd::semantics {
namespace {

bool same_parameters(const Function& a, const Function& b) {
    return std::equal(a.parameters.begin(), a.parameters.end(), b.parameters.begin(), b.parameters.end(),
                      [](const Parameter& x, const Parameter& y) { return x.type == y.type; });
}

Signature::Value describe(std::string_view name, const Type& type) {
    Signature::Value value{std::string(name), type.name, {}};
    for (const Component& component : type.components) value.bases.push_back(component.type->base);
    return value;
}

}  // namespace

/// Methods are functions in a namespace that is named after the struct. Each may call those that come after it.
void Checker::check_methods(const ast::TypeName& name, const Type& type) {
    if (!is_at_global_scope() || name.name.text.empty())
        diagnostics_.fail(name.methods[0]->name.location,
                          "methods of a struct that is local or has no name are not supported");
    const std::vector<std::string> outer = prefixes_;
    for (const bool with_bodies : {false, true})
        for (const ast::Function* method : name.methods) {
            enter(type.name + "::", &type);
            if (with_bodies && method->body != nullptr) check_function(*method, &type);
            if (!with_bodies && !attempt([&] { declare_function(*method, &type); }))
                functions_[qualified(method->name)].clear();
        }
    prefixes_ = outer;
}

/// Gives the function as this declaration has it, and lists it if it is new.
std::pair<Function, Function*> Checker::declare_function(const ast::Function& source, const Type* owner) {
    const Location at = source.name.location;
    allow_modifiers(*source.result, ast::Static | ast::Inline | ast::Const, "a function");
    for (const ast::Attribute& attribute : source.attributes)
        if (attribute.name.is("numthreads")) require_count(attribute.name, attribute.arguments.size(), 3, 3);
    Function declared;
    declared.name = qualified(source.name);
    if (scopes_.back().symbols.contains(declared.name))
        diagnostics_.fail(at, "'{}' is already declared here", source.name.text);
    declared.location = at;
    declared.result = resolve(*source.result);
    declared.semantic = source.semantic.text;
    declared.owner = (source.result->modifiers & ast::Static) == 0 ? owner : nullptr;
    const bool was_declared_elsewhere = !syntax::prefix_of(source.name.text).empty();
    if (was_declared_elsewhere) {
        const auto earlier = functions_.find(declared.name);
        if (earlier == functions_.end()) diagnostics_.fail(at, "'{}' has not been declared", source.name.text);
        if (earlier->second.empty()) throw syntax::Failure{};
        declared.owner = earlier->second[0]->owner;
        enter(syntax::prefix_of(declared.name), declared.owner);
    }
    diagnostics_.use_budget(at, (declared.result->size() + declared.result->name.size()) / 4);
    if (declared.result->kind == Type::Void && source.semantic)
        diagnostics_.error(source.semantic.location, "a void function cannot have a semantic");
    if (declared.owner != nullptr)
        declared.parameters.push_back(
            {.name = "this", .location = at, .type = declared.owner, .is_out = true, .semantic = ""});
    for (const ast::Declaration* parameter : source.parameters) {
        const bool needs_default = !declared.parameters.empty() && declared.parameters.back().default_value != nullptr;
        const Parameter& added = declared.parameters.emplace_back(check_parameter(*parameter));
        if (needs_default && added.default_value == nullptr)
            diagnostics_.fail(added.location, "'{}' needs a default, since the parameter before it has one",
                              added.name);
    }

    Overloads& overloads = functions_[declared.name];
    diagnostics_.use_budget(at, overloads.size() * (1 + declared.parameters.size() / 16));
    if (!overloads.empty() && overloads[0]->owner != declared.owner)
        diagnostics_.fail(at, "overloads of which only some are static are not supported");
    auto earlier = std::ranges::find_if(overloads, [&](const Function* f) { return same_parameters(*f, declared); });
    if (earlier == overloads.end() && was_declared_elsewhere)
        diagnostics_.fail(at, "'{}' has not been declared with these parameters", source.name.text);
    if (earlier == overloads.end()) earlier = overloads.insert(earlier, &tree_.functions.emplace_back(declared));
    if (!(*earlier)->is_predeclared && (*earlier)->result != declared.result)
        diagnostics_.fail(at, "'{}' was declared before to return '{}'", declared.name, spelt(*(*earlier)->result));
    return {std::move(declared), *earlier};
}

/// A definition fills in its prototype, which earlier calls point to.
void Checker::check_function(const ast::Function& source, const Type* owner) {
    const std::string_view name = qualified(source.name);
    const bool is_sound = attempt([&] {
        auto [declared, function] = declare_function(source, owner);
        if (source.body == nullptr) return;
        if (!function->is_predeclared && function->result_variable != nullptr)
            diagnostics_.fail(declared.location, "'{}' is already defined", declared.name);
        for (size_t n = 0; n < declared.parameters.size(); ++n)
            if (declared.parameters[n].default_value == nullptr)
                declared.parameters[n].default_value = function->parameters[n].default_value;
        *function = std::move(declared);
        function->is_predeclared = in_predeclared_;
        function->result_variable = &make_variable("the result", function->result);
        if (dialect_.checks_only_called_functions) unchecked_[function] = {function, &source};
        else check_body(*function, source);
    });
    if (!is_sound) functions_[name].clear();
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
    parameter.is_narrow = is_narrow(*declaration.type);
    parameter.is_flat = (modifiers & ast::Flat) != 0;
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
    enter(syntax::prefix_of(function.name), function.owner);
    auto parameter = function.parameters.begin();
    const ScopeGuard fields(*this);
    if (function.owner != nullptr) {
        Variable& object = make_variable("this", function.owner);
        (parameter++)->variable = &object;
        declare({"this", function.location}, {&object});
        diagnostics_.use_budget(function.location, 4 * function.owner->fields.size());
        for (const Field& field : function.owner->fields)
            declare({field.name, function.location}, {.variable = &object, .field = &field});
    }
    const ScopeGuard parameters(*this);
    for (const ast::Declaration* declaration : source.parameters) {
        Variable& variable = make_variable(parameter->name, parameter->type);
        variable.is_const = is_const(*declaration->type);
        variable.is_narrow = parameter->is_narrow;
        (parameter++)->variable = &variable;
        declare(declaration->declarators[0].name, {&variable});
    }
    const size_t errors_before = diagnostics_.error_count();
    {
        const ScopeGuard locals(*this, &body);
        check_statements(source.body->statements, body);
    }
    function.body = &body;
    if (function.result->kind != Type::Void && !context_.has_return && body.falls_through &&
        diagnostics_.error_count() == errors_before)
        diagnostics_.error(function.location, "'{}' must return a '{}'", function.name, spelt(*function.result));
    context_ = {};
}

void Checker::note_call(const Function& function) {
    if (const auto body = unchecked_.extract(&function)) called_.push_back(body.mapped());
}

void Checker::list_functions() {
    for (const Function& function : tree_.functions) {
        if (function.result_variable == nullptr || function.is_predeclared || function.owner != nullptr) continue;
        Signature& signature =
            module_.functions.emplace_back(Signature{std::string(function.name), function.parameter_types()});
        if (function.result->kind != Type::Void) signature.outputs.push_back(describe("", *function.result));
        for (const Parameter& parameter : function.parameters) {
            if (parameter.is_uniform) continue;
            if (parameter.is_in) signature.inputs.push_back(describe(parameter.name, *parameter.type));
            if (parameter.is_out) signature.outputs.push_back(describe(parameter.name, *parameter.type));
        }
    }
}

}  // namespace shd::semantics
