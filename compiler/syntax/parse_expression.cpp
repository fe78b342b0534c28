#include "syntax/parser.h"

namespace shd::syntax {

using ast::Expr;

namespace {

bool is_assignment(const Token& token) {
    return token.kind == Token::Symbol && token.text.ends_with('=') && binary_precedence(token) == 0;
}

}  // namespace

Expr& Parser::make(Expr::Kind kind, const Token& token, std::vector<const Expr*> operands) {
    return unit_.expressions.emplace_back(Expr{kind, token, std::move(operands)});
}

const Expr* Parser::parse_expression() {
    const Expr* left = parse_assignment();
    while (peek().is(",")) {
        const Token comma = take();
        left = &make(Expr::Binary, comma, {left, parse_assignment()});
    }
    return left;
}

const Expr* Parser::parse_initialiser() {
    if (peek().is("compile") && peek(1).kind == Token::Name)
        diagnostics_.fail(peek().location, "a variable that holds a shader is not supported; compile it in the pass");
    if (!peek().is("{")) return parse_assignment();
    const NestingGuard guard = nest_brackets();
    const RecursionGuard recursion = descend();
    Expr& list = make(Expr::List, take());
    while (!peek().is("}")) {
        list.operands.push_back(parse_initialiser());
        if (!accept(",")) break;
    }
    expect("}");
    return &list;
}

const Expr* Parser::parse_assignment() {
    const RecursionGuard recursion = descend();
    const Expr* left = parse_binary(1);
    if (peek().is("?")) {
        Expr& choice = make(Expr::Conditional, take(), {left});
        choice.operands.push_back(parse_expression());
        expect(":");
        choice.operands.push_back(parse_assignment());
        return &choice;
    }
    if (!is_assignment(peek())) return left;
    const Token op = take();
    return &make(Expr::Assign, op, {left, parse_assignment()});
}

const Expr* Parser::parse_binary(int lowest) {
    const Expr* left = parse_unary();
    for (int precedence = 0; (precedence = precedence_of(peek())) >= lowest;) {
        const RecursionGuard recursion = descend();
        const Token op = take();
        left = &make(Expr::Binary, op, {left, parse_binary(precedence + 1)});
    }
    return left;
}

const Expr* Parser::parse_unary() {
    const Token& token = peek();
    if (token.is("-") || token.is("+") || token.is("!") || token.is("~") || token.is("++") || token.is("--")) {
        const RecursionGuard recursion = descend();
        const Token op = take();
        return &make(Expr::Prefix, op, {parse_unary()});
    }
    if (const Expr* cast = token.is("(") ? parse_cast() : nullptr) return cast;
    return parse_postfix(parse_primary());
}

/// Gives null, having read nothing, if the bracket opens an expression.
const Expr* Parser::parse_cast() {
    const size_t bracket = at_++;
    const bool may_be_cast = is_type(peek()) || at_declaration();
    const ast::TypeName* type = may_be_cast ? parse_type() : nullptr;
    if (type == nullptr || peek(past_brackets(0)).is("(")) {
        diagnostics_.use_budget(peek().location, 8 * (at_ - bracket - 1));  // what was read will be read again
        at_ = bracket;
        return nullptr;
    }
    const RecursionGuard recursion = descend();
    Expr& cast = make(Expr::Cast, tokens_[bracket], {nullptr});
    cast.type = type;
    while (accept("[")) {
        cast.operands.push_back(parse_expression());
        expect("]");
    }
    expect(")");
    cast.operands[0] = parse_unary();
    return &cast;
}

const Expr* Parser::parse_postfix(const Expr* operand) {
    for (Expr* outer = nullptr;; operand = outer) {
        if (accept(".")) {
            outer = &make(Expr::Member, expect_name("a member or a swizzle"), {operand});
            if (!peek().is("(")) continue;
            outer->kind = Expr::Method;
            parse_arguments(outer->operands);
        } else if (peek().is("[")) {
            const NestingGuard guard = nest_brackets();
            outer = &make(Expr::Index, take(), {operand});
            outer->operands.push_back(parse_expression());
            expect("]");
        } else if (peek().is("++") || peek().is("--")) {
            outer = &make(Expr::Postfix, take(), {operand});
        } else {
            return operand;
        }
    }
}

const Expr* Parser::parse_primary() {
    const Token& token = peek();
    if (token.kind == Token::Number || token.is("true") || token.is("false")) return &make(Expr::Literal, take());
    if (token.kind == Token::String) {
        Expr& text = make(Expr::Literal, take());
        while (peek().kind == Token::String) text.operands.push_back(&make(Expr::Literal, take()));
        return &text;
    }
    if (token.is("(")) {
        const NestingGuard guard = nest_brackets();
        take();
        const Expr* inner = parse_expression();
        expect(")");
        return inner;
    }
    if (token.is("unsigned") || ((peek(1).is("(") || peek(1).is("<") || peek(1).is("[")) && is_type(token)))
        return parse_constructor();
    Expr& name = make(Expr::Name, token.is("this") ? take() : expect_name("an expression"));
    if (peek().is("(")) {
        name.kind = Expr::Call;
        parse_arguments(name.operands);
    }
    return &name;
}

const Expr* Parser::parse_constructor() {
    Expr& constructor = make(Expr::Construct, peek());
    constructor.type = parse_type();
    if (accept("[")) {
        const NestingGuard guard = nest_brackets();
        constructor.kind = Expr::Array;
        constructor.operands.push_back(peek().is("]") ? nullptr : parse_expression());
        expect("]");
    }
    parse_arguments(constructor.operands);
    return &constructor;
}

void Parser::parse_arguments(std::vector<const Expr*>& arguments) {
    const NestingGuard guard = nest_brackets();
    expect("(");
    if (accept(")")) return;
    do arguments.push_back(parse_assignment());
    while (accept(","));
    expect(")");
}

}  // namespace shd::syntax
