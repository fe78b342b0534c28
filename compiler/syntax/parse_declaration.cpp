#include <unordered_map>
#include <utility>

#include "syntax/builtin_types.h"
#include "syntax/parser.h"

namespace shd::syntax {

using ast::Declaration;

void Parser::parse_item() {
    if (accept(";")) return;
    const Token& first = peek();
    if (accept("namespace")) return parse_namespace();
    if (first.is("interface") || first.is("class"))
        diagnostics_.fail(first.location, "'{}' is not supported", first.text);
    if (first.is("cbuffer") || first.is("tbuffer")) return add_item(parse_constant_buffer());
    if (equal_ignoring_case(first.text, "technique") || first.is("technique10") || first.is("technique11"))
        return add_item(parse_technique());
    std::vector<ast::Attribute> attributes = parse_attributes();
    const bool is_typedef = accept("typedef");
    const ast::TypeName* type = parse_type();
    if (!is_typedef && peek(1).is("(")) {
        ast::Function function = parse_function(type);
        function.attributes = std::move(attributes);
        return add_item(std::move(function));
    }
    add_item(parse_declarators(type, is_typedef));
    // OBS lets a note go without its semicolon.
    if (!type->name.is("string") || peek().is(";")) expect(";");
}

void Parser::parse_namespace() {
    const NestingGuard guard = nest_brackets();
    const RecursionGuard recursion = descend();
    const Token name = expect_name("the name of a namespace");
    if (name.text.starts_with("::")) diagnostics_.fail(name.location, "expected the name of a namespace");
    expect("{");
    const std::string_view outer =
        std::exchange(prefix_, joined(joined(prefix_, name.text, name.location), "::", name.location));
    parse_items();
    prefix_ = outer;
    expect("}");
}

/// Words such as `sample` and `linear` are modifiers only in front of a type, and names elsewhere.
unsigned Parser::modifier_here() const {
    using namespace ast;
    static const std::unordered_map<std::string_view, unsigned> modifiers{
        {"const", Const},
        {"static", Static},
        {"uniform", Uniform},
        {"extern", Extern},
        {"in", In},
        {"out", Out},
        {"inout", In | Out},
        {"precise", Precise},
        {"row_major", RowMajor},
        {"column_major", ColumnMajor},
        {"shared", Shared},
        {"groupshared", Shared},
        {"volatile", Volatile},
        {"inline", Inline},
        {"export", Inline},
        {"linear", Interpolation},
        {"centroid", Interpolation},
        {"nointerpolation", Interpolation | Flat},
        {"noperspective", Interpolation},
        {"sample", Interpolation},
        {"unorm", Normalised},
        {"snorm", Normalised},
    };
    if (peek(1).kind != Token::Name) return 0;
    const auto found = modifiers.find(peek().text);
    return found == modifiers.end() ? 0 : found->second;
}

bool Parser::at_declaration() const {
    if (peek().kind != Token::Name) return false;
    if (peek(1).kind == Token::Name) return !peek(1).starts_line || is_type(peek()) || modifier_here() != 0;
    return peek().is("struct") || (peek(1).is("<") && is_type(peek()));
}

unsigned Parser::parse_modifiers() {
    unsigned all = 0;
    while (const unsigned modifier = modifier_here()) {
        const Token word = take();
        if ((all & modifier & ~ast::Interpolation) != 0)
            diagnostics_.error(word.location, "'{}' is repeated", word.text);
        all |= modifier;
        if ((all & ast::RowMajor) != 0 && (all & ast::ColumnMajor) != 0)
            diagnostics_.fail(word.location, "a matrix cannot be both row_major and column_major");
    }
    return all;
}

const ast::TypeName* Parser::parse_type() {
    const RecursionGuard recursion = descend();
    ast::TypeName& type = unit_.type_names.emplace_back();
    type.modifiers = parse_modifiers();
    type.is_unsigned = accept("unsigned");
    if (peek().is("struct")) {
        parse_struct(type);
        return &type;
    }
    type.name = is_type(peek()) ? take() : expect_name("a type");
    if (other_type_name(type.name.text) && accept("<")) {
        type.element = parse_type();
        constexpr int above_comparisons = 9;
        while (accept(",")) type.sizes.push_back(parse_binary(above_comparisons));
        expect_closing_angle();
    }
    return &type;
}

void Parser::parse_struct(ast::TypeName& type) {
    type.name = take();
    type.name.text = "";
    if (!peek().is("{")) type.name = expect_name("the name of a struct");
    if (accept(":")) type.base = parse_type();
    if (!peek().is("{")) {
        if (numeric_type_name(type.name.text))
            diagnostics_.fail(type.name.location, "'{}' is no struct", type.name.text);
        return;
    }
    type.defines_struct = true;
    const size_t outer_names = declared_.size();
    declare_name(type.name, true);  // for its methods
    type.fields = parse_members(&type.methods);
    forget_names(outer_names);
    declare_name(type.name, true);
}

std::vector<const Declaration*> Parser::parse_members(std::vector<const ast::Function*>* methods) {
    std::vector<const Declaration*> members;
    expect("{");
    while (!accept("}")) {
        if (accept(";")) continue;
        const bool is_typedef = accept("typedef");
        const ast::TypeName* type = parse_type();
        if (methods != nullptr && !is_typedef && peek(1).is("(")) {
            methods->push_back(&unit_.methods.emplace_back(parse_function(type)));
            continue;
        }
        members.push_back(parse_declarators(type, is_typedef));
        expect(";");
    }
    return members;
}

const Declaration* Parser::parse_declaration() {
    const bool is_typedef = accept("typedef");
    return parse_declarators(parse_type(), is_typedef);
}

const Declaration* Parser::parse_declarators(const ast::TypeName* type, bool is_typedef) {
    Declaration& declaration = unit_.declarations.emplace_back(Declaration{is_typedef, type, {}});
    if (type->defines_struct && !type->name.text.empty() && !is_typedef && peek().is(";")) return &declaration;
    do {
        declaration.declarators.push_back(parse_declarator());
        declare_name(declaration.declarators.back().name, is_typedef);
    } while (accept(","));
    return &declaration;
}

ast::Declarator Parser::parse_declarator() {
    ast::Declarator declarator;
    declarator.name = expect_name("a name");
    while (accept("[")) {
        declarator.dimensions.push_back(peek().is("]") ? nullptr : parse_expression());
        expect("]");
    }
    parse_bindings(declarator.semantic, declarator.binding);
    declarator.annotations = parse_annotations();
    parse_bindings(declarator.semantic, declarator.binding);
    if (accept("=") && !accept("sampler_state")) declarator.initialiser = parse_initialiser();
    else if (peek().is("{")) declarator.states = parse_states();
    return declarator;
}

void Parser::parse_bindings(Token& semantic, Token& binding) {
    while (accept(":")) {
        const bool is_register = peek().is("register");
        if (!is_register && !peek().is("packoffset")) {
            semantic = expect_name("a semantic");
            continue;
        }
        take();
        expect("(");
        // A profile may come first, as in register(ps, s0), and a component or a space after.
        while (!accept(")")) {
            if (!peek() || peek().is(";") || peek().kind == Token::Stray) fail_expecting("')'");
            const Token word = take();
            if (is_register && word.text.size() > 1 && parse_number(word.text.substr(1))) binding = word;
        }
    }
}

std::vector<const Declaration*> Parser::parse_annotations() {
    std::vector<const Declaration*> annotations;
    if (!accept("<")) return annotations;
    const RecursionGuard recursion = descend();
    const size_t outer_names = declared_.size();
    while (!peek().text.starts_with('>')) {
        if (accept(";")) continue;
        if (peek(1).is("="))
            annotations.push_back(&unit_.declarations.emplace_back(Declaration{false, nullptr, {parse_declarator()}}));
        else annotations.push_back(parse_declaration());
        expect(";");
    }
    forget_names(outer_names);
    expect_closing_angle();
    return annotations;
}

ast::Function Parser::parse_function(const ast::TypeName* result) {
    ast::Function function;
    function.result = result;
    function.name = expect_name("the name of a function");
    const size_t outer_names = declared_.size();
    expect("(");
    if (peek().is("void") && peek(1).is(")")) take();
    while (!peek().is(")")) {
        if (!function.parameters.empty() && !accept(",")) fail_expecting("')'");
        Declaration& parameter = unit_.declarations.emplace_back();
        parameter.type = parse_type();
        parameter.declarators.push_back(parse_declarator());
        declare_name(parameter.declarators[0].name, false);
        function.parameters.push_back(&parameter);
    }
    take();
    Token binding;
    parse_bindings(function.semantic, binding);
    if (!accept(";")) {
        ast::Stmt& body = unit_.statements.emplace_back();
        parse_block(body);
        function.body = &body;
    }
    forget_names(outer_names);
    return function;
}

ast::ConstantBuffer Parser::parse_constant_buffer() {
    ast::ConstantBuffer buffer;
    take();
    buffer.name = expect_name("the name of the buffer");
    Token semantic;
    parse_bindings(semantic, buffer.binding);
    parse_annotations();
    buffer.members = parse_members(nullptr);
    return buffer;
}

}  // namespace shd::syntax
