#pragma once

#include "glsl/program.h"
#include "glsl/types.h"
#include "semantics/checker.h"

namespace shd::glsl {

using semantics::Node;
using semantics::Variable;
using syntax::Location;

/// The rules of GLSL for types, declarations and expressions. Scopes, statements and the tree are those of HLSL.
class Checker : public semantics::Checker {
public:
    /// It knows what `host` has predeclared.
    explicit Checker(semantics::Checker&& host);

    /// Each unit has a namespace of its own, which `prefix` names.
    void check_unit(const Unit& unit, std::span<const ast::Item> items, std::string_view prefix, Location end);

private:
    // check_declaration.cpp
    const Type* resolve(const ast::TypeName& name) override;
    std::string spelt(const Type& type) const override { return spelling(type); }
    bool clashes_with_type(std::string_view /*name*/, const Type* /*alias*/, bool /*is_typedef*/) const override {
        return false;
    }
    const semantics::Statement* check_loop_body(const ast::Stmt& body) override;
    void allow_modifiers(const ast::TypeName& name, unsigned allowed, std::string_view where) override;
    Variable& check_variable(const ast::TypeName& name, const Type* type, const ast::Declarator& declarator,
                             bool is_global) override;
    Variable& declare_shared(const ast::Declarator& declarator, const Type* type, const Node* initialiser);
    void join_interface(Variable& variable, const Token& name, bool is_output);
    const Node* check_initialiser(const ast::Expr& source, const Type* type) override;
    void add_entry(const Unit& unit, Location end);

    // check_expression.cpp
    const Node* check_operand(const ast::Expr& expr) override;
    const Node* check_binary(const Token& op, const Node* left, const Node* right) override;
    const Node* implicit(const Node* value, const Type* to) override;
    void require_assignable(const Node* target) override;
    const Node* check_unary(const Token& op, const Node* operand);
    const Node* check_arithmetic(const Token& op, const Node* left, const Node* right);
    const Node* check_store(const Token& op, const Node* target, const Node* value, Node::Kind kind);
    const Node* choose(const Node* test, const Node* first, const Node* second, Location at);
    const Type* common_type(const Token& op, const Node* left, const Node* right);

    // check_call.cpp
    std::string hint_for(const Token& unknown, std::string_view what,
                         std::vector<std::string_view> declared) const override;
    semantics::Completions built_in_functions() const override;
    const Node* check_call(const Token& name, const Nodes& arguments);
    const Node* construct(const Type* type, Location at, const Nodes& arguments);
    const Node* construct_aggregate(const Type* type, Location at, Nodes parts);
    const Node* call_own(const Token& name, Nodes arguments, bool must_be_exact);
    const Node* call_built_in(const Token& name, const Nodes& arguments);
    const Node* call_texture_function(const Token& name, const Nodes& arguments);
    semantics::Dimensions dimensions_of(const Node* sampler, const Node* place) const;

    Unit::Stage stage_ = Unit::Fragment;
    std::vector<semantics::Parameter> interface_;  ///< of this unit
    std::optional<semantics::Entry> vertex_;       ///< for the next fragment shader
    std::unordered_map<std::string_view, Variable*> uniforms_;
};

}  // namespace shd::glsl
