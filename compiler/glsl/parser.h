#pragma once

#include "glsl/program.h"
#include "syntax/parser.h"

namespace shd::glsl {

/// GLSL has no casts, so it can be parsed without knowing which names are types. A constructor is a call.
class Parser : public syntax::Parser {
public:
    using syntax::Parser::Parser;

    void parse_unit(const syntax::Tokens& tokens, Unit::Stage stage);

private:
    bool is_reserved(std::string_view name) const override;
    bool is_type(const syntax::Token& /*token*/) const override { return false; }
    void parse_item() override;
    bool at_declaration() const override;
    const ast::TypeName* parse_type() override;
    ast::Declarator parse_declarator() override;
    int precedence_of(const syntax::Token& token) const override;
    const ast::Expr* parse_cast() override { return nullptr; }
    const ast::Expr* parse_primary() override;

    std::vector<const ast::Expr*> parse_dimensions();

    std::vector<const ast::Expr*> open_dimensions_;  ///< of the latest type, if only an initialiser can settle them
};

}  // namespace shd::glsl
