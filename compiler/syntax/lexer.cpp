#include "syntax/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace shd::syntax {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view byte_order_mark = "\uFEFF";

bool is_ascii(char c) { return (c & 0x80) == 0; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

class Lexer {
public:
    Lexer(std::string_view text, Location start, Diagnostics& diagnostics)
        : text_(text), start_(start), diagnostics_(diagnostics) {}

    Tokens run() {
        if (const size_t nul = text_.find('\0'); nul != std::string_view::npos)
            diagnostics_.stop(location(nul), "the file holds a NUL byte; it is probably UTF-16, so save it as UTF-8");
        Tokens tokens;
        tokens.reserve(text_.size() / 3);
        for (Token token = next(true); token; token = next(false)) tokens.push_back(token);
        return tokens;
    }

private:
    char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
    Location location(size_t offset) const {
        return {start_.file, start_.offset + static_cast<uint32_t>(offset), start_.expansion};
    }

    Token next(bool is_first) {
        Token token;
        token.starts_line = is_first;
        const size_t previous_end = at_;
        while (skip_blank(token)) {
        }
        const size_t begin = at_;
        token.follows_space = begin != previous_end;
        token.location = location(begin);
        token.kind = scan();
        token.text = text_.substr(begin, at_ - begin);
        return token;
    }

    /// The length of a backslash that joins two lines. Editors leave spaces after it.
    size_t splice_length() const {
        if (peek() != '\\') return 0;
        const size_t end = text_.find_first_not_of(" \t", at_ + 1);
        return end != std::string_view::npos && text_[end] == '\n' ? end + 1 - at_ : 0;
    }

    bool skip_blank(Token& token) {
        constexpr char dos_end_of_file = 0x1A;
        const char c = peek();
        if (c == ' ' || (c >= '\t' && c <= '\r') || c == dos_end_of_file) {
            token.starts_line |= c == '\n';
            ++at_;
        } else if (c == '/' && peek(1) == '/') {
            // In Shift JIS, GBK and Big5, the second byte of a character may be that of a backslash.
            while (at_ < text_.size() && peek() != '\n')
                at_ += peek() == '\\' && peek(1) == '\n' && is_ascii(text_[at_ - 1]) ? 2 : 1;
        } else if (c == byte_order_mark[0] && text_.substr(at_).starts_with(byte_order_mark)) {
            at_ += byte_order_mark.size();  // of a file that was joined on
        } else if (c == '/' && peek(1) == '*') {
            const size_t end = text_.find("*/", at_ + 2);
            if (end == std::string_view::npos) diagnostics_.stop(location(at_), "this comment is never closed");
            at_ = end + 2;
        } else if (const size_t length = splice_length(); length > 0) {
            at_ += length;
        } else {
            return false;
        }
        return true;
    }

    Token::Kind scan() {
        const char c = peek();
        if (at_ == text_.size()) return Token::End;
        if (is_digit(c) || (c == '.' && is_digit(peek(1)))) return scan_number();
        if (c == '"' || c == '\'') return scan_string(c);
        if (!is_letter(c)) return scan_symbol();
        const size_t begin = at_;
        while (is_letter(peek()) || is_digit(peek())) ++at_;
        return at_ - begin > limits::name_length ? Token::Stray : Token::Name;
    }

    Token::Kind scan_number() {
        const bool is_hex = peek() == '0' && is_one_of(peek(1), "xX");
        while (is_digit(peek())) ++at_;
        // In 1.xxx the dot starts a swizzle.
        if (peek() == '.' && !is_one_of(peek(1), "xr")) ++at_;
        if (text_.substr(at_, 4) == "#INF") at_ += 4;
        while (is_letter(peek()) || is_digit(peek()))
            at_ += !is_hex && is_one_of(peek(), "eE") && is_one_of(peek(1), "+-") ? 2 : 1;
        return Token::Number;
    }

    Token::Kind scan_string(char quote) {
        for (++at_; peek() != quote; at_ += peek() == '\\' && peek(1) != '\0' ? 2 : 1)
            if (peek() == '\n' || at_ == text_.size()) return Token::Stray;
        ++at_;
        return Token::String;
    }

    Token::Kind scan_symbol() {
        constexpr std::array longer{"<<="sv, ">>="sv, "++"sv, "--"sv, "<<"sv, ">>"sv, "<="sv, ">="sv,
                                    "=="sv,  "!="sv,  "&&"sv, "||"sv, "+="sv, "-="sv, "*="sv, "/="sv,
                                    "%="sv,  "&="sv,  "|="sv, "^="sv, "##"sv, "::"sv, "^^"sv};
        if (peek(1) == peek() || peek(1) == '=') {
            for (const std::string_view symbol : longer) {
                if (!text_.substr(at_).starts_with(symbol)) continue;
                at_ += symbol.size();
                return Token::Symbol;
            }
        }
        if (is_one_of(text_[at_++], "(),;.=+-*/{}[]<>%!~&|^?:#")) return Token::Symbol;
        while ((peek() & 0xC0) == 0x80) ++at_;
        return Token::Stray;
    }

    std::string_view text_;
    Location start_;
    Diagnostics& diagnostics_;
    size_t at_ = 0;
};

std::optional<Number> parse_integer(std::string_view text) {
    const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
    const int base = is_hex ? 16 : text.starts_with('0') ? 8 : 10;
    Number number;
    const auto [end, error] =
        std::from_chars(text.data() + (is_hex ? 2 : 0), text.data() + text.size(), number.integer, base);
    const std::string suffix = to_lower(text.substr(static_cast<size_t>(end - text.data())));
    if (error != std::errc{} || suffix.size() > 3 || suffix.find_first_not_of("ul") != std::string::npos)
        return std::nullopt;
    const bool needs_top_bit = number.integer > INT32_MAX && number.integer <= UINT32_MAX;
    if (suffix.find('u') != std::string::npos || needs_top_bit) number.kind = Number::Uint;
    return number;
}

std::optional<Number> parse_real(std::string_view text) {
    Number number{Number::Float};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number.real);
    std::string_view suffix = text.substr(static_cast<size_t>(end - text.data()));
    if (error == std::errc::result_out_of_range && text.find('-') == std::string_view::npos && !text.starts_with("0."))
        number.real = std::numeric_limits<float>::infinity();
    if (suffix.starts_with("#INF")) {
        number.real = std::numeric_limits<float>::infinity();
        suffix.remove_prefix(4);
    }
    if (suffix.size() > 1 || (suffix.size() == 1 && !is_one_of(suffix[0], "fFhHlL"))) return std::nullopt;
    if (equal_ignoring_case(suffix, "h")) number.kind = Number::Half;
    return number;
}

std::string describe_stray(const Token& token) {
    const std::string_view text = token.text;
    if (is_letter(text[0])) return fmt::format("this name is longer than the limit of {}", limits::name_length);
    if (text[0] == '"' || text[0] == '\'')
        return fmt::format("this string is not closed on its line{}", text.find("\u201D") != std::string_view::npos
                                                                          ? "; a typographic quote does not close it"
                                                                          : "");
    // What word processors and web pages put in place of ASCII, in UTF-8 and in Windows-1252.
    const auto is_among = [&](std::initializer_list<std::string_view> all) {
        return std::find(all.begin(), all.end(), text) != all.end();
    };
    if (is_among({"\u00A0", "\u202F", "\xA0"})) return "this is a no-break space; replace it with a plain space";
    if (text == "\u3000" || (text >= "\u2000" && text <= "\u200D"))
        return "this is a wide or invisible space; replace it with a plain space";
    if (is_among({"\u2018", "\u2019", "\u201C", "\u201D", "\u201E", "\u00AB", "\x84", "\x91", "\x92", "\x93", "\x94"}))
        return "this is a typographic quote; replace it with a plain \"";
    if (is_among({"\u2013", "\u2014", "\u2212", "\x96", "\x97"}))
        return "this is a typographic dash; replace it with a plain -";
    if (text >= "\uFF01" && text <= "\uFF5E") return "this is a full-width character; replace it with the ASCII one";
    if (text[0] > ' ' && text[0] < 0x7F) return fmt::format("stray '{}'", text[0]);
    return fmt::format("stray byte 0x{:02X}; only comments and strings may hold characters outside ASCII",
                       static_cast<unsigned char>(text[0]));
}

}  // namespace

Tokens tokenise(std::string_view text, Location start, Diagnostics& diagnostics) {
    return Lexer(text, start, diagnostics).run();
}

void reject_strays(std::span<const Token> tokens, Diagnostics& diagnostics) {
    for (const Token& token : tokens)
        if (token.kind == Token::Stray) diagnostics.fail(token.location, "{}", describe_stray(token));
}

std::optional<Number> parse_number(std::string_view text) {
    const bool is_hex = text.size() > 1 && is_one_of(text[1], "xX");
    const bool is_real = !is_hex && text.find_first_of(".eEfFhH") != std::string_view::npos;
    return is_real ? parse_real(text) : parse_integer(text);
}

std::string parse_string(std::string_view text) {
    std::string value;
    for (size_t at = 1; at + 1 < text.size(); ++at) {
        if (text[at] != '\\') value += text[at];
        else if (const char escaped = text[++at]; escaped != '\n')
            value += escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped == '0' ? '\0' : escaped;
    }
    return value;
}

int binary_precedence(const Token& token) {
    constexpr std::array<std::pair<std::string_view, int>, 18> operators{{
        {"*", 10},
        {"/", 10},
        {"%", 10},
        {"+", 9},
        {"-", 9},
        {"<<", 8},
        {">>", 8},
        {"<", 7},
        {">", 7},
        {"<=", 7},
        {">=", 7},
        {"==", 6},
        {"!=", 6},
        {"&", 5},
        {"^", 4},
        {"|", 3},
        {"&&", 2},
        {"||", 1},
    }};
    for (const auto& [spelling, precedence] : operators)
        if (token.is(spelling)) return precedence;
    return 0;
}

}  // namespace shd::syntax
