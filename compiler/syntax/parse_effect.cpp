#include "syntax/parser.h"

namespace shd::syntax {

ast::State Parser::parse_state() {
    ast::State state;
    if (peek().kind != Token::Name) fail_expecting("the name of a state");
    state.name = take();
    if (accept("[")) {
        parse_expression();
        expect("]");
    }
    if (!peek().is("(")) expect("=");
    for (int braces = 0; braces > 0 || (!peek().is(";") && !peek().is("}"));) {
        if (!peek() || peek().is("=")) fail_expecting("';'");
        braces += peek().is("{") ? 1 : peek().is("}") ? -1 : 0;
        state.value.push_back(take());
    }
    reject_strays(state.value, diagnostics_);
    if (state.value.empty()) fail_expecting("a value");
    return state;
}

std::vector<ast::State> Parser::parse_states() {
    std::vector<ast::State> states;
    expect("{");
    while (!accept("}"))
        if (!accept(";")) states.push_back(parse_state());
    return states;
}

ast::Technique Parser::parse_technique() {
    ast::Technique technique;
    technique.token = take();
    if (peek().kind == Token::Name) technique.name = take().text;
    technique.annotations = parse_annotations();
    expect("{");
    while (!accept("}"))
        if (!accept(";")) technique.passes.push_back(parse_pass());
    return technique;
}

ast::PassDeclaration Parser::parse_pass() {
    ast::PassDeclaration pass;
    if (!equal_ignoring_case(peek().text, "pass")) fail_expecting("'pass'");
    pass.token = take();
    if (peek().kind == Token::Name) pass.name = take().text;
    pass.annotations = parse_annotations();
    expect("{");
    while (!accept("}")) {
        if (accept(";")) continue;
        const std::string name = to_lower(peek().text);
        const bool is_pixel = name == "pixelshader" || name == "pixel_shader" || name == "setpixelshader";
        const bool is_vertex = name == "vertexshader" || name == "vertex_shader" || name == "setvertexshader";
        if (!is_pixel && !is_vertex) {
            pass.states.push_back(parse_state());
            continue;
        }
        take();
        if (!name.starts_with("set")) expect("=");
        (is_pixel ? pass.pixel_shader : pass.vertex_shader) = parse_shader_value();
        if (!peek().is("}")) expect(";");
    }
    return pass;
}

/// Reads `compile ps_3_0 F()`, `CompileShader(ps_4_0, F())`, `F()`, `F` or `NULL`, and gives the call.
const ast::Expr* Parser::parse_shader_value() {
    const RecursionGuard recursion = descend();
    if (accept("NULL") || accept("null")) return nullptr;
    if (peek().is("asm")) diagnostics_.fail(peek().location, "shaders in assembly language are not supported");
    const bool has_profile = accept("CompileShader");
    if (accept("(")) {
        if (has_profile) {
            expect_name("a profile such as ps_4_0");
            expect(",");
        }
        const ast::Expr* call = parse_shader_value();
        expect(")");
        return call;
    }
    const bool compiles = accept("compile");
    if (compiles) expect_name("a profile such as ps_3_0");
    ast::Expr& call = make(ast::Expr::Call, expect_name("the name of a function"));
    if (compiles || peek().is("(")) parse_arguments(call.operands);
    return &call;
}

}  // namespace shd::syntax
