#include "glsl/parser.h"

#include <algorithm>
#include <unordered_set>

#include "glsl/types.h"

namespace shd::glsl {
namespace {

using syntax::Token;

unsigned qualifier_of(const Token& token) {
    static const std::unordered_map<std::string_view, unsigned> qualifiers{
        {"const", ast::Const}, {"uniform", ast::Uniform},     {"in", ast::In},          {"attribute", ast::In},
        {"out", ast::Out},     {"inout", ast::In | ast::Out}, {"varying", ast::Varying}};
    const auto found = qualifiers.find(token.text);
    return found != qualifiers.end() ? found->second : 0;
}

/// Leaves out what only allows less precision, or tells a GPU how to lay out and interpolate. A colour for another
/// target than the first becomes a plain variable.
syntax::Tokens without_hints(const syntax::Tokens& tokens, Unit::Stage stage) {
    static const std::unordered_set<std::string_view> hints{"lowp",   "mediump",  "highp",     "flat",
                                                            "smooth", "centroid", "invariant", "noperspective"};
    syntax::Tokens kept;
    kept.reserve(tokens.size());
    int depth = 0;
    for (auto at = tokens.begin(); at != tokens.end(); ++at) {
        const auto skip_to = [&](std::string_view last) {
            at = std::find_if(at, tokens.end() - 2, [&](const Token& token) { return token.is(last); });
        };
        depth += at->is("{") ? 1 : at->is("}") ? -1 : 0;
        const bool has_word_after = at->kind == Token::Name && at[1].kind == Token::Name;
        if (has_word_after && at->is("precision")) {
            skip_to(";");
        } else if (at->is("layout") && at[1].is("(") && depth == 0 &&
                   (kept.empty() || kept.back().is(";") || kept.back().is("}"))) {
            const bool has_location = at[2].is("location");
            skip_to(")");
            if (stage == Unit::Fragment && has_location && !at[-1].is("0") && at[1].is("out")) ++at;
        } else if (!has_word_after || !hints.contains(at->text)) {
            kept.push_back(*at);
        }
    }
    return kept;
}

}  // namespace

void Parser::parse_unit(const syntax::Tokens& tokens, Unit::Stage stage) { parse_file(without_hints(tokens, stage)); }

bool Parser::is_reserved(std::string_view name) const {
    static const std::unordered_set<std::string_view> keywords{"break",  "case",   "continue", "default", "discard",
                                                               "do",     "else",   "false",    "for",     "if",
                                                               "return", "struct", "switch",   "true",    "while"};
    return keywords.contains(name) || qualifier_of({name, {}}) != 0 || is_built_in_type(name);
}

void Parser::parse_item() {
    if (accept(";")) return;
    if (peek().is("shared") || peek().is("buffer") ||
        (qualifier_of(peek()) != 0 && peek(2).is("{") && !peek(1).is("struct")))
        diagnostics_.fail(peek().location, "{} not supported",
                          peek().is("shared") ? "compute shaders are" : "blocks are");
    const ast::TypeName* type = parse_type();
    if (peek(1).is("(")) return add_item(parse_function(type));
    add_item(parse_declarators(type, false));
    expect(";");
}

bool Parser::at_declaration() const {
    if (peek().kind != Token::Name) return false;
    const Token& after = peek(past_brackets(1));
    return peek().is("struct") ||
           (after.kind == Token::Name && (!after.starts_line || !peek(past_brackets(1) + 1).is("(")));
}

std::vector<const ast::Expr*> Parser::parse_dimensions() {
    const syntax::NestingGuard guard = nest_brackets();
    std::vector<const ast::Expr*> dimensions;
    while (accept("[")) {
        dimensions.push_back(peek().is("]") ? nullptr : parse_expression());
        expect("]");
    }
    return dimensions;
}

const ast::TypeName* Parser::parse_type() {
    const syntax::RecursionGuard recursion = descend();
    ast::TypeName& type = unit_.type_names.emplace_back();
    for (; qualifier_of(peek()) != 0 || (peek().is("precise") && peek(2).kind == Token::Name); take())
        type.modifiers |= peek().is("precise") ? ast::Precise : qualifier_of(peek());
    if (peek().is("struct")) {
        type.name = {"", take().location};
        if (!peek().is("{")) type.name = expect_name("the name of a struct");
        type.defines_struct = true;
        type.fields = parse_members(nullptr);
    } else {
        type.name = is_built_in_type(peek().text) ? take() : expect_name("a type");
    }
    open_dimensions_.clear();
    type.dimensions = parse_dimensions();
    if (std::ranges::count(type.dimensions, nullptr) > 0 && peek(1).is("="))
        std::swap(open_dimensions_, type.dimensions);
    return &type;
}

ast::Declarator Parser::parse_declarator() {
    ast::Declarator declarator;
    declarator.name.location = peek().location;
    if (peek().is(",") || peek().is(")")) return declarator;  // a parameter needs no name
    declarator.name = expect_name("a name");
    declarator.dimensions = parse_dimensions();
    declarator.dimensions.insert(declarator.dimensions.end(), open_dimensions_.begin(), open_dimensions_.end());
    if (accept("=")) declarator.initialiser = parse_initialiser();
    return declarator;
}

int Parser::precedence_of(const Token& token) const { return token.is("^^") ? 3 : 2 * binary_precedence(token); }

const ast::Expr* Parser::parse_primary() {
    if (peek().kind != Token::Name || peek().is("true") || peek().is("false")) return syntax::Parser::parse_primary();
    const bool is_called = peek(past_brackets(1)).is("(");
    ast::Expr& primary =
        make(ast::Expr::Name, is_called && is_built_in_type(peek().text) ? take() : expect_name("an expression"));
    if (!is_called) return &primary;
    primary.kind = ast::Expr::Call;
    if (peek().is("[")) {
        ast::TypeName& element = unit_.type_names.emplace_back();
        element.name = primary.token;
        element.dimensions = parse_dimensions();
        primary = {ast::Expr::Array, primary.token, {element.dimensions[0]}, &element};
        element.dimensions.erase(element.dimensions.begin());
    }
    parse_arguments(primary.operands);
    return &primary;
}

}  // namespace shd::glsl
