#include "syntax/macros.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace shd::syntax {
namespace {

bool is_built_in(std::string_view name) {
    return name == "__LINE__" || name == "__FILE__" || name == "__FILE_NAME__" || name == "__FILE_STEM__";
}

}  // namespace

/// Reads text, with the results of expansions put back in front of it. A macro stays switched off
/// until the last token of its expansion has been passed.
class Macros::Reader {
public:
    explicit Reader(std::span<const Token> text) : text_(text) {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() {
        for (const Frame& frame : frames_) frame.macro->expanding = false;
    }

    Token peek() {
        for (; !frames_.empty() && frames_.back().next == frames_.back().tokens.size(); frames_.pop_back())
            frames_.back().macro->expanding = false;
        if (!frames_.empty()) return frames_.back().tokens[frames_.back().next];
        return text_.empty() ? Token{} : text_.front();
    }

    Token take() {
        const Token token = peek();
        if (!frames_.empty()) ++frames_.back().next;
        else if (token) text_ = text_.subspan(1);
        return token;
    }

    void push(Macro& macro, Tokens expansion) {
        macro.expanding = true;
        frames_.push_back({&macro, std::move(expansion)});
    }

    size_t depth() const { return frames_.size(); }

private:
    struct Frame {
        Macro* macro;
        Tokens tokens;
        size_t next = 0;
    };

    std::span<const Token> text_;
    std::vector<Frame> frames_;
};

void Macros::define(std::span<const Token> line, bool pinned) {
    const Token& name = line.front();
    Macro macro;
    macro.pinned = pinned;
    size_t at = 1;
    if (at < line.size() && line[at].is("(") && !line[at].follows_space) {
        auto& parameters = macro.parameters.emplace();
        for (++at; at < line.size() && !line[at].is(")"); ++at) {
            reject_strays(line.subspan(at, 1), diagnostics_);
            const bool wants_name = line[at - 1].kind != Token::Name;
            if (wants_name ? line[at].kind != Token::Name : !line[at].is(","))
                diagnostics_.fail(line[at].location, "expected {} in the parameters of '{}'",
                                  wants_name ? "a name" : "',' or ')'", name.text);
            if (wants_name) parameters.push_back(line[at].text);
        }
        if (at++ == line.size()) diagnostics_.fail(name.location, "the parameters of '{}' lack a ')'", name.text);
    }
    macro.body.assign(line.begin() + static_cast<ptrdiff_t>(at), line.end());

    const auto [earlier, is_new] = macros_.try_emplace(name.text, macro);
    if (is_new || (earlier->second.pinned && !pinned)) return;
    const Tokens& old = earlier->second.body;
    const auto same_text = [](const Token& a, const Token& b) { return a.text == b.text; };
    if (!pinned && !std::equal(old.begin(), old.end(), macro.body.begin(), macro.body.end(), same_text))
        diagnostics_.warn(name.location, "macro '{}' is defined again, differently", name.text);
    earlier->second = std::move(macro);
}

void Macros::undefine(std::string_view name) {
    if (const auto found = macros_.find(name); found != macros_.end() && !found->second.pinned) macros_.erase(found);
}

bool Macros::is_defined(std::string_view name) const { return macros_.contains(name) || is_built_in(name); }

std::vector<std::pair<std::string, std::string>> Macros::all() const {
    std::vector<std::pair<std::string, std::string>> found;
    for (const auto& [name, macro] : macros_)
        found.emplace_back(name, macro.parameters ? fmt::format("({})", fmt::join(*macro.parameters, ", ")) : "");
    return found;
}

void Macros::use_budget(size_t bytes, Location at) {
    bytes_ += bytes;
    if (bytes_ > limits::source_bytes)
        diagnostics_.stop(at, "the source grows past the limit of {} MiB in preprocessing", limits::source_bytes >> 20);
}

void Macros::expand(std::span<const Token> text, Tokens& out) {
    Reader reader(text);
    while (Token token = reader.take()) {
        diagnostics_.use_budget(token.location);
        const auto found = token.kind == Token::Name && !token.never_expands ? macros_.find(token.text) : macros_.end();
        if (found == macros_.end()) {
            out.push_back(token.text.starts_with("__") ? built_in(token) : token);
            continue;
        }
        Macro& macro = found->second;
        token.never_expands = macro.expanding;
        if (macro.expanding || (macro.parameters && !reader.peek().is("("))) {
            out.push_back(token);
            continue;
        }
        size_t chain = reader.depth();
        const NestingGuard within_expansions(chain, diagnostics_, token.location, "macros");
        const NestingGuard within_arguments(depth_, diagnostics_, token.location, "macros");
        const auto arguments = macro.parameters ? read_arguments(reader, token, macro) : std::vector<Tokens>{};
        reader.push(macro, substitute(token, macro, arguments));
    }
}

std::vector<Tokens> Macros::read_arguments(Reader& reader, const Token& name, const Macro& macro) {
    std::vector<Tokens> arguments(1);
    reader.take();
    for (int depth = 0;;) {
        const Token token = reader.take();
        if (!token) diagnostics_.stop(name.location, "the call of macro '{}' lacks a ')'", name.text);
        if (depth == 0 && token.is(")")) break;
        use_budget(1, name.location);
        if (token.is("(") || token.is("{") || token.is("[")) ++depth;
        if (token.is(")") || token.is("}") || token.is("]")) --depth;
        if (depth == 0 && token.is(",")) arguments.emplace_back();
        else arguments.back().push_back(token);
    }
    const size_t wanted = macro.parameters->size();
    if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
    if (arguments.size() != wanted)
        diagnostics_.stop(name.location, "macro '{}' takes {} argument{}, not {}", name.text, wanted,
                          wanted == 1 ? "" : "s", arguments.size());
    return arguments;
}

Tokens Macros::substitute(const Token& name, const Macro& macro, const std::vector<Tokens>& arguments) {
    diagnostics_.use_budget(name.location, 4 + macro.body.size() * (1 + arguments.size() / 8));
    const uint32_t expansion = sources_.add_expansion(name.text, name.location);
    const auto argument_at = [&](size_t at) -> const Tokens* {
        for (size_t n = 0; n < arguments.size() && at < macro.body.size(); ++n)
            if (macro.body[at].is((*macro.parameters)[n])) return &arguments[n];
        return nullptr;
    };
    const auto pastes_at = [&](size_t at) { return at > 0 && at + 1 < macro.body.size() && macro.body[at].is("##"); };

    Tokens out;
    bool left_is_empty = false;
    for (size_t at = 0; at < macro.body.size(); ++at) {
        const bool pastes = pastes_at(at);
        Token token = macro.body[pastes ? ++at : at];
        token.location.expansion = expansion;
        Tokens piece;
        if (token.is("#") && argument_at(at + 1) != nullptr) piece = {stringise(*argument_at(++at), token.location)};
        else if (argument_at(at) == nullptr) piece = {token};
        else if (pastes || pastes_at(at + 1)) piece = *argument_at(at);
        else expand(*argument_at(at), piece);

        for (const Token& added : piece) use_budget(added.text.size() + 1, name.location);
        if (pastes && !left_is_empty && !piece.empty()) paste(out, piece);
        else out.insert(out.end(), piece.begin(), piece.end());
        left_is_empty = piece.empty() && (left_is_empty || !pastes);
    }
    return out;
}

Token Macros::stringise(const Tokens& argument, Location at) {
    std::string text = "\"";
    for (const Token& token : argument) {
        if (token.follows_space && text.size() > 1) text += ' ';
        for (const char c : token.text) text += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    }
    return {sources_.keep(text + '"'), at, Token::String};
}

void Macros::paste(Tokens& out, std::span<const Token> right) {
    const Token left = out.back();
    out.pop_back();
    const std::string_view joined = sources_.keep(std::string(left.text).append(right.front().text));
    use_budget(joined.size(), left.location);
    for (Token token : tokenise(joined, left.location, diagnostics_)) {
        token.location = left.location;
        out.push_back(token);
    }
    out.insert(out.end(), right.begin() + 1, right.end());
}

Token Macros::built_in(Token name) {
    if (!is_built_in(name.text)) return name;
    Location use = name.location;
    while (use.expansion != 0) use = sources_.expansion(use.expansion).call;
    const SourceFile& file = sources_.file(use.file);
    if (!name.is("__LINE__")) {
        diagnostics_.use_budget(use, file.name.size());
        std::string_view path = file.name;
        if (!name.is("__FILE__")) path.remove_prefix(path.find_last_of('/') + 1);
        if (name.is("__FILE_STEM__")) path = path.substr(0, path.find_last_of('.'));
        return stringise({Token{path, use, Token::Name}}, name.location);
    }
    auto& [from, line] = last_line_;
    if (from.file != use.file || from.offset > use.offset) last_line_ = {{use.file}, 1};
    diagnostics_.use_budget(use, (use.offset - from.offset) / 32);
    line += std::count(file.text.begin() + from.offset, file.text.begin() + use.offset, '\n');
    from = use;
    return {sources_.keep(std::to_string(line)), name.location, Token::Number};
}

}  // namespace shd::syntax
