#pragma once

#include <unordered_map>

#include "syntax/ast.h"

namespace shd::syntax {

/// Recursive descent for declarations and statements, operator precedence for expressions. After an
/// error it skips to the next statement or declaration, so that one run finds several. It reads HLSL, and what is
/// virtual is what another language says otherwise.
class Parser {
public:
    Parser(ast::Unit& unit, Diagnostics& diagnostics) : unit_(unit), diagnostics_(diagnostics) {}
    virtual ~Parser() = default;

    /// Adds the declarations in `tokens` to the unit.
    void parse_file(Tokens tokens);
    /// Parses loose statements, the last of which needs no semicolon.
    std::vector<const ast::Stmt*> parse_snippet(Tokens tokens);
    /// Parses the value of a state, where that is an expression.
    const ast::Expr* parse_value(Tokens tokens);

protected:
    // parser.cpp: the token stream
    void start(Tokens tokens);
    std::string_view joined(std::string_view first, std::string_view second, Location at);
    void parse_items();
    const Token& peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
    size_t past_brackets(size_t ahead) const;
    Token take();
    bool accept(std::string_view spelling);
    void expect(std::string_view spelling);
    void expect_closing_angle();
    virtual bool is_reserved(std::string_view name) const;
    Token expect_name(std::string_view what);
    [[noreturn]] void fail_expecting(std::string_view what);
    void recover(size_t start);
    NestingGuard nest_brackets() { return {brackets_, diagnostics_, peek().location, "brackets"}; }
    RecursionGuard descend() { return {diagnostics_, peek().location}; }
    virtual bool is_type(const Token& token) const;
    void declare_name(const Token& name, bool names_type);
    void forget_names(size_t kept);

    // parse_declaration.cpp
    virtual void parse_item();
    void parse_namespace();
    template <class What> void add_item(What what) { unit_.items.push_back({std::move(what), prefix_}); }
    virtual bool at_declaration() const;
    unsigned modifier_here() const;
    unsigned parse_modifiers();
    virtual const ast::TypeName* parse_type();
    void parse_struct(ast::TypeName& type);
    const ast::Declaration* parse_declaration();
    const ast::Declaration* parse_declarators(const ast::TypeName* type, bool is_typedef);
    virtual ast::Declarator parse_declarator();
    void parse_bindings(Token& semantic, Token& binding);
    std::vector<const ast::Declaration*> parse_annotations();
    /// Only a struct has `methods`.
    std::vector<const ast::Declaration*> parse_members(std::vector<const ast::Function*>* methods);
    ast::Function parse_function(const ast::TypeName* result);
    ast::ConstantBuffer parse_constant_buffer();

    // parse_effect.cpp
    ast::State parse_state();
    std::vector<ast::State> parse_states();
    ast::Technique parse_technique();
    ast::PassDeclaration parse_pass();
    const ast::Expr* parse_shader_value();

    // parse_statement.cpp
    std::vector<ast::Attribute> parse_attributes();
    const ast::Stmt* parse_statement();
    void parse_simple_statement(ast::Stmt& statement);
    void parse_statements(std::vector<const ast::Stmt*>& statements);
    void parse_block(ast::Stmt& block);
    void parse_if(ast::Stmt& statement);
    void parse_for(ast::Stmt& statement);
    void parse_switch(ast::Stmt& statement);
    const ast::Expr* parse_condition();
    void end_statement();

    // parse_expression.cpp
    const ast::Expr* parse_expression();
    const ast::Expr* parse_initialiser();
    const ast::Expr* parse_assignment();
    virtual int precedence_of(const Token& token) const { return binary_precedence(token); }
    const ast::Expr* parse_binary(int lowest);
    const ast::Expr* parse_unary();
    virtual const ast::Expr* parse_cast();
    const ast::Expr* parse_postfix(const ast::Expr* operand);
    virtual const ast::Expr* parse_primary();
    const ast::Expr* parse_constructor();
    void parse_arguments(std::vector<const ast::Expr*>& arguments);
    ast::Expr& make(ast::Expr::Kind kind, const Token& token, std::vector<const ast::Expr*> operands = {});

    ast::Unit& unit_;
    Diagnostics& diagnostics_;
    Tokens tokens_;
    size_t at_ = 0;
    size_t brackets_ = 0;
    size_t statements_ = 0;
    bool in_snippet_ = false;
    std::string_view prefix_;  ///< of the namespace that is open
    /// The user's types in scope, and the variables that hide them: (a)-b is a cast only if a is a type.
    std::vector<std::string_view> declared_;
    std::unordered_map<std::string_view, std::vector<bool>> names_type_;  ///< for each declaration of a name
};

}  // namespace shd::syntax
