#pragma once

#include <functional>
#include <set>

#include "syntax/macros.h"

namespace shd::syntax {

struct IncludedFile {
    std::string name;  ///< the same for every way of spelling one file
    std::string text;
};

struct RefusedInclude {
    std::string message;
};

/// Finds the file that `includer` asks for as `name`, or throws a `RefusedInclude`.
using IncludeHandler = std::function<std::optional<IncludedFile>(std::string_view name, std::string_view includer)>;

class Preprocessor {
public:
    Preprocessor(Sources& sources, Diagnostics& diagnostics, IncludeHandler include, bool reads_glsl = false)
        : sources_(sources),
          diagnostics_(diagnostics),
          macros_(sources, diagnostics),
          include_(std::move(include)),
          reads_glsl_(reads_glsl) {}

    /// Defines a macro that wins over the source's own `#define` of that name.
    void pin(std::string_view name, std::string_view value);
    bool is_defined(std::string_view name) const { return macros_.is_defined(name); }
    const Macros& macros() const { return macros_; }

    /// The tokens of a text, then an End token. Macros carry over from one call to the next.
    Tokens run(Excerpt excerpt);

private:
    struct Conditional {
        Location location;
        bool was_taken = false;  ///< an arm has been chosen, or none may be
        bool is_active = false;
        bool has_else = false;
    };

    void read_file(Excerpt excerpt, Tokens& out);
    void read_version(std::span<const Token> line);
    bool read_conditional(std::span<const Token> line, std::vector<Conditional>& open);
    bool holds(std::span<const Token> line);
    void read_directive(std::span<const Token> line, Tokens& out);
    std::optional<IncludedFile> find_file(std::string_view quoted, Location at);
    void include(std::span<const Token> line, Tokens& out);
    const Token& macro_name(std::span<const Token> line);

    Sources& sources_;
    Diagnostics& diagnostics_;
    Macros macros_;
    IncludeHandler include_;
    bool reads_glsl_;
    std::set<std::string> included_once_;
    size_t depth_ = 0;
};

}  // namespace shd::syntax
