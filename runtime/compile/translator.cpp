#include "compile/translator.h"

#include "base/fault.h"
#include "base/library.h"

namespace shd {
namespace {

syntax::IncludeHandler include_handler(const CompileOptions& options) {
    return [&options](std::string_view name, std::string_view includer) -> std::optional<syntax::IncludedFile> {
        std::optional<Source> found;
        try {
            if (options.include) found = call_host("#include", [&] { return options.include(name, includer); });
        } catch (const Error& error) {
            if (error.cause != Error::Cause::Shader) throw;
            throw syntax::RefusedInclude{error.message};
        }
        if (!found) found = library_header(name);
        if (!found) return std::nullopt;
        return syntax::IncludedFile{std::move(found->name), std::move(found->text)};
    };
}

}  // namespace

Translator::Translator(const CompileOptions& options, bool seeks_cursor)
    : host(options.host == Host::Auto ? Host::Native : options.host),
      options_(options),
      seeks_cursor_(seeks_cursor),
      front_end_(std::in_place, include_handler(options), seeks_cursor) {}

/// Gives the tokens, unless the host has macros or another language, so that they mean nothing.
const syntax::Tokens* Translator::recognise(std::string_view source) {
    const auto take = [&](const syntax::Tokens& tokens) {
        auto [recognised, signs] = recognise_host({source, tokens});
        host = recognised;
        evidence = std::move(signs.reason);
        return rules_of(host).macros == nullptr && rules_of(host).unpack == nullptr;
    };
    if (!take({})) return nullptr;  // as its comments show
    try {
        const syntax::Tokens& tokens = front_end_->preprocess(options_.name, source, options_.defines);
        return take(tokens) ? &tokens : nullptr;
    } catch (const syntax::FatalFailure&) {
        if (take(front_end_->raw_tokens())) throw;
        return nullptr;
    }
}

semantics::Module Translator::translate(std::string_view source, const Occasion& occasion, bool may_relax,
                                        const semantics::Signature* function) {
    const bool looks_for_host = options_.host == Host::Auto && !options_.is_snippet && function == nullptr;
    const syntax::Tokens* tokens = looks_for_host ? recognise(source) : nullptr;
    const HostRules& rules = rules_of(host);
    if (rules.unpack != nullptr && (options_.is_snippet || function != nullptr))
        reject("a snippet or a script is HLSL, so it cannot have the host {}", name_of(host));
    if (rules.unpack != nullptr) return translate_glsl(source, occasion, may_relax);
    bind = rules.bind;
    if (tokens == nullptr) {
        Defines defines = rules.macros != nullptr ? rules.macros(occasion.frame) : Defines{};
        defines.insert(defines.end(), options_.defines.begin(), options_.defines.end());
        tokens =
            &front_end_.emplace(include_handler(options_), seeks_cursor_).preprocess(options_.name, source, defines);
    }

    semantics::Dialect dialect{.entry = options_.entry,
                               .technique = options_.technique,
                               .is_snippet = options_.is_snippet,
                               .snippet_globals = options_.snippet_globals,
                               .may_relax = may_relax,
                               .seeks_cursor = seeks_cursor_};
    const std::string_view prelude = rules.prepare({source, *tokens}, dialect);
    dialect.checks_only_called_functions &= !seeks_cursor_;
    if (function != nullptr) {
        dialect.is_function = true;
        dialect.entry = function->name;
        dialect.parameter_types = function->parameter_types;
    }
    return front_end_->translate(dialect, prelude);
}

semantics::Module Translator::translate_glsl(std::string_view source, const Occasion& occasion, bool may_relax) {
    FrontEnd& front_end = front_end_.emplace(include_handler(options_), seeks_cursor_);
    if (source.size() > limits::source_bytes)
        front_end.diagnostics().stop({front_end.sources().add_file(options_.name, "")},
                                     "the source is larger than the limit of {} MiB", limits::source_bytes >> 20);
    const uint32_t file = front_end.sources().add_file(options_.name, source);
    Package package = rules_of(host).unpack(
        {front_end.sources(), front_end.diagnostics(), front_end.include(), options_, occasion, file});
    bind = std::move(package.bind);
    return front_end.translate({.entry = "",
                                .technique = "",
                                .y_is_up = package.program.y_is_up,
                                .may_relax = may_relax,
                                .seeks_cursor = seeks_cursor_},
                               package.program, options_.defines);
}

namespace {

semantics::ReachedCursor names_at_cursor(std::string_view source, const CompileOptions& options) {
    Translator translator(options, true);
    try {
        translator.translate(source, {}, false, nullptr);
    } catch (semantics::ReachedCursor& reached) {
        if (reached.source != semantics::ReachedCursor::Elsewhere)
            std::ranges::copy(translator.front_end().macros(), std::back_inserter(reached.names));
        return std::move(reached);
    } catch (const syntax::Failure&) {  // in a comment, or behind a fault, there are none
    } catch (const syntax::FatalFailure&) {
    }
    return {{}, semantics::ReachedCursor::Elsewhere};
}

}  // namespace

std::vector<Completion> completions_at(std::string_view source, size_t offset, const CompileOptions& options) {
    static_assert(static_cast<int>(Completion::Kind::Macro) == semantics::Completion::Macro);
    if (offset > source.size()) reject("the offset is {}, but the source has {} bytes", offset, source.size());
    const std::string text = syntax::with_cursor(source, offset);
    semantics::ReachedCursor reached = names_at_cursor(text, options);
    if (reached.source == semantics::ReachedCursor::Globals) {
        semantics::ReachedCursor again = names_at_cursor(syntax::with_operand_alone(text), options);
        const bool wants_members = text.find(fmt::format(".{}", syntax::cursor_name)) != std::string::npos;
        if (again.source != semantics::ReachedCursor::Globals && !again.names.empty()) reached = std::move(again);
        else if (wants_members) return {};
    }
    std::vector<Completion> all;
    for (auto& [name, kind, detail] : reached.names)
        if (!name.starts_with("__"))
            all.push_back({std::move(name), static_cast<Completion::Kind>(kind), std::move(detail)});
    std::ranges::stable_sort(all, {}, &Completion::name);
    return all;
}

}  // namespace shd
