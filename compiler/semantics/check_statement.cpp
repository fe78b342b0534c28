#include <algorithm>
#include <set>
#include <utility>

#include "semantics/checker.h"
#include "semantics/emitter.h"

namespace shd::semantics {

using ast::Stmt;

const Statement* Checker::check_statement(const Stmt& source) {
    const Location at = source.token.location;
    const syntax::RecursionGuard recursion(diagnostics_, at);
    Statement& statement = make(Statement::Block, at);
    const auto jump = [&](Statement::Kind kind, bool is_allowed) {
        if (!is_allowed)
            diagnostics_.fail(at, "'{}' is outside a loop{}", source.token.text,
                              kind == Statement::Break ? " or switch" : "");
        statement.kind = kind;
        statement.falls_through = false;
    };
    attempt([&] {
        switch (source.kind) {
        case Stmt::Block: {
            const ScopeGuard scope(*this, &statement);
            return check_statements(source.statements, statement);
        }
        case Stmt::Declare: return check_declaration(*source.declaration, &statement);
        case Stmt::Evaluate:
            statement.value = check(*source.value);
            statement.kind = Statement::Evaluate;
            return;
        case Stmt::If: return check_if(source, statement);
        case Stmt::For:
        case Stmt::While:
        case Stmt::Do: return check_loop(source, statement);
        case Stmt::Switch: return check_switch(source, statement);
        case Stmt::Break: return jump(Statement::Break, context_.can_break);
        case Stmt::Continue: return jump(Statement::Continue, context_.can_continue);
        case Stmt::Discard: return jump(Statement::Discard, true);
        case Stmt::Return: return check_return(source, statement);
        }
    });
    return &statement;
}

const Statement* Checker::check_scoped(const Stmt& source) {
    if (source.kind == Stmt::Block) return check_statement(source);
    Statement& block = make(Statement::Block, source.token.location);
    const ScopeGuard scope(*this, &block);
    const Stmt* only = &source;
    check_statements({&only, 1}, block);
    return &block;
}

void Checker::check_statements(std::span<const Stmt* const> sources, Statement& block) {
    const bool was_reachable = context_.is_reachable;
    for (const Stmt* source : sources) {
        block.statements.push_back(check_statement(*source));
        block.falls_through &= block.statements.back()->falls_through;
        context_.is_reachable &= block.falls_through;
    }
    context_.is_reachable = was_reachable;
}

/// Gives null after an error, so that the body is still checked.
const Node* Checker::check_condition(const ast::Expr& source) {
    const Node* condition = nullptr;
    attempt([&] {
        const Node* value = check(source);
        if (!value->type->is_single())
            diagnostics_.fail(value->location, "a condition must be a scalar, not '{}'{}", spelt(*value->type),
                              value->type->is_numeric() ? "; use any() or all()" : "");
        condition = implicit(value, scalar_type(Base::Bool));
    });
    return condition;
}

/// The attribute that is one of these, which contradict each other.
const ast::Attribute* Checker::one_attribute_of(const Stmt& source, std::initializer_list<std::string_view> names) {
    const ast::Attribute* found = nullptr;
    for (const ast::Attribute& attribute : source.attributes) {
        if (std::count(names.begin(), names.end(), syntax::to_lower(attribute.name.text)) == 0) continue;
        if (found != nullptr)
            diagnostics_.error(attribute.name.location, "[{}] cannot go with [{}]", attribute.name.text,
                               found->name.text);
        found = &attribute;
    }
    return found;
}

void Checker::check_if(const Stmt& source, Statement& statement) {
    one_attribute_of(source, {"branch", "flatten"});
    statement.kind = Statement::If;
    statement.falls_through = source.arms.back().test != nullptr;
    for (const Stmt::Arm& arm : source.arms) {
        const Node* test = arm.test != nullptr ? check_condition(*arm.test) : nullptr;
        statement.arms.push_back({test, check_scoped(*arm.body)});
        statement.falls_through |= statement.arms.back().body->falls_through;
    }
}

/// As in fxc, what a `for` declares belongs to the scope around it. In ReShade and GLSL it does not.
void Checker::check_loop(const Stmt& source, Statement& block) {
    std::optional<ScopeGuard> own_scope;
    if (customs_.loops_have_scope) own_scope.emplace(*this, &block);
    if (source.start != nullptr && source.start->kind == Stmt::Declare)
        check_declaration(*source.start->declaration, &block, true);
    else if (source.start != nullptr) block.statements.push_back(check_statement(*source.start));

    Statement& loop = make(Statement::Loop, source.token.location);
    loop.tests_last = source.kind == Stmt::Do;
    loop.value =
        source.value != nullptr ? check_condition(*source.value) : literal(Base::Bool, ir::true_bits, loop.location);
    if (source.step != nullptr) attempt([&] { loop.step = check(*source.step); });
    const bool could_break = std::exchange(context_.can_break, true);
    const bool could_continue = std::exchange(context_.can_continue, true);
    loop.body = check_loop_body(*source.body);
    context_.can_break = could_break;
    context_.can_continue = could_continue;

    one_attribute_of(source, {"unroll", "fastopt"});
    if (const ast::Attribute* attribute = one_attribute_of(source, {"unroll", "loop"})) {
        const bool unrolls = syntax::equal_ignoring_case(attribute->name.text, "unroll");
        loop.unrolling = unrolls ? Statement::IfPossible : Statement::Never;
        if (unrolls && !attribute->arguments.empty() && loop.value != nullptr)
            limit_iterations(loop, block, *attribute->arguments[0]);
    }
    block.statements.push_back(&loop);
}

/// fxc unrolls a loop marked [unroll(n)] n times and drops the rest, so the loop gets a counter.
void Checker::limit_iterations(Statement& loop, Statement& block, const ast::Expr& limit) {
    const Location at = loop.location;
    const int64_t count = constant_integer(limit, "the count of [unroll]");
    if (count <= 0) return;
    Variable& counter = make_variable("the count of [unroll]", scalar_type(Base::Int));
    Statement& declaration = make(Statement::Declare, at);
    declaration.variable = &counter;
    block.statements.push_back(&declaration);
    block.locals.push_back(&counter);

    const Node* tests_so_far =
        check_assignment({"+=", at}, name_of(counter, at), literal(Base::Int, 1, at), Node::AssignAfter);
    const Node* allowed = literal(Base::Int, static_cast<uint32_t>(count - (loop.tests_last ? 1 : 0)), at);
    loop.value = apply("&&", at, {loop.value, apply("<", at, {tests_so_far, allowed})});
}

/// Unlike `falls_through`, this sees that `if (true) break;` does.
bool Checker::always_jumps(const Statement& statement) {
    const syntax::RecursionGuard recursion(diagnostics_, statement.location);
    if (!statement.falls_through) return true;
    if (statement.kind != Statement::If)
        return std::ranges::any_of(statement.statements, [&](const Statement* inner) { return always_jumps(*inner); });
    const auto [test, body] = statement.arms[0];
    return test != nullptr && test->is_constant &&
           constant_value(*test, module_, diagnostics_) == Words{ir::true_bits} && always_jumps(*body);
}

void Checker::check_switch(const Stmt& source, Statement& statement) {
    const Node* selector = check(*source.value);
    if (!selector->type->is_single())
        diagnostics_.fail(selector->location, "cannot switch on '{}'", spelt(*selector->type));
    statement.kind = Statement::Switch;
    statement.value = as_integer(selector);

    const ScopeGuard scope(*this, &statement);
    const bool could_break = std::exchange(context_.can_break, true);
    std::set<std::optional<int64_t>> labels;
    for (const Stmt::Arm& arm : source.arms) {
        const Node* test = nullptr;
        attempt([&] {
            const auto label =
                arm.test != nullptr ? std::optional(constant_integer(*arm.test, "a case")) : std::nullopt;
            if (!labels.insert(label).second)
                diagnostics_.fail(arm.token.location, "this label is already in the switch");
            if (label) test = literal(Base::Int, static_cast<uint32_t>(*label), arm.token.location);
        });
        Statement& body = make(Statement::Block, arm.token.location);
        const size_t errors_before = diagnostics_.error_count();
        check_statements(arm.body->statements, body);
        const bool shares_next_body = body.statements.empty() && &arm != &source.arms.back();
        if (!customs_.cases_fall_through && !shares_next_body && diagnostics_.error_count() == errors_before &&
            !always_jumps(body))
            diagnostics_.error(arm.token.location, "this case must end in break or return");
        statement.arms.push_back({test, &body});
    }
    context_.can_break = could_break;
}

void Checker::check_return(const Stmt& source, Statement& statement) {
    Function& function = *context_.function;
    context_.has_return = true;
    const Node* value = source.value != nullptr ? check(*source.value) : nullptr;
    const bool gives_value = value != nullptr && value->type->kind != Type::Void;
    statement.value = value;
    if (dialect_.is_snippet && !gives_value && value != nullptr) {
        statement.kind = Statement::Evaluate;
        return;
    }
    statement.kind = Statement::Return;
    statement.falls_through = false;
    if (gives_value != (function.result->kind != Type::Void)) {
        if (gives_value) diagnostics_.fail(statement.location, "'{}' is void and cannot return a value", function.name);
        diagnostics_.fail(statement.location, "'{}' must return a '{}'", function.name, spelt(*function.result));
    }
    if (!gives_value) return;

    const bool is_rgb = value->type->kind == Type::Vector && value->type->size() == 3;
    function.returns_alpha |= context_.is_reachable && !is_rgb && !value->type->is_single();
    if (dialect_.is_snippet && is_rgb)
        value = fill(function.result, {value, literal(Base::Int, 1, value->location)}, value->location);
    statement.value = implicit(value, function.result);
}

}  // namespace shd::semantics
