#pragma once

#include "glsl/program.h"
#include "semantics/checker.h"
#include "syntax/preprocessor.h"

namespace shd {

/// The way from text to vector SSA, in two steps, so that a host can be chosen from the tokens.
/// Both throw `syntax::FatalFailure` once errors are on record.
class FrontEnd {
public:
    using Defines = std::vector<std::pair<std::string, std::string>>;

    /// `seeks_cursor` must be as in the dialect.
    explicit FrontEnd(syntax::IncludeHandler include, bool seeks_cursor = false)
        : include_(std::move(include)), seeks_cursor_(seeks_cursor) {}

    const syntax::Tokens& preprocess(std::string name, std::string_view text, const Defines& defines);
    /// The files that have been read so far as they stand, directives and all.
    syntax::Tokens raw_tokens() const;

    /// `prelude` is source that comes before the user's: what the host declares. A deeply nested source
    /// starts again on a stack of our own, so that the caller's may be small.
    semantics::Module translate(const semantics::Dialect& dialect, std::string_view prelude);
    /// Both steps, for GLSL whose text is among the `sources`.
    semantics::Module translate(const semantics::Dialect& dialect, const glsl::Program& program,
                                const Defines& defines);

    /// Those of a text with a cursor.
    const semantics::Completions& macros() const { return macros_; }
    syntax::Sources& sources() { return sources_; }
    const syntax::IncludeHandler& include() const { return include_; }
    syntax::Diagnostics& diagnostics() { return diagnostics_; }

private:
    semantics::Module on_enough_stack(const std::function<semantics::Module()>& translate);
    semantics::Module translate_hlsl(const semantics::Dialect& dialect, std::string_view prelude);
    semantics::Module translate_glsl(const semantics::Dialect& dialect, const glsl::Program& program,
                                     std::span<const syntax::Tokens> units);
    syntax::Tokens built_in_tokens(std::string_view text);
    void note_macros(const syntax::Preprocessor& preprocessor);
    void stop_on_errors() const;

    syntax::Sources sources_;
    syntax::Diagnostics diagnostics_{sources_};
    syntax::IncludeHandler include_;
    bool seeks_cursor_;
    syntax::Tokens tokens_;
    semantics::Completions macros_;
};

}  // namespace shd
