#include "syntax/condition.h"

namespace shd::syntax {
namespace {

class Condition {
public:
    Condition(const Tokens& tokens, Location directive, Diagnostics& diagnostics)
        : tokens_(tokens), end_{"", directive}, diagnostics_(diagnostics) {}

    int64_t evaluate() {
        const int64_t value = conditional();
        if (peek()) diagnostics_.fail(peek().location, "unexpected '{}' in the condition", peek().text);
        return value;
    }

private:
    const Token& peek() const { return at_ < tokens_.size() ? tokens_[at_] : end_; }
    NestingGuard nest(Location at) { return {depth_, diagnostics_, at, "the condition's brackets and operators"}; }

    bool accept(std::string_view symbol) {
        if (!peek().is(symbol)) return false;
        ++at_;
        return true;
    }

    void expect(std::string_view symbol) {
        if (!accept(symbol)) diagnostics_.fail(peek().location, "expected '{}' in the condition", symbol);
    }

    int64_t conditional() {
        const int64_t condition = binary(1);
        if (!accept("?")) return condition;
        const NestingGuard guard = nest(peek().location);
        const int64_t yes = conditional();
        expect(":");
        const int64_t no = conditional();
        return condition != 0 ? yes : no;
    }

    int64_t binary(int lowest) {
        int64_t left = unary();
        while (binary_precedence(peek()) >= lowest) {
            const Token& op = tokens_[at_++];
            const NestingGuard guard = nest(op.location);
            left = apply(op, left, binary(binary_precedence(op) + 1));
        }
        return left;
    }

    static int64_t apply(const Token& op, int64_t a, int64_t b) {
        const auto wide_a = static_cast<uint64_t>(a);
        const auto wide_b = static_cast<uint64_t>(b);
        if (op.is("+")) return static_cast<int64_t>(wide_a + wide_b);
        if (op.is("-")) return static_cast<int64_t>(wide_a - wide_b);
        if (op.is("*") || (op.is("/") && b == -1)) return static_cast<int64_t>(wide_a * wide_b);
        // Division by zero is no error, since it may stand in the half of && that does not count.
        if (op.is("/")) return b == 0 ? 0 : a / b;
        if (op.is("%")) return b == 0 || b == -1 ? 0 : a % b;
        if (op.is("<<")) return a << (b & 63);
        if (op.is(">>")) return a >> (b & 63);
        if (op.is("&")) return a & b;
        if (op.is("|")) return a | b;
        if (op.is("^")) return a ^ b;
        return compare(op, a, b) ? 1 : 0;
    }

    static bool compare(const Token& op, int64_t a, int64_t b) {
        if (op.is("&&")) return a != 0 && b != 0;
        if (op.is("||")) return a != 0 || b != 0;
        if (op.is("!=")) return a != b;
        return a == b ? op.text.ends_with('=') : op.text.starts_with(a < b ? '<' : '>');
    }

    int64_t unary() {
        const Token& token = peek();
        const NestingGuard guard = nest(token.location);
        ++at_;
        if (token.is("+")) return unary();
        if (token.is("-")) return static_cast<int64_t>(0 - static_cast<uint64_t>(unary()));
        if (token.is("~")) return ~unary();
        if (token.is("!")) return unary() == 0 ? 1 : 0;
        if (token.is("(")) {
            const int64_t value = conditional();
            expect(")");
            return value;
        }
        if (token.kind == Token::Name) return 0;
        const auto number = token.kind == Token::Number ? parse_number(token.text) : std::nullopt;
        if (!number || number->kind > Number::Uint)
            diagnostics_.fail(token.location, "expected an integer in the condition");
        return static_cast<int64_t>(number->integer);
    }

    const Tokens& tokens_;
    Token end_;
    Diagnostics& diagnostics_;
    size_t at_ = 0;
    size_t depth_ = 0;
};

}  // namespace

bool evaluate_condition(std::span<const Token> line, Macros& macros, const std::function<bool(const Token&)>& exists,
                        Diagnostics& diagnostics) {
    Tokens resolved;
    for (size_t at = 1; at < line.size(); ++at) {
        resolved.push_back(line[at]);
        const bool bracketed = at + 1 < line.size() && line[at + 1].is("(");
        const size_t name = at + (bracketed ? 2 : 1);
        const size_t last = name + (bracketed ? 1 : 0);
        const bool is_closed = last < line.size() && (!bracketed || line[last].is(")"));
        const bool asks_for_file = line[at].is("exists") && is_closed && line[name].kind == Token::String;
        if (!asks_for_file && !line[at].is("defined")) continue;
        if (!asks_for_file && (!is_closed || line[name].kind != Token::Name))
            diagnostics.fail(line[at].location, "'defined' needs the name of a macro");
        const bool holds = asks_for_file ? exists(line[name]) : macros.is_defined(line[name].text);
        resolved.back() = {holds ? "1" : "0", line[at].location, Token::Number};
        at = last;
    }
    Tokens expanded;
    macros.expand(resolved, expanded);
    reject_strays(expanded, diagnostics);
    return Condition(expanded, line[0].location, diagnostics).evaluate() != 0;
}

}  // namespace shd::syntax
