#include "glsl/translate.h"

#include "glsl/checker.h"
#include "glsl/parser.h"

namespace shd::glsl {

syntax::Tokens preprocess(const Unit& unit, syntax::Preprocessor& preprocessor, syntax::Sources& sources) {
    const std::string_view of_stage =
        unit.stage == Unit::Vertex
            ? "in vec4 gl_Vertex; out vec4 gl_Position;"
            : "in vec4 gl_FragCoord, gl_Color, gl_TexCoord[8]; out vec4 gl_FragColor, gl_FragData[1];";
    syntax::Tokens all =
        preprocessor.run({sources.add_file("<built-in>", fmt::format("#define __VERSION__ 450\n{}", of_stage))});
    for (const syntax::Excerpt& text : unit.texts) {
        const syntax::Tokens more = preprocessor.run(text);
        all.pop_back();
        all.insert(all.end(), more.begin(), more.end());
    }
    return all;
}

void check(const Program& program, std::span<const syntax::Tokens> tokens, ast::Unit& syntax, semantics::Checker&& host,
           syntax::Diagnostics& diagnostics, bool seeks_cursor) {
    Checker checker(std::move(host));
    for (size_t n = 0; n < tokens.size(); ++n) {
        const size_t first = syntax.items.size();
        Parser(syntax, diagnostics).parse_unit(tokens[n], program.units[n].stage);
        const std::string& prefix =
            syntax.qualified_names.emplace_back(tokens.size() > 1 ? fmt::format("pass{}::", n + 1) : "");
        const bool has_cursor =
            seeks_cursor && std::ranges::count(tokens[n], syntax::cursor_name, &syntax::Token::text) > 0;
        if (diagnostics.error_count() == 0 || has_cursor)
            checker.check_unit(program.units[n], std::span(syntax.items).subspan(first), prefix,
                               tokens[n].back().location);
        if (has_cursor) checker.complete_name(semantics::ReachedCursor::Globals);
        // Units often share their text, and would repeat its errors.
        if (diagnostics.error_count() > 0) throw syntax::FatalFailure{};
    }
}

}  // namespace shd::glsl
