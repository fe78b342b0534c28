#include "front_end.h"

#include <algorithm>

#include "glsl/built_ins.h"
#include "glsl/translate.h"
#include "large_stack.h"
#include "semantics/entry.h"
#include "syntax/parser.h"

namespace shd {
namespace {

constexpr std::string_view built_ins =
    "float4 shd_size, shd_input_size; float3 shd_levels; int shd_frame; float shd_time;"
    "float4 shd_output_size, shd_plane_map; float2 shd_plane_scale, shd_subsampling;"
    "float shd_duration, shd_peak; int shd_field, shd_scan, shd_transfer, shd_primaries, shd_alignment;";

constexpr std::string_view snippet_frame = R"(sampler src; {}
float4 main(float2 uv : TEXCOORD0, float2 xy : SV_Position) : COLOR {{
    float4 pixel = tex2D(src, uv);
    return pixel;
}})";

bool gives_result(const ast::Stmt& statement) {
    if (statement.kind != ast::Stmt::Evaluate) return false;
    const ast::Expr* last = statement.value;
    if (last->token.is(",")) last = last->operands[1];
    return last->kind != ast::Expr::Assign && !last->token.is("++") && !last->token.is("--");
}

/// Puts the statements before the frame's `return`. A last one that is a plain expression is the result.
void splice_snippet(ast::Unit& unit, std::vector<const ast::Stmt*> statements) {
    if (!statements.empty() && gives_result(*statements.back())) {
        ast::Stmt& result = unit.statements.emplace_back(*statements.back());
        result.kind = ast::Stmt::Return;
        statements.back() = &result;
    }
    auto& main = std::get<ast::Function>(unit.items.back().what);
    ast::Stmt& body = unit.statements.emplace_back(*main.body);
    body.statements.insert(body.statements.end() - 1, statements.begin(), statements.end());
    main.body = &body;
}

/// Much of GLSL does not even parse, so the checker, which knows its words, never sees it.
void point_out_glsl(const syntax::Tokens& tokens, syntax::Diagnostics& diagnostics) {
    const auto sign = std::find_if(tokens.begin(), tokens.end(), [](const syntax::Token& token) {
        return token.text.starts_with("gl_") || token.is("vec2") || token.is("vec3") || token.is("vec4") ||
               token.is("mediump") || token.is("highp");
    });
    const bool is_declared = sign - tokens.begin() >= 2 && sign[-2].is("typedef");
    if (sign != tokens.end() && !is_declared)
        diagnostics.error(sign->location, "'{}' belongs to GLSL, but this is compiled as HLSL; see --host", sign->text);
}

}  // namespace

void FrontEnd::stop_on_errors() const {
    if (diagnostics_.error_count() > 0) throw syntax::FatalFailure{};
}

syntax::Tokens FrontEnd::built_in_tokens(std::string_view text) {
    const uint32_t file = sources_.add_file("<built-in>", text);
    syntax::Tokens tokens = syntax::tokenise(sources_.file(file).text, {file}, diagnostics_);
    tokens.push_back({"", {file}});
    return tokens;
}

const syntax::Tokens& FrontEnd::preprocess(std::string name, std::string_view text, const Defines& defines) {
    const uint32_t file = sources_.add_file(std::move(name), text);
    syntax::Preprocessor preprocessor(sources_, diagnostics_, include_);
    for (const auto& [macro, value] : defines) preprocessor.pin(macro, value);
    tokens_ = preprocessor.run({file});
    note_macros(preprocessor);
    stop_on_errors();
    return tokens_;
}

void FrontEnd::note_macros(const syntax::Preprocessor& preprocessor) {
    if (!seeks_cursor_) return;
    for (auto& [name, parameters] : preprocessor.macros().all())
        macros_.push_back({std::move(name), semantics::Completion::Macro, std::move(parameters)});
}

syntax::Tokens FrontEnd::raw_tokens() const {
    syntax::Diagnostics repeated(sources_);
    syntax::Tokens all;
    for (uint32_t n = 0; n < sources_.file_count() && all.size() < limits::instructions; ++n) {
        const syntax::Tokens tokens = syntax::tokenise(sources_.file(n).text, {n}, repeated);
        all.insert(all.end(), tokens.begin(), tokens.end());
    }
    return all;
}

semantics::Module FrontEnd::translate(const semantics::Dialect& dialect, std::string_view prelude) {
    if (seeks_cursor_ && !cut_at_cursor(tokens_)) throw syntax::FatalFailure{};
    return on_enough_stack([&] { return translate_hlsl(dialect, prelude); });
}

semantics::Module FrontEnd::translate(const semantics::Dialect& dialect, const glsl::Program& program,
                                      const Defines& defines) {
    std::vector<syntax::Tokens> units;
    for (const glsl::Unit& unit : program.units) {
        syntax::Preprocessor preprocessor(sources_, diagnostics_, include_, true);
        for (const auto& [macro, value] : defines) preprocessor.pin(macro, value);
        units.push_back(glsl::preprocess(unit, preprocessor, sources_));
        stop_on_errors();
        if (!seeks_cursor_ || !cut_at_cursor(units.back())) continue;
        note_macros(preprocessor);
        break;
    }
    return on_enough_stack([&] { return translate_glsl(dialect, program, units); });
}

semantics::Module FrontEnd::on_enough_stack(const std::function<semantics::Module()>& translate) {
    const size_t of_preprocessor = diagnostics_.all().size();
    try {
        return translate();
    } catch (const syntax::NeedsStack&) {
        diagnostics_.start_again_deeper(of_preprocessor);
    }
    semantics::Module module;
    run_on_large_stack([&] { module = translate(); });
    return module;
}

semantics::Module FrontEnd::translate_hlsl(const semantics::Dialect& dialect, std::string_view prelude) {
    ast::Unit unit;
    syntax::Parser parser(unit, diagnostics_);
    parser.parse_file(built_in_tokens(std::string(built_ins).append(prelude)));
    const size_t predeclared = unit.items.size();
    const syntax::Location end = tokens_.back().location;
    try {
        if (dialect.is_snippet) {
            parser.parse_file(built_in_tokens(fmt::format(snippet_frame, dialect.snippet_globals)));
            splice_snippet(unit, parser.parse_snippet(tokens_));
        } else {
            parser.parse_file(tokens_);
        }
        if (!seeks_cursor_) stop_on_errors();
    } catch (const syntax::FatalFailure&) {
        point_out_glsl(tokens_, diagnostics_);
        if (!seeks_cursor_) throw;
    }

    semantics::Tree tree;
    semantics::Module module;
    module.is_precise = !dialect.may_relax;
    semantics::Checker checker(tree, module, dialect, diagnostics_);
    checker.predeclare(std::span(unit.items).first(predeclared));
    checker.check(std::span(unit.items).subspan(predeclared), end);
    stop_on_errors();
    semantics::emit_passes(tree, dialect, module, diagnostics_);
    return module;
}

semantics::Module FrontEnd::translate_glsl(const semantics::Dialect& dialect, const glsl::Program& program,
                                           std::span<const syntax::Tokens> units) {
    ast::Unit parsed;
    syntax::Parser(parsed, diagnostics_)
        .parse_file(built_in_tokens(std::string(built_ins) + program.prelude + glsl::library_for(units)));
    semantics::Tree tree;
    semantics::Module module;
    module.is_precise = !dialect.may_relax;
    semantics::Checker host(tree, module, dialect, diagnostics_);
    host.predeclare(parsed.items);
    stop_on_errors();
    glsl::check(program, units, parsed, std::move(host), diagnostics_, seeks_cursor_);
    semantics::emit_passes(tree, dialect, module, diagnostics_);
    return module;
}

}  // namespace shd
