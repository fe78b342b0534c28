#include "semantics/checker.h"
#include "semantics/conversions.h"

namespace shd::semantics {

size_t Checker::total_size(const Nodes& parts) {
    size_t size = 0;
    for (const Node* part : parts) size += part->type->size();
    return size;
}

/// Sources for other compilers define such types as `half`, and fxc does not reserve those in capitals.
bool Checker::clashes_with_type(std::string_view name, const Type* alias, bool is_typedef) const {
    const auto numeric = syntax::numeric_type_name(name);
    if (!is_typedef) return numeric.has_value();
    const bool keeps_size =
        numeric && alias != nullptr && alias->size() == std::max(numeric->first, 1U) * std::max(numeric->second, 1U);
    return name == "string" || (numeric && !keeps_size && std::islower(name[0]) != 0);
}

/// A local declaration adds its statements to `block`; a global one has none.
void Checker::check_declaration(const ast::Declaration& declaration, Statement* block, bool counts_loop) {
    const ast::TypeName& name = *declaration.type;
    constexpr unsigned anywhere = ast::Const | ast::Static | ast::Volatile | ast::Interpolation;
    if (declaration.is_typedef) allow_modifiers(name, ast::Const, "a typedef");
    else if (block != nullptr) allow_modifiers(name, anywhere, "a local variable");
    else allow_modifiers(name, anywhere | ast::Uniform | ast::Extern | ast::Shared, "a global variable");

    const Type* type = nullptr;
    attempt([&] { type = resolve(name); });
    for (const ast::Declarator& declarator : declaration.declarators) {
        Symbol symbol{nullptr, nullptr, false, counts_loop};
        const auto define = [&] {
            if (!declaration.is_typedef) {
                symbol.variable = &check_variable(name, type, declarator, block == nullptr);
                return;
            }
            symbol.type = with_dimensions(type, declarator.dimensions, declarator.name.location);
            symbol.is_const_type = is_const(name);
        };
        if (type != nullptr) attempt(define);
        if (block == nullptr && clashes_with_type(declarator.name.text, symbol.type, declaration.is_typedef))
            diagnostics_.error(declarator.name.location, "'{}' is already a type", declarator.name.text);
        declare(declarator.name, symbol);
        if (symbol.variable == nullptr || symbol.variable->storage != Variable::Local) continue;
        scopes_.back().locals.push_back(symbol.variable);
        Statement& statement = make(Statement::Declare, declarator.name.location);
        statement.variable = symbol.variable;
        block->statements.push_back(&statement);
    }
}

Variable& Checker::check_variable(const ast::TypeName& name, const Type* type, const ast::Declarator& declarator,
                                  bool is_global) {
    const Location at = declarator.name.location;
    const bool is_static = (name.modifiers & ast::Static) != 0;
    if (type->kind == Type::Void) diagnostics_.fail(at, "a variable cannot be void");
    if (is_static && (name.modifiers & (ast::Uniform | ast::Extern)) != 0)
        diagnostics_.fail(at, "'{}' cannot be both static and uniform", declarator.name.text);
    if (!is_global && declarator.semantic)
        diagnostics_.fail(declarator.semantic.location, "a local variable cannot have a semantic");
    const std::string_view full_name = qualified(declarator.name);
    if (is_global && functions_.contains(full_name))
        diagnostics_.fail(at, "'{}' is already a function", declarator.name.text);

    const ast::Expr* source = is_global && names_file(*type, declarator) ? nullptr : declarator.initialiser;
    const bool size_is_open =
        source != nullptr && !declarator.dimensions.empty() && declarator.dimensions[0] == nullptr;
    type = with_dimensions(type, std::span(declarator.dimensions).subspan(size_is_open ? 1 : 0), at);

    const Node* initialiser = nullptr;
    if (size_is_open) {
        Nodes parts;
        flatten_list(*source, parts);
        const size_t element_size = std::max(type->size(), 1U);
        type = array_of(type, static_cast<int64_t>((total_size(parts) + element_size - 1) / element_size), at);
        initialiser = fill(type, parts, source->token.location);
    } else if (source != nullptr) {
        initialiser = check_initialiser(*source, type);
    }

    // A static sampler with states is still a resource.
    const bool is_resource =
        !declarator.states.empty() || (is_global && initialiser == nullptr && type->kind == Type::Sampler);
    const bool is_uniform =
        (is_global && !is_static && (initialiser == nullptr || !type->holds_objects())) || is_resource;
    Variable& variable = make_variable(full_name, type,
                                       is_uniform               ? Variable::Uniform
                                       : is_static || is_global ? Variable::Static
                                                                : Variable::Local);
    variable.is_const = is_const(name);
    variable.is_narrow = is_narrow(name);
    variable.initialiser = initialiser;
    if (variable.is_const && initialiser == nullptr && variable.storage == Variable::Local)
        diagnostics_.fail(at, "'{}' is const, so it needs a value", variable.name);
    if (is_uniform) declare_uniform(variable, declarator);
    return variable;
}

const Node* Checker::check_initialiser(const ast::Expr& source, const Type* type) {
    if (source.kind != ast::Expr::List) return convert(check(source), type);
    Nodes parts;
    flatten_list(source, parts);
    return fill(type, parts, source.token.location);
}

void Checker::flatten_list(const ast::Expr& list, Nodes& parts) {
    if (list.kind != ast::Expr::List) return parts.push_back(check(list));
    for (const ast::Expr* item : list.operands) flatten_list(*item, parts);
}

/// The components of all the parts, one after another, as a value of `type`.
const Node* Checker::fill(const Type* type, const Nodes& parts, Location at) {
    if (total_size(parts) != type->size())
        diagnostics_.fail(at, "'{}' has {} component{}, but {} {} given", type->name, type->size(),
                          type->size() == 1 ? "" : "s", total_size(parts), total_size(parts) == 1 ? "is" : "are");
    diagnostics_.use_budget(at, type->size() / 4);
    auto wanted = type->components.begin();
    for (const Node* part : parts) {
        if (part->type->kind == Type::Void) diagnostics_.fail(part->location, "this gives no value");
        for (const Component given : part->type->components)
            if (const Type& slot = *(wanted++)->type; !converts_implicitly(*given.type, slot))
                diagnostics_.fail(part->location, "cannot convert '{}' to '{}'", given.type->name, slot.name);
    }
    return &make(Node::Concatenate, type, at, parts);
}

}  // namespace shd::semantics
