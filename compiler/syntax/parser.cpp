#include "syntax/parser.h"

#include <unordered_set>

#include "syntax/builtin_types.h"
#include "syntax/names.h"

namespace shd::syntax {

bool Parser::is_reserved(std::string_view name) const {
    static const std::unordered_set<std::string_view> reserved{
        "break", "case", "cbuffer", "const", "continue", "default", "discard", "do", "else", "extern", "false", "for",
        "if", "in", "inline", "inout", "out", "register", "return", "static", "struct", "switch", "true", "typedef",
        "uniform", "void", "volatile", "while", "row_major", "column_major", "packoffset", "namespace", "technique",
        "matrix", "vector",
        // Kept from C++ without a meaning.
        "auto", "catch", "char", "class", "const_cast", "delete", "dynamic_cast", "enum", "explicit", "friend", "goto",
        "long", "mutable", "new", "operator", "private", "protected", "public", "reinterpret_cast", "short", "signed",
        "sizeof", "static_cast", "template", "this", "throw", "try", "typename", "union", "unsigned", "using",
        "virtual"};
    return reserved.contains(name);
}

std::string_view Parser::joined(std::string_view first, std::string_view second, Location at) {
    if (first.size() + second.size() > limits::name_length)
        diagnostics_.stop(at, "with its namespaces, this name is longer than the limit of {}", limits::name_length);
    diagnostics_.use_budget(at, 4 + (first.size() + second.size()) / 8);
    return unit_.qualified_names.emplace_back(first).append(second);
}

/// Makes one token of each qualified name.
void Parser::start(Tokens tokens) {
    size_t kept = 0;
    for (size_t n = 0; n < tokens.size(); ++n) {
        Token token = tokens[n];
        if (token.is("::") && tokens[n + 1].kind == Token::Name) {
            token.kind = Token::Name;
            token.text = joined("::", tokens[++n].text, token.location);
            if (Token* outer = kept > 0 ? &tokens[kept - 1] : nullptr;
                outer != nullptr && outer->kind == Token::Name && !is_reserved(outer->text)) {
                outer->text = joined(outer->text, token.text, token.location);
                continue;
            }
        }
        tokens[kept++] = token;
    }
    tokens.resize(kept);
    tokens_ = std::move(tokens);
    at_ = 0;
}

void Parser::parse_file(Tokens tokens) {
    start(std::move(tokens));
    parse_items();
}

const ast::Expr* Parser::parse_value(Tokens tokens) {
    tokens.push_back({"", tokens.back().location});
    start(std::move(tokens));
    const ast::Expr* value = parse_expression();
    if (peek()) fail_expecting("';'");
    return value;
}

void Parser::parse_items() {
    while (peek() && (prefix_.empty() || !peek().is("}"))) {
        const size_t first = at_;
        try {
            parse_item();
        } catch (const Failure&) {
            recover(first);
        }
    }
}

std::vector<const ast::Stmt*> Parser::parse_snippet(Tokens tokens) {
    start(std::move(tokens));
    in_snippet_ = true;
    std::vector<const ast::Stmt*> statements;
    parse_statements(statements);
    if (peek()) diagnostics_.error(peek().location, "unexpected '{}'", peek().text);
    return statements;
}

/// From a token ahead to the first that is in no square brackets.
size_t Parser::past_brackets(size_t ahead) const {
    for (int depth = 0; peek(ahead) && (depth > 0 || peek(ahead).is("[")); ++ahead) {
        diagnostics_.use_budget(peek().location);
        depth += peek(ahead).is("[") ? 1 : peek(ahead).is("]") ? -1 : 0;
    }
    return ahead;
}

Token Parser::take() {
    const Token& token = peek();
    diagnostics_.use_budget(token.location);
    if (token) ++at_;
    return token;
}

bool Parser::accept(std::string_view spelling) {
    if (!peek().is(spelling)) return false;
    ++at_;
    return true;
}

void Parser::expect(std::string_view spelling) {
    if (!accept(spelling)) fail_expecting(fmt::format("'{}'", spelling));
}

void Parser::expect_closing_angle() {
    if (!peek().text.starts_with('>') || peek().is(">")) return expect(">");
    // The lexer joined it to what follows, as in `<...;>= 1`.
    tokens_[at_].text.remove_prefix(1);
    ++tokens_[at_].location.offset;
}

Token Parser::expect_name(std::string_view what) {
    if (peek().kind != Token::Name) fail_expecting(what);
    if (is_reserved(peek().text))
        diagnostics_.fail(peek().location, "expected {}, but '{}' is a reserved word", what, peek().text);
    return take();
}

void Parser::fail_expecting(std::string_view what) {
    const Token& found = peek();
    reject_strays({&found, 1}, diagnostics_);
    if (!found) diagnostics_.stop(found.location, "expected {}, but the text ends here", what);
    if (found.starts_line && at_ > 0 && (what == "';'" || what == "')'")) {
        // What is missing belongs at the end of the line before.
        Location end = tokens_[at_ - 1].location;
        if (end.expansion == 0) end.offset += static_cast<uint32_t>(tokens_[at_ - 1].text.size());
        diagnostics_.fail(end, "expected {}", what);
    }
    diagnostics_.fail(found.location, "expected {} before '{}'", what, found.text);
}

/// Skips to the end of the statement or declaration that began at `start`.
void Parser::recover(size_t start) {
    const size_t failed_at = at_;
    int braces = 0;
    int loop_header = 0;
    for (at_ = start; peek();) {
        if (peek().is("}") && braces == 0 && at_ > start) return;
        const Token token = take();
        if (token.is("{")) ++braces;
        if (token.is("}")) --braces;
        if (token.is("for") && braces == 0) loop_header = 2;
        const bool ends = braces <= 0 && (token.is(";") ? loop_header-- <= 0 : token.is("}") && !peek().is(";"));
        if (ends && at_ >= failed_at && !peek().is("else")) return;
    }
    throw FatalFailure{};  // the brackets no longer match, and anything more would be a cascade
}

bool Parser::is_type(const Token& token) const {
    if (token.kind != Token::Name) return false;
    const auto declared_as_type = [&](std::string_view name) {
        const auto found = names_type_.find(name);
        return found != names_type_.end() && !found->second.empty() ? std::optional<bool>(found->second.back())
                                                                    : std::nullopt;
    };
    if (const auto plain = declared_as_type(token.text.substr(token.text.starts_with("::") ? 2 : 0))) return *plain;
    for (std::string_view prefix = prefix_; !prefix.empty(); prefix = enclosing(prefix)) {
        diagnostics_.use_budget(token.location, prefix.size() / 8);
        if (const auto qualified = declared_as_type(std::string(prefix).append(token.text))) return *qualified;
    }
    return numeric_type_name(token.text) || other_type_name(token.text);
}

void Parser::declare_name(const Token& name, bool names_type) {
    if (!names_type && !is_type(name)) return;
    declared_.push_back(names_type && !prefix_.empty() ? joined(prefix_, name.text, name.location) : name.text);
    names_type_[declared_.back()].push_back(names_type);
}

void Parser::forget_names(size_t kept) {
    for (; declared_.size() > kept; declared_.pop_back()) names_type_[declared_.back()].pop_back();
}

}  // namespace shd::syntax
