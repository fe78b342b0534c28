#include <algorithm>
#include <set>

#include "semantics/checker.h"
#include "semantics/conversions.h"
#include "semantics/emitter.h"

namespace shd::semantics {
namespace {

using ast::Expr;

/// The components that `_m01_m10` or `_12_21` names, or nothing if that is not what it is.
std::vector<uint32_t> matrix_swizzle(std::string_view text, const Type& matrix) {
    const bool from_zero = text.starts_with("_m");
    const std::string_view prefix = from_zero ? "_m" : "_";
    std::vector<uint32_t> sources;
    for (; !text.empty(); text.remove_prefix(prefix.size() + 2)) {
        if (text.size() < prefix.size() + 2 || !text.starts_with(prefix)) return {};
        const auto row = static_cast<uint32_t>(text[prefix.size()] - (from_zero ? '0' : '1'));
        const auto column = static_cast<uint32_t>(text[prefix.size() + 1] - (from_zero ? '0' : '1'));
        if (row >= matrix.rows || column >= matrix.columns) return {};
        sources.push_back(row * matrix.columns + column);
    }
    return sources;
}

std::string_view vector_letters(std::string_view swizzle, bool has_stpq) {
    if (has_stpq && std::string_view("stpq").find(swizzle[0]) != std::string_view::npos) return "stpq";
    return std::string_view("rgba").find(swizzle[0]) != std::string_view::npos ? "rgba" : "xyzw";
}

}  // namespace

Node& Checker::make(Node::Kind kind, const Type* type, Location at, Nodes operands) {
    const bool only_computes = kind >= Node::Slice && kind <= Node::Choose;
    const bool is_constant =
        only_computes && std::all_of(operands.begin(), operands.end(), [](const Node* n) { return n->is_constant; });
    diagnostics_.use_budget(at, 1 + operands.size());
    Node& node = tree_.nodes.emplace_back(Node{kind, type, at, std::move(operands), is_constant});
    node.has_effects = kind == Node::Call || (kind >= Node::Clip && kind <= Node::Reference) ||
                       std::ranges::any_of(node.operands, [](const Node* n) { return n != nullptr && n->has_effects; });
    if (kind == Node::Slice || kind == Node::Pick || kind == Node::Index) node.variable = node.operands[0]->variable;
    return node;
}

const Node* Checker::literal(Base base, uint32_t bits, Location at) {
    Node& node = make(Node::Literal, scalar_type(base), at);
    node.number = bits;
    node.is_constant = true;
    return &node;
}

const Node* Checker::name_of(Variable& variable, Location at) {
    Node& node = make(Node::Name, variable.type, at);
    node.variable = &variable;
    node.is_constant = variable.is_const && variable.storage != Variable::Uniform && variable.initialiser != nullptr &&
                       variable.initialiser->is_constant;
    variable.is_used = true;
    return &node;
}

const Node* Checker::pick(const Node* value, const Type* type, std::vector<uint32_t> sources) {
    diagnostics_.use_budget(value->location, sources.size() / 4);
    bool keeps_bases = true;
    for (size_t n = 0; n < sources.size(); ++n)
        keeps_bases &= type->components[n].type == value->type->components[sources[n]].type;
    Node& node = make(keeps_bases ? Node::Pick : Node::Convert, type, value->location, {value});
    node.sources = std::move(sources);
    return &node;
}

const Node* Checker::cast(const Node* value, const Type* to) {
    return value->type == to ? value : pick(value, to, conversion_sources(*value->type, *to));
}

const Node* Checker::convert(const Node* value, const Type* to) {
    const Type& from = *value->type;
    if (&from == to) return value;
    diagnostics_.use_budget(value->location, to->size() / 16);
    if (!converts_implicitly(from, *to))
        diagnostics_.fail(value->location, "cannot convert '{}' to '{}'", from.name, to->name);
    if (to->size() < from.size()) diagnostics_.warn(value->location, "'{}' is truncated to '{}'", from.name, to->name);
    return cast(value, to);
}

/// A long sum leans to the left, so that side is a loop and not recursion.
const Node* Checker::check(const Expr& expr) {
    const syntax::RecursionGuard recursion(diagnostics_, expr.token.location);
    std::vector<const Expr*> chain;
    const Expr* leftmost = &expr;
    for (; leftmost->kind == Expr::Binary; leftmost = leftmost->operands[0]) chain.push_back(leftmost);
    const Node* left = check_operand(*leftmost);
    for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
        const Token& op = (*link)->token;
        const Node* right = check(*(*link)->operands[1]);
        left = op.is(",") ? &make(Node::Comma, right->type, op.location, {left, right}) : check_binary(op, left, right);
    }
    return left;
}

Checker::Nodes Checker::check_all(std::span<const Expr* const> exprs) {
    Nodes nodes;
    for (const Expr* expr : exprs) nodes.push_back(check(*expr));
    return nodes;
}

const Node* Checker::check_operand(const Expr& expr) {
    const Token& token = expr.token;
    if (expr.kind == Expr::Literal) return check_literal(token);
    if (expr.kind == Expr::Name) return check_name(token);
    if (expr.kind == Expr::Cast) return check_cast(expr);
    if (expr.kind == Expr::Array) return check_array_constructor(expr);

    const Nodes operands = check_all(expr.operands);
    const auto step = [&](Node::Kind kind) {
        const Token op{token.is("++") ? "+=" : "-=", token.location};
        return check_assignment(op, operands[0], literal(Base::Int, 1, token.location), kind);
    };
    switch (expr.kind) {
    case Expr::Member: return check_member(operands[0], token);
    case Expr::Index: return check_index(operands[0], operands[1], token.location);
    case Expr::Call: return check_call(token, operands);
    case Expr::Method:
        return operands[0]->type->kind == Type::Struct ? call_method(token, operands) : check_method(token, operands);
    case Expr::Construct: return check_constructor(*expr.type, operands);
    case Expr::Prefix: return token.text.size() == 2 ? step(Node::Assign) : apply(token.text, token.location, operands);
    case Expr::Postfix: return step(Node::AssignAfter);
    case Expr::Assign: return check_assignment(token, operands[0], operands[1], Node::Assign);
    default: return check_conditional(operands, token.location);
    }
}

const Node* Checker::check_literal(const Token& token) {
    const Location at = token.location;
    if (token.kind == Token::String) return &make(Node::Literal, tree_.types.object(Type::String), at);
    if (token.kind == Token::Name) return literal(Base::Bool, token.is("true") ? ir::true_bits : 0, at);
    const auto number = syntax::parse_number(token.text);
    if (!number) diagnostics_.fail(at, "'{}' is not a number", token.text);
    if (number->kind >= syntax::Number::Half)
        return literal(number->kind == syntax::Number::Half ? Base::Half : Base::Float,
                       std::bit_cast<uint32_t>(number->real), at);
    if (number->integer > UINT32_MAX) diagnostics_.warn(at, "{} is cut to 32 bits", token.text);
    return literal(number->kind == syntax::Number::Uint ? Base::Uint : Base::Int,
                   static_cast<uint32_t>(number->integer), at);
}

const Node* Checker::check_name(const Token& name) {
    if (is_cursor(name)) complete_name(ReachedCursor::Scope);
    const Symbol* symbol = find(name);
    if (symbol != nullptr && symbol->field != nullptr)
        return member_of(name_of(*symbol->variable, name.location), *symbol->field);
    if (symbol != nullptr && symbol->variable != nullptr) return name_of(*symbol->variable, name.location);
    if (symbol != nullptr ? symbol->type != nullptr : syntax::numeric_type_name(name.text).has_value())
        diagnostics_.fail(name.location, "'{}' is a type, not a value", name.text);
    if (symbol != nullptr) throw syntax::Failure{};
    if (!look_up(functions_, name).empty())
        diagnostics_.fail(name.location, "'{}' is a function, so it needs brackets", name.text);
    fail_unknown(name, "name");
}

const Node* Checker::check_member(const Node* object, const Token& name) {
    if (is_cursor(name)) complete_member(*object->type);
    if (object->type->is_numeric()) return check_swizzle(object, name);
    if (object->type->kind == Type::Array && name.is("Length"))
        return literal(Base::Uint, object->type->length, name.location);
    if (object->type->kind == Type::Texture && name.is("mips"))
        diagnostics_.fail(name.location, "'mips' is not supported; use Load");
    diagnostics_.use_budget(name.location, object->type->fields.size() / 16);
    std::vector<std::string_view> known;
    for (const Field& field : object->type->fields) {
        known.push_back(field.name);
        if (name.is(field.name)) return member_of(object, field);
    }
    diagnostics_.fail(name.location, "'{}' has no member '{}'{}", spelt(*object->type), name.text,
                      syntax::suggestion(name.text, known));
}

const Node* Checker::member_of(const Node* object, const Field& field) {
    Node& member = make(Node::Slice, field.type, object->location, {object});
    member.number = field.offset;
    return &member;
}

const Node* Checker::check_swizzle(const Node* object, const Token& name) {
    const Type& type = *object->type;
    std::vector<uint32_t> sources;
    if (type.kind == Type::Matrix) {
        sources = matrix_swizzle(name.text, type);
    } else {
        const std::string_view letters = vector_letters(name.text, customs_.has_stpq);
        const bool is_swizzle = name.text.find_first_not_of(letters) == std::string_view::npos;
        for (size_t n = 0; is_swizzle && n < name.text.size(); ++n) {
            sources.push_back(static_cast<uint32_t>(letters.find(name.text[n])));
            if (sources.back() < type.size()) continue;
            Location letter = name.location;
            letter.offset += letter.expansion == 0 ? static_cast<uint32_t>(n) : 0;
            const std::string subject =
                object->kind == Node::Name ? fmt::format("'{}'", object->variable->name) : "this";
            diagnostics_.fail(letter, "{} is a {} and has no component '{}'", subject, spelt(type), name.text[n]);
        }
    }
    if (sources.empty() || sources.size() > 4)
        diagnostics_.fail(name.location, "'{}' is not a swizzle of a {}", name.text, spelt(type));
    const auto size = static_cast<uint32_t>(sources.size());
    return pick(object, swizzle_type(type.base, size), std::move(sources));
}

const Node* Checker::check_index(const Node* object, const Node* index, Location at) {
    const Type& type = *object->type;
    if (type.kind == Type::Texture || type.kind == Type::Buffer) return texel_at(object, index);
    if (type.kind == Type::Scalar || type.kind > Type::Array)
        diagnostics_.fail(at, "'{}' cannot be indexed", spelt(type));
    if (!index->type->is_single())
        diagnostics_.fail(index->location, "an index must be a scalar, not '{}'", spelt(*index->type));
    index = as_integer(index);

    const Type* element = type.kind == Type::Array    ? type.element
                          : type.kind == Type::Matrix ? vector_type(type.base, type.columns)
                                                      : scalar_type(type.base);
    const auto known = index->is_constant ? constant_value(*index, module_, diagnostics_) : std::nullopt;
    if (!known) return &make(Node::Index, element, object->location, {object, index});
    const uint32_t length = type.kind == Type::Array ? type.length : type.size() / element->size();
    if (known->front() >= length)
        diagnostics_.fail(index->location, "index {} is outside '{}'", static_cast<int32_t>(known->front()),
                          spelt(type));
    Node& slice = make(Node::Slice, element, object->location, {object});
    slice.number = known->front() * element->size();
    return &slice;
}

const Node* Checker::check_constructor(const ast::TypeName& name, const Nodes& parts) {
    const Type* type = resolve(name);
    if (type->kind == Type::Texture)
        diagnostics_.fail(name.name.location, "{}() is GLSL, and HLSL says 'tex2D'", name.name.text);
    if (!type->is_numeric()) diagnostics_.fail(name.name.location, "'{}' has no constructor; use braces", type->name);
    if (parts.size() == 1 && parts[0]->type->is_single() && type->size() > 1)
        diagnostics_.fail(name.name.location, "'{0}' needs {1} components; to repeat one, write ({0})x", type->name,
                          type->size());
    return fill(type, parts, name.name.location);
}

const Node* Checker::check_array_constructor(const Expr& expr) {
    const Location at = expr.token.location;
    if (!dialect_.allows_some_glsl)
        diagnostics_.fail(at, "that is GLSL, and HLSL fills an array from a list in braces");
    diagnostics_.warn(at, "an array's constructor is GLSL, so the host runs this shader only on OpenGL");
    const Type* element = resolve(*expr.type);
    Nodes parts = check_all(std::span(expr.operands).subspan(1));
    for (const Node*& part : parts) part = convert(part, element);
    const Expr* length = expr.operands[0];
    return fill(array_of(element,
                         length != nullptr ? constant_integer(*length, "the size of an array") : std::ssize(parts), at),
                parts, at);
}

const Node* Checker::check_cast(const Expr& expr) {
    allow_modifiers(*expr.type, ast::Const, "a cast");
    const Type* type = with_dimensions(resolve(*expr.type), std::span(expr.operands).subspan(1), expr.token.location);
    const Node* value = check(*expr.operands[0]);
    if (!converts_by_cast(*value->type, *type))
        diagnostics_.fail(expr.token.location, "cannot cast '{}' to '{}'", value->type->name, type->name);
    return cast(value, type);
}

const Node* Checker::check_conditional(const Nodes& operands, Location at) {
    const Type& condition = *operands[0]->type;
    const Type* type = operands[1]->type;
    const Type& other = *operands[2]->type;
    if (!condition.is_numeric()) diagnostics_.fail(operands[0]->location, "'{}' cannot be a condition", condition.name);
    if (type->is_numeric() && other.is_numeric()) type = common_type(*type, other);
    else if (type != &other || type->kind == Type::Void) type = nullptr;
    if (type == nullptr)
        diagnostics_.fail(at, "'{}' and '{}' have no type in common", operands[1]->type->name, other.name);

    const Type* test = scalar_type(Base::Bool);
    if (!condition.is_single()) {
        if (!type->is_single() &&
            (!type->is_numeric() || type->rows != condition.rows || type->columns != condition.columns))
            diagnostics_.fail(at, "a '{}' cannot choose between values of '{}'", condition.name, type->name);
        test = condition.with_base(Base::Bool);
        if (type->is_single()) type = condition.with_base(type->base);
    }
    return &make(Node::Choose, type, at,
                 {convert(operands[0], test), convert(operands[1], type), convert(operands[2], type)});
}

const Node* Checker::check_assignment(const Token& op, const Node* target, const Node* value, Node::Kind kind) {
    require_assignable(target);
    // ReShade gives the value the target's type before any arithmetic, and widens a vector with its last component.
    if (const Type& type = *target->type;
        dialect_.is_reshade && type.kind <= Type::Vector && value->type->kind <= Type::Vector) {
        std::vector<uint32_t> sources(type.size());
        for (uint32_t n = 0; n < sources.size(); ++n) sources[n] = std::min(n, value->type->size() - 1);
        value = value->type->size() < type.size() ? pick(value, &type, std::move(sources)) : convert(value, &type);
    }
    if (!op.is("="))
        value = apply(op.text.substr(0, op.text.size() - 1), op.location,
                      {&make(Node::Held, target->type, target->location), value});
    return &make(kind, target->type, target->location, {target, convert(value, target->type)});
}

void Checker::require_assignable(const Node* target) {
    const Location at = target->location;
    if (target->kind == Node::Texture && target->texture_op == TextureOp::Fetch)
        diagnostics_.fail(at, "writing to a texture or buffer is not supported, except through InterlockedAdd");
    const Variable* variable = target->variable;
    if (variable == nullptr) diagnostics_.fail(at, "this is not a variable, so it cannot be assigned to");
    if (variable->is_const) diagnostics_.fail(at, "'{}' is const", variable->name);
    if (variable->storage == Variable::Uniform)
        diagnostics_.warn(at, "'{}' is a uniform, so this changes only a copy for this pixel", variable->name);
    for (const Node* part = target; part->kind != Node::Name; part = part->operands[0])
        if (std::set(part->sources.begin(), part->sources.end()).size() < part->sources.size())
            diagnostics_.fail(at, "a component is assigned to twice");
}

}  // namespace shd::semantics
