#include "syntax/cursor.h"

#include <algorithm>

namespace shd::syntax {
namespace {

/// A bracket that is open, or the level of the file.
struct Opening {
    std::string_view bracket{};
    bool holds_statements = true;
    std::string_view keyword{};  ///< the token before it
    int semicolons = 0;
    int open_conditionals = 0;
};

std::vector<Opening> open_at_end(std::span<const Token> tokens) {
    std::vector<Opening> open(1);
    std::string_view before;
    for (const Token& token : tokens) {
        Opening& inner = open.back();
        if (token.is(";")) ++inner.semicolons;
        if (token.is("?")) ++inner.open_conditionals;
        if (token.is(":") && inner.open_conditionals > 0) --inner.open_conditionals;
        if (token.is("(") || token.is("[") || token.is("{"))
            open.push_back({token.text, token.is("{") && before != "=" && inner.holds_statements, before});
        else if ((token.is(")") || token.is("]") || token.is("}")) && open.size() > 1) open.pop_back();
        before = token.text;
    }
    return open;
}

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// With spaces between its tokens.
std::string_view closing_of(const Opening& opening) {
    if (opening.bracket == "[") return "]";
    if (opening.bracket == "{")
        return !opening.holds_statements ? "}" : opening.keyword == "do" ? "; } while ( 0 )" : "; }";
    if (opening.bracket.empty()) return ";";
    if (opening.keyword == "switch") return ") { }";
    return opening.keyword != "for" || opening.semicolons > 1 ? ")" : opening.semicolons == 1 ? "; )" : "; ; )";
}

}  // namespace

std::string with_cursor(std::string_view text, size_t offset) {
    size_t start = offset;
    while (start > 0 && is_in_word(text[start - 1])) --start;
    return std::string(text.substr(0, start)).append(cursor_name).append(" ").append(text.substr(offset));
}

std::string with_operand_alone(std::string_view text) {
    size_t start = text.find(cursor_name);
    const size_t line = text.rfind('\n', start) + 1;
    for (int depth = 0; start > line; --start) {
        const char c = text[start - 1];
        if (c == ')' || c == ']') ++depth;
        else if (depth > 0 && (c == '(' || c == '[')) --depth;
        else if (depth == 0 && !is_in_word(c) && c != '.') break;
    }
    const size_t statement = std::max(line, text.substr(0, start).find_last_of(";{}") + 1);
    return std::string(text.substr(0, statement)).append(";").append(text.substr(start));
}

bool cut_at_cursor(Tokens& tokens) {
    const auto cursor = std::ranges::find(tokens, cursor_name, &Token::text);
    if (cursor == tokens.end()) return false;
    const Location at = cursor->location;
    tokens.erase(cursor + 1, tokens.end());
    const auto add = [&](std::string_view words) {
        for (const std::string_view word : split(words, ' '))
            tokens.push_back({word, at, word == "0" ? Token::Number : word == "while" ? Token::Name : Token::Symbol});
    };
    for (std::vector<Opening> open = open_at_end(tokens); !open.empty(); open.pop_back()) {
        for (int n = 0; n < open.back().open_conditionals; ++n) add(": 0");
        add(closing_of(open.back()));
    }
    tokens.push_back({"", at});
    return true;
}

}  // namespace shd::syntax
