#include <utility>

#include "glsl/checker.h"
#include "semantics/entry.h"

namespace shd::glsl {

Checker::Checker(semantics::Checker&& host) : semantics::Checker(std::move(host)) {
    customs_ = {.loops_have_scope = true, .has_stpq = true, .cases_fall_through = true};
}

void Checker::check_unit(const Unit& unit, std::span<const ast::Item> items, std::string_view prefix, Location end) {
    stage_ = unit.stage;
    interface_.clear();
    for (const ast::Item& item : items) check_item({item.what, prefix});
    enter(prefix);
    if (unit.entry.empty()) return;
    attempt([&] { add_entry(unit, end); });
    // Messages about a pass belong on the user's lines, and not on those of a host's entry.
    for (const ast::Item& item : items)
        if (const auto* function = std::get_if<ast::Function>(&item.what);
            function != nullptr && unit.entry == host_entry && !function->name.is(host_entry) &&
            !module_.passes.empty())
            module_.passes.back().location = function->name.location;
}

/// A fragment shader's colour is the first output that it uses.
void Checker::add_entry(const Unit& unit, Location end) {
    if (look_up(functions_, {unit.entry, end}).empty())
        diagnostics_.fail(end, "there is no function '{}' to start from", unit.entry);
    semantics::Entry entry = check_entry({unit.entry, end, Token::Name}, {});
    const semantics::Function& main = *entry.function;
    if (!main.parameters.empty() || main.result->kind != Type::Void)
        diagnostics_.fail(main.location, "'{}' must be void, and have no parameters", unit.entry);
    bool has_colour = false;
    for (const semantics::Parameter& global : interface_)
        if (global.variable->is_used && (global.semantic != "COLOR" || !std::exchange(has_colour, true)))
            entry.interface.push_back(global);
    if (unit.stage == Unit::Vertex) {
        vertex_ = std::move(entry);
        return;
    }
    if (!has_colour)
        diagnostics_.fail(main.location, "the shader writes neither gl_FragColor nor an output of its own");
    if (tree_.passes.size() == limits::resources)
        diagnostics_.stop(main.location, "there are more passes than the limit of {}", limits::resources);
    tree_.passes.push_back({std::exchange(vertex_, std::nullopt), std::move(entry)});
    module_.passes.push_back({unit.name, main.location, {}, {}});
}

const Type* Checker::resolve(const ast::TypeName& name) {
    const Location at = name.name.location;
    const syntax::RecursionGuard recursion(diagnostics_, at);
    module_.is_precise |= (name.modifiers & ast::Precise) != 0;
    const Type* type = name.defines_struct ? resolve_struct(name) : plain_type(name.name.text);
    if (const auto dimensions = sampler_dimensions(name.name.text))
        type = tree_.types.object(Type::Sampler, nullptr, *dimensions);
    if (type == nullptr) {
        if (is_built_in_type(name.name.text)) diagnostics_.fail(at, "'{}' is not supported", name.name.text);
        const Symbol* symbol = find(name.name);
        if (symbol == nullptr) fail_unknown(name.name, "type");
        if (symbol->variable != nullptr) diagnostics_.fail(at, "'{}' is a variable, not a type", name.name.text);
        if ((type = symbol->type) == nullptr) throw syntax::Failure{};
    }
    return with_dimensions(type, name.dimensions, at);
}

/// It shares a scope with what the `for` declares.
const semantics::Statement* Checker::check_loop_body(const ast::Stmt& body) {
    for (const ast::Stmt* statement : body.statements) {
        if (statement->kind != ast::Stmt::Declare) continue;
        for (const ast::Declarator& declarator : statement->declaration->declarators)
            if (scopes_.back().symbols.contains(declarator.name.text))
                diagnostics_.error(declarator.name.location, "'{}' is already declared here", declarator.name.text);
    }
    return check_scoped(body);
}

/// Where HLSL allows `extern`, the variable is a global one.
void Checker::allow_modifiers(const ast::TypeName& name, unsigned allowed, std::string_view where) {
    if ((allowed & ast::Extern) != 0) return;
    if ((name.modifiers & ast::Varying) != 0) diagnostics_.error(name.name.location, "{} cannot be varying", where);
    semantics::Checker::allow_modifiers(name, allowed & ~ast::Uniform, where);
}

Variable& Checker::check_variable(const ast::TypeName& name, const Type* type, const ast::Declarator& declarator,
                                  bool is_global) {
    const Token& own = declarator.name;
    if (type->kind == Type::Void || own.text.empty())
        diagnostics_.fail(own.location, "a variable needs a name, and cannot be void");
    if (const auto same = functions_.find(qualified(own));
        is_global && same != functions_.end() &&
        !std::ranges::all_of(same->second, &semantics::Function::is_predeclared))
        diagnostics_.fail(own.location, "'{}' is already a function", own.text);

    const ast::Expr* source = declarator.initialiser;
    const bool size_is_open =
        source != nullptr && !declarator.dimensions.empty() && declarator.dimensions[0] == nullptr;
    type = with_dimensions(type, std::span(declarator.dimensions).subspan(size_is_open ? 1 : 0), own.location);
    const Node* initialiser = source != nullptr && source->kind != ast::Expr::List ? check(*source) : nullptr;
    if (size_is_open)
        type = array_of(type,
                        initialiser != nullptr ? std::max(initialiser->type->length, 1U) : std::ssize(source->operands),
                        own.location);
    if (source != nullptr)
        initialiser = initialiser != nullptr ? implicit(initialiser, type) : check_initialiser(*source, type);

    if (is_global && (name.modifiers & ast::Uniform) != 0) return declare_shared(declarator, type, initialiser);
    if (type->holds_objects()) diagnostics_.fail(own.location, "a sampler must be a uniform or a parameter");
    Variable& variable = make_variable(own.text, type, is_global ? Variable::Static : Variable::Local);
    variable.is_const = (name.modifiers & ast::Const) != 0;
    variable.initialiser = initialiser;
    if (variable.is_const && initialiser == nullptr)
        diagnostics_.fail(own.location, "'{}' is const, so it needs a value", own.text);
    if (is_global && (name.modifiers & (ast::In | ast::Out | ast::Varying)) != 0)
        join_interface(
            variable, own,
            (name.modifiers & ast::Out) != 0 || ((name.modifiers & ast::Varying) != 0 && stage_ == Unit::Vertex));
    return variable;
}

/// As when OpenGL links a program, uniforms of one name are one, and so is the host's.
Variable& Checker::declare_shared(const ast::Declarator& declarator, const Type* type, const Node* initialiser) {
    const Token& name = declarator.name;
    Variable*& known = uniforms_[name.text];
    const auto of_host = look_up(scopes_[0].symbols, name);
    if (Variable* hosts = of_host.empty() ? nullptr : of_host[0]->variable;
        hosts != nullptr && hosts->storage == Variable::Uniform &&
        (hosts->type == type || (type->kind == Type::Sampler && hosts->type->kind == Type::Sampler)))
        return *hosts;
    if (known != nullptr && known->type != type)
        diagnostics_.fail(name.location, "the uniform '{}' was declared before as '{}'", name.text,
                          spelling(*known->type));
    if (known != nullptr) return *known;
    Variable& variable = *(known = &make_variable(name.text, type, Variable::Uniform));
    variable.initialiser = initialiser;
    declare_uniform(variable, declarator);
    return variable;
}

void Checker::join_interface(Variable& variable, const Token& name, bool is_output) {
    if (variable.initialiser != nullptr)
        diagnostics_.fail(name.location, "an input or an output cannot have an initialiser");
    variable.is_const = !is_output;
    std::string_view semantic =
        tree_.qualified_names.emplace_back(fmt::format("{}{}.", semantics::varying_prefix, name.text));
    if (stage_ == Unit::Fragment && is_output) semantic = "COLOR";
    if (stage_ == Unit::Vertex && (!is_output || name.is("gl_Position"))) semantic = "POSITION";
    interface_.push_back({.name = name.text,
                          .location = name.location,
                          .type = variable.type,
                          .is_in = !is_output,
                          .is_out = is_output,
                          .semantic = semantic,
                          .variable = &variable});
}

/// Braces nest as the type does.
const Node* Checker::check_initialiser(const ast::Expr& source, const Type* type) {
    const Location at = source.token.location;
    if (source.kind != ast::Expr::List) return implicit(check(source), type);
    const syntax::RecursionGuard recursion(diagnostics_, at);
    const size_t count = type->kind == Type::Struct   ? type->fields.size()
                         : type->kind == Type::Array  ? type->length
                         : type->kind == Type::Matrix ? type->rows
                         : type->kind == Type::Vector ? type->columns
                                                      : 0;
    if (source.operands.size() != count || count == 0)
        diagnostics_.fail(at, "'{}' takes {} in braces, not {}", spelling(*type),
                          count > 0 ? fmt::format("{} values", count) : "nothing", source.operands.size());
    Nodes parts;
    for (const ast::Expr* item : source.operands)
        parts.push_back(
            check_initialiser(*item, type->kind == Type::Struct ? type->fields[parts.size()].type
                                     : type->kind == Type::Array
                                         ? type->element
                                         : swizzle_type(type->base, type->kind == Type::Matrix ? type->columns : 1)));
    return fill(type, parts, at);
}

}  // namespace shd::glsl
