#include "syntax/preprocessor.h"

#include <algorithm>
#include <utility>

#include "syntax/condition.h"

namespace shd::syntax {
namespace {

constexpr size_t steps_to_find_file = 2000;

/// The source text that a run of tokens on one line spans.
std::string_view spelling(std::span<const Token> tokens) {
    if (tokens.empty()) return "";
    return {tokens.front().text.data(), tokens.back().text.data() + tokens.back().text.size()};
}

}  // namespace

void Preprocessor::pin(std::string_view name, std::string_view value) {
    const uint32_t file = sources_.add_file("-D", fmt::format("{} {}", name, value));
    const Tokens line = tokenise(sources_.file(file).text, {file}, diagnostics_);
    if (name.empty() || line.empty() || line[0].kind != Token::Name)
        diagnostics_.stop({file}, "expected the name of a macro");
    macros_.define(line, true);
}

Tokens Preprocessor::run(Excerpt excerpt) {
    Tokens out;
    read_file(excerpt, out);
    const std::string& text = sources_.file(excerpt.file).text;
    out.push_back({"", {excerpt.file, static_cast<uint32_t>(text.find_last_not_of(" \t\n", excerpt.end - 1) + 1)}});
    return out;
}

void Preprocessor::read_file(Excerpt excerpt, Tokens& out) {
    const auto text =
        std::string_view(sources_.file(excerpt.file).text).substr(excerpt.begin, excerpt.end - excerpt.begin);
    const Location origin{excerpt.file, static_cast<uint32_t>(excerpt.begin)};
    macros_.use_budget(text.size() + 1, origin);
    diagnostics_.use_budget(origin, text.size() / 64);
    const Tokens tokens = tokenise(text, origin, diagnostics_);
    const auto starts_directive = [](const Token& token) { return token.starts_line && token.is("#"); };

    std::vector<Conditional> open;
    for (auto at = tokens.begin(); at != tokens.end();) {
        const bool is_active = open.empty() || open.back().is_active;
        if (!starts_directive(*at)) {
            const auto start = std::exchange(at, std::find_if(at, tokens.end(), starts_directive));
            if (is_active) macros_.expand({start, at}, out);
            continue;
        }
        const auto start = at + 1;
        at = std::find_if(start, tokens.end(), [](const Token& token) { return token.starts_line; });
        try {
            if (start != at && !read_conditional({start, at}, open) && is_active) read_directive({start, at}, out);
        } catch (const Failure&) {
            continue;  // with the next line, to find more errors
        }
    }
    if (!open.empty()) diagnostics_.error(open.back().location, "this conditional has no #endif");
}

bool Preprocessor::read_conditional(std::span<const Token> line, std::vector<Conditional>& open) {
    const Token& name = line[0];
    if (name.is("if") || name.is("ifdef") || name.is("ifndef")) {
        const bool is_hidden = !open.empty() && !open.back().is_active;
        open.push_back({name.location, is_hidden});
    } else if (!name.is("elif") && !name.is("else") && !name.is("endif")) {
        return false;
    } else if (open.empty()) {
        diagnostics_.fail(name.location, "#{} has no #if", name.text);
    } else if (name.is("endif")) {
        open.pop_back();
        return true;
    } else if (std::exchange(open.back().has_else, name.is("else"))) {
        diagnostics_.fail(name.location, "#{} comes after #else", name.text);
    }
    Conditional& conditional = open.back();
    conditional.is_active = !conditional.was_taken && holds(line);
    conditional.was_taken |= conditional.is_active;
    return true;
}

bool Preprocessor::holds(std::span<const Token> line) {
    if (line[0].is("else")) return true;
    if (line[0].text.ends_with("def")) return macros_.is_defined(macro_name(line).text) == line[0].is("ifdef");
    const auto exists = [&](const Token& name) {
        try {
            return find_file(name.text, name.location).has_value();
        } catch (const RefusedInclude&) {
            return false;  // or a shader could probe for the user's files
        }
    };
    return evaluate_condition(line, macros_, exists, diagnostics_);
}

const Token& Preprocessor::macro_name(std::span<const Token> line) {
    reject_strays(line.first(std::min<size_t>(line.size(), 2)), diagnostics_);
    if (line.size() < 2 || line[1].kind != Token::Name)
        diagnostics_.fail(line[0].location, "#{} needs the name of a macro", line[0].text);
    return line[1];
}

void Preprocessor::read_directive(std::span<const Token> line, Tokens& out) {
    const Token& name = line[0];
    if (name.is("define")) {
        macro_name(line);
        macros_.define(line.subspan(1), false);
    } else if (name.is("undef")) {
        macros_.undefine(macro_name(line).text);
    } else if (name.is("include")) {
        include(line, out);
    } else if (name.is("error")) {
        diagnostics_.stop(name.location, "#error {}", spelling(line.subspan(1)));
    } else if (name.is("warning")) {
        diagnostics_.warn(name.location, "#warning {}", spelling(line.subspan(1)));
    } else if (name.is("pragma")) {
        if (line.size() > 1 && line[1].is("once")) included_once_.insert(sources_.file(name.location.file).name);
    } else if (name.is("version") || name.is("extension")) {
        if (!reads_glsl_)
            diagnostics_.stop(name.location, "#{} belongs to GLSL, but this is compiled as HLSL; see --host",
                              name.text);
        if (name.is("version")) read_version(line);
    } else if (!name.is("line")) {
        reject_strays({&name, 1}, diagnostics_);
        diagnostics_.fail(name.location, "unknown directive '#{}'", name.text);
    }
}

/// Every version gets the same rules, so this only sets the macros.
void Preprocessor::read_version(std::span<const Token> line) {
    if (line.size() < 2 || line[1].kind != Token::Number)
        diagnostics_.fail(line[0].location, "#version needs a number");
    pin("__VERSION__", line[1].text);
    if (line[1].is("100") || line.back().is("es")) pin("GL_ES", "1");
}

std::optional<IncludedFile> Preprocessor::find_file(std::string_view quoted, Location at) {
    std::optional<IncludedFile> found;
    diagnostics_.use_budget(at, steps_to_find_file);
    if (include_) found = include_(quoted.substr(1, quoted.size() - 2), sources_.file(at.file).name);
    if (found) diagnostics_.use_budget(at, found->text.size() / 8);
    return found;
}

void Preprocessor::include(std::span<const Token> line, Tokens& out) {
    const Location at = line.back().location;
    Tokens expanded;
    if (line.size() == 2 && line[1].kind == Token::Name) macros_.expand(line.subspan(1), expanded);
    const std::string_view quoted = expanded.size() == 1 ? expanded[0].text : spelling(line.subspan(1));
    const bool is_quoted = quoted.size() > 2 && ((quoted.front() == '"' && quoted.back() == '"') ||
                                                 (quoted.front() == '<' && quoted.back() == '>'));
    if (!is_quoted) {
        reject_strays(line, diagnostics_);
        diagnostics_.fail(at, "#include needs a \"file\" or a <file>");
    }

    const std::string_view name = quoted.substr(1, quoted.size() - 2);
    std::optional<IncludedFile> found;
    try {
        found = find_file(quoted, at);
    } catch (const RefusedInclude& refusal) {
        diagnostics_.stop(at, "{}", refusal.message);
    }
    if (!found) diagnostics_.stop(at, "cannot find the included file '{}'", name);
    if (included_once_.contains(found->name)) return;
    const NestingGuard guard(depth_, diagnostics_, at, "includes");
    read_file({sources_.add_file(found->name, found->text, at)}, out);
}

}  // namespace shd::syntax
