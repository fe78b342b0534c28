#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/diagnostics.h"

namespace shd::syntax {

struct Token {
    /// A stray token is an error only if it reaches the parser, since `#if 0` may hide anything.
    enum Kind : uint8_t { End, Name, Number, String, Symbol, Stray };

    std::string_view text;
    Location location;
    Kind kind = End;
    bool starts_line = false;
    bool follows_space = false;
    bool never_expands = false;  ///< named its own macro during that macro's expansion

    bool is(std::string_view spelling) const { return text == spelling; }
    explicit operator bool() const { return kind != End; }
};

using Tokens = std::vector<Token>;

/// `text` must outlive the tokens. It starts at `start`.
Tokens tokenise(std::string_view text, Location start, Diagnostics& diagnostics);

/// Fails at the first stray token, if there is one, naming its likely cause.
void reject_strays(std::span<const Token> tokens, Diagnostics& diagnostics);

struct Number {
    enum Kind : uint8_t { Int, Uint, Half, Float };

    Kind kind = Int;
    uint64_t integer = 0;
    float real = 0;
};

/// The value of a number token, if it is well formed.
std::optional<Number> parse_number(std::string_view text);

/// The text of a string token, without quotes and escapes.
std::string parse_string(std::string_view text);

/// The precedence of a binary operator, from 1 for `||` upwards, or 0.
int binary_precedence(const Token& token);

}  // namespace shd::syntax
