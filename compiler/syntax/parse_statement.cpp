#include "syntax/parser.h"

namespace shd::syntax {

using ast::Stmt;

std::vector<ast::Attribute> Parser::parse_attributes() {
    std::vector<ast::Attribute> attributes;
    while (accept("[")) {
        ast::Attribute& attribute = attributes.emplace_back();
        attribute.name = expect_name("an attribute");
        if (peek().is("(")) parse_arguments(attribute.arguments);
        expect("]");
    }
    return attributes;
}

const Stmt* Parser::parse_statement() {
    const RecursionGuard recursion = descend();
    Stmt& statement = unit_.statements.emplace_back();
    statement.attributes = parse_attributes();
    statement.token = peek();
    if (peek().is("{")) {
        const NestingGuard guard = nest_brackets();
        parse_block(statement);
        return &statement;
    }
    const NestingGuard guard(statements_, diagnostics_, peek().location, "statements");
    if (peek().is("if")) {
        parse_if(statement);
    } else if (accept("for")) {
        parse_for(statement);
    } else if (accept("switch")) {
        parse_switch(statement);
    } else if (accept("while")) {
        statement.kind = Stmt::While;
        statement.value = parse_condition();
        statement.body = parse_statement();
    } else if (accept("do")) {
        statement.kind = Stmt::Do;
        statement.body = parse_statement();
        expect("while");
        statement.value = parse_condition();
        end_statement();
    } else {
        parse_simple_statement(statement);
    }
    return &statement;
}

void Parser::parse_simple_statement(Stmt& statement) {
    if (accept("break")) {
        statement.kind = Stmt::Break;
    } else if (accept("continue")) {
        statement.kind = Stmt::Continue;
    } else if (accept("discard")) {
        statement.kind = Stmt::Discard;
    } else if (accept("return")) {
        statement.kind = Stmt::Return;
        if (!peek().is(";")) statement.value = parse_expression();
    } else if (at_declaration()) {
        statement.kind = Stmt::Declare;
        statement.declaration = parse_declaration();
    } else if (!peek().is(";")) {
        statement.kind = Stmt::Evaluate;
        statement.value = parse_expression();
    }
    end_statement();
}

void Parser::end_statement() {
    if (peek() || !in_snippet_) expect(";");
}

void Parser::parse_statements(std::vector<const Stmt*>& statements) {
    while (peek() && !peek().is("}") && !peek().is("case") && !peek().is("default")) {
        const size_t first = at_;
        try {
            statements.push_back(parse_statement());
        } catch (const Failure&) {
            recover(first);
        }
    }
}

void Parser::parse_block(Stmt& block) {
    block.token = peek();
    expect("{");
    const size_t outer_names = declared_.size();
    parse_statements(block.statements);
    forget_names(outer_names);
    expect("}");
}

const ast::Expr* Parser::parse_condition() {
    expect("(");
    const ast::Expr* condition = parse_expression();
    expect(")");
    return condition;
}

/// An else-if chain is one statement, so that its length is not nesting.
void Parser::parse_if(Stmt& statement) {
    statement.kind = Stmt::If;
    do {
        Stmt::Arm arm{peek()};
        if (accept("if")) arm.test = parse_condition();
        arm.body = parse_statement();
        statement.arms.push_back(arm);
    } while (statement.arms.back().test != nullptr && accept("else"));
}

void Parser::parse_for(Stmt& statement) {
    statement.kind = Stmt::For;
    expect("(");
    Stmt& start = unit_.statements.emplace_back();
    start.token = peek();
    parse_simple_statement(start);
    if (start.kind > Stmt::Evaluate)
        diagnostics_.fail(start.token.location, "'{}' cannot start a loop", start.token.text);
    statement.start = &start;
    if (!peek().is(";")) statement.value = parse_expression();
    expect(";");
    if (!peek().is(")")) statement.step = parse_expression();
    expect(")");
    statement.body = parse_statement();
}

void Parser::parse_switch(Stmt& statement) {
    statement.kind = Stmt::Switch;
    statement.value = parse_condition();
    expect("{");
    while (!accept("}")) {
        Stmt::Arm arm{peek()};
        if (accept("case")) arm.test = parse_binary(1);
        else if (!accept("default")) fail_expecting("'case' or 'default'");
        expect(":");
        Stmt& body = unit_.statements.emplace_back();
        body.token = arm.token;
        parse_statements(body.statements);
        arm.body = &body;
        statement.arms.push_back(arm);
    }
}

}  // namespace shd::syntax
