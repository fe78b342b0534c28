#include "glsl/checker.h"
#include "semantics/intrinsics.h"

namespace shd::glsl {
namespace {

using ast::Expr;
using semantics::scalar_type;

bool is_number(const Type& type) { return type.is_numeric() && type.base != Base::Bool; }
bool is_integer(const Type& type) { return is_number(type) && !semantics::is_real(type.base); }

}  // namespace

const Node* Checker::implicit(const Node* value, const Type* to) {
    // Only its use tells what kind of texture a host's sampler has.
    const bool is_hosts_sampler =
        value->type->kind == Type::Sampler && value->variable != nullptr && value->variable->is_host_value;
    if (!conversion_rank(*value->type, *to) && !(is_hosts_sampler && to->kind == Type::Sampler))
        diagnostics_.fail(value->location, "cannot convert '{}' to '{}'", spelling(*value->type), spelling(*to));
    return cast(value, to);
}

void Checker::require_assignable(const Node* target) {
    if (const Variable* variable = target->variable; variable != nullptr && variable->storage == Variable::Uniform)
        diagnostics_.fail(target->location, "'{}' is a uniform, so it cannot be assigned to", variable->name);
    semantics::Checker::require_assignable(target);
}

const Node* Checker::check_operand(const Expr& expr) {
    const Token& token = expr.token;
    const Location at = token.location;
    if (expr.kind == Expr::Name) return check_name(token);
    if (expr.kind == Expr::Literal) {
        if (token.kind == Token::String) diagnostics_.fail(at, "GLSL has no strings");
        const Node* value = check_literal(token);
        const bool is_signed =
            value->type->base == Base::Uint && token.text.find_first_of("uU") == std::string_view::npos;
        return is_signed || value->type->base == Base::Half
                   ? literal(is_signed ? Base::Int : Base::Float, value->number, at)
                   : value;
    }
    if (expr.kind == Expr::Array) {
        const Nodes parts = check_all(std::span(expr.operands).subspan(1));
        const Expr* length = expr.operands[0];
        return construct_aggregate(
            array_of(resolve(*expr.type),
                     length != nullptr ? constant_integer(*length, "the size of an array") : std::ssize(parts), at),
            at, parts);
    }

    const Nodes operands = check_all(expr.operands);
    const auto step = [&](Node::Kind kind) {
        return check_store({token.is("++") ? "+=" : "-=", at}, operands[0], literal(Base::Int, 1, at), kind);
    };
    switch (expr.kind) {
    case Expr::Member:
        if (operands[0]->type->kind == Type::Matrix || operands[0]->type->kind == Type::Array)
            diagnostics_.fail(at, "'{}' has no member '{}'", spelling(*operands[0]->type), token.text);
        return check_member(operands[0], token);
    case Expr::Index: return check_index(operands[0], operands[1], at);
    case Expr::Call: return check_call(token, operands);
    case Expr::Method: {
        const Type& type = *operands[0]->type;
        if (!token.is("length") || operands.size() > 1 || type.kind == Type::Scalar || type.kind > Type::Array)
            diagnostics_.fail(at, "the only method is length(), of an array, a vector or a matrix");
        return literal(Base::Int,
                       type.kind == Type::Array    ? type.length
                       : type.kind == Type::Matrix ? type.rows
                                                   : type.columns,
                       at);
    }
    case Expr::Prefix: return token.text.size() == 2 ? step(Node::Assign) : check_unary(token, operands[0]);
    case Expr::Postfix: return step(Node::AssignAfter);
    case Expr::Assign: return check_store(token, operands[0], operands[1], Node::Assign);
    default: {
        const Type* type = common_type(token, operands[1], operands[2]);
        return choose(operands[0], cast(operands[1], type), cast(operands[2], type), at);
    }
    }
}

const Node* Checker::check_unary(const Token& op, const Node* operand) {
    const Type& type = *operand->type;
    if (op.is("!") ? &type != scalar_type(Base::Bool) : op.is("~") ? !is_integer(type) : !is_number(type))
        diagnostics_.fail(op.location, "'{}' cannot take '{}'{}", op.text, spelling(type),
                          op.is("!") && type.kind == Type::Vector ? "; use not()" : "");
    return apply(op.text, op.location, {operand});
}

const Type* Checker::common_type(const Token& op, const Node* left, const Node* right) {
    const Type* type = conversion_rank(*left->type, *right->type)   ? right->type
                       : conversion_rank(*right->type, *left->type) ? left->type
                                                                    : nullptr;
    if (type == nullptr || type->holds_objects())
        diagnostics_.fail(op.location, "'{}' cannot take {}", op.is("?") ? "?:" : op.text,
                          type_list(Nodes{left, right}));
    return type;
}

/// Only a side that may have effects needs a branch.
const Node* Checker::choose(const Node* test, const Node* first, const Node* second, Location at) {
    const bool is_lazy = first->has_effects || second->has_effects;
    Node& node = make(is_lazy ? Node::Branch : Node::Choose, first->type, at,
                      {implicit(test, scalar_type(Base::Bool)), first, second});
    if (is_lazy) node.result = &make_variable("the choice", first->type);
    return &node;
}

const Node* Checker::check_binary(const Token& op, const Node* left, const Node* right) {
    const Location at = op.location;
    const Type* boolean = scalar_type(Base::Bool);
    if (op.is("&&") || op.is("||") || op.is("^^")) {
        const Nodes both{implicit(left, boolean), implicit(right, boolean)};
        if (op.is("^^") || !right->has_effects) return apply(op.is("^^") ? "!=" : op.text, at, both);
        const Node* settled = literal(Base::Bool, op.is("||") ? ir::true_bits : 0, at);
        return op.is("||") ? choose(left, settled, right, at) : choose(left, right, settled, at);
    }
    if (op.is("==") || op.is("!=")) {
        const Type* type = common_type(op, left, right);
        if (type->kind == Type::Void) diagnostics_.fail(at, "'{}' cannot take 'void'", op.text);
        if (type->kind == Type::Scalar) return apply(op.text, at, {left, right});
        Node& same = make(Node::Operation, boolean, at, {cast(left, type), cast(right, type)});
        same.intrinsic = semantics::find_intrinsic("same()", 2);
        return op.is("==") ? &same : apply("!", at, {&same});
    }
    if (!op.is("<") && !op.is(">") && !op.is("<=") && !op.is(">=")) return check_arithmetic(op, left, right);
    if (const Type& type = *common_type(op, left, right); type.kind != Type::Scalar || !is_number(type))
        diagnostics_.fail(at, "'{}' cannot take '{}'{}", op.text, spelling(type),
                          type.kind == Type::Vector ? "; use lessThan() or its kin" : "");
    return apply(op.text, at, {left, right});
}

const Node* Checker::check_arithmetic(const Token& op, const Node* left, const Node* right) {
    const Type& a = *left->type;
    const Type& b = *right->type;
    const bool takes_floats = op.is("+") || op.is("-") || op.is("*") || op.is("/");
    const bool has_scalar = (a.kind == Type::Scalar && !op.is("<<") && !op.is(">>")) || b.kind == Type::Scalar;
    const bool is_product = op.is("*") && !has_scalar && (a.kind == Type::Matrix || b.kind == Type::Matrix);
    const bool bases_fit = takes_floats ? is_number(a) && is_number(b) : is_integer(a) && is_integer(b);
    const bool shapes_fit = is_product ? (a.kind == Type::Matrix ? a.rows : a.columns) == b.columns
                                       : has_scalar || (a.rows == b.rows && a.columns == b.columns);
    if (!bases_fit || !shapes_fit)
        diagnostics_.fail(op.location, "'{}' cannot take {}{}", op.text, type_list(Nodes{left, right}),
                          op.is("%") && shapes_fit ? "; use mod()" : "");
    return is_product ? apply("mul", op.location, {right, left}) : apply(op.text, op.location, {left, right});
}

const Node* Checker::check_store(const Token& op, const Node* target, const Node* value, Node::Kind kind) {
    require_assignable(target);
    if (!op.is("="))
        value = check_arithmetic({op.text.substr(0, op.text.size() - 1), op.location},
                                 &make(Node::Held, target->type, target->location), value);
    return &make(kind, target->type, target->location, {target, implicit(value, target->type)});
}

}  // namespace shd::glsl
