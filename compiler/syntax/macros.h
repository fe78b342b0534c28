#pragma once

#include <span>
#include <unordered_map>

#include "syntax/lexer.h"

namespace shd::syntax {

/// The table of macros, and their expansion as in C.
class Macros {
public:
    Macros(Sources& sources, Diagnostics& diagnostics) : sources_(sources), diagnostics_(diagnostics) {}

    /// `line` starts at the macro's name. Nothing later changes or removes a pinned macro.
    void define(std::span<const Token> line, bool pinned);
    void undefine(std::string_view name);
    bool is_defined(std::string_view name) const;
    /// Each with its parameters in brackets, if it has any.
    std::vector<std::pair<std::string, std::string>> all() const;

    void expand(std::span<const Token> text, Tokens& out);
    /// Counts text towards the limit on the size of the source.
    void use_budget(size_t bytes, Location at);

private:
    struct Macro {
        std::optional<std::vector<std::string_view>> parameters;
        Tokens body;
        bool pinned = false;
        bool expanding = false;
    };
    class Reader;

    std::vector<Tokens> read_arguments(Reader& reader, const Token& name, const Macro& macro);
    Tokens substitute(const Token& name, const Macro& macro, const std::vector<Tokens>& arguments);
    Token stringise(const Tokens& argument, Location at);
    void paste(Tokens& out, std::span<const Token> right);
    Token built_in(Token name);

    Sources& sources_;
    Diagnostics& diagnostics_;
    std::unordered_map<std::string_view, Macro> macros_;
    size_t depth_ = 0;
    size_t bytes_ = 0;
    std::pair<Location, ptrdiff_t> last_line_{{}, 1};  ///< where `__LINE__` was last used, and what it gave
};

}  // namespace shd::syntax
