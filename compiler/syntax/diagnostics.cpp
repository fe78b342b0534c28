#include "syntax/diagnostics.h"

#include <algorithm>
#include <numeric>

namespace shd::syntax {
namespace {

constexpr size_t most_warnings = 100;
constexpr size_t longest_trail = 8;
constexpr size_t context_bytes = 100;  ///< shown on each side of the caret
/// Finding a line means reading the file up to it, so a huge one gets fewer messages.
constexpr size_t most_bytes_rendered = size_t{64} << 20;

bool is_continuation_byte(char c) { return (c & 0xC0) == 0x80; }

/// Control characters in a shader must not reach the terminal.
void make_printable(std::string& text) {
    std::replace_if(
        text.begin(), text.end(), [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; }, '?');
}

/// Insertions, deletions, replacements and swaps of neighbours.
size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> two_back(b.size() + 1);
    std::vector<size_t> previous(b.size() + 1);
    std::vector<size_t> current(b.size() + 1);
    std::iota(current.begin(), current.end(), 0);
    for (size_t i = 1; i <= a.size(); ++i) {
        two_back.swap(previous);
        previous.swap(current);
        current[0] = i;
        for (size_t j = 1; j <= b.size(); ++j) {
            current[j] =
                std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                current[j] = std::min(current[j], two_back[j - 2] + 1);
        }
    }
    return current.back();
}

}  // namespace

std::string Diagnostics::render(Location at, std::string_view severity, std::string_view message) {
    bytes_rendered_ += sources_.file(at.file).text.size() + 1024;
    const Position position = sources_.position(at);
    size_t start = position.before.size() - std::min(position.before.size(), context_bytes);
    while (start > 0 && is_continuation_byte(position.text[start])) --start;
    std::string shown(position.text.substr(start, position.before.size() - start + context_bytes));
    make_printable(shown);
    std::string indent;
    for (const char c : position.before.substr(start))
        if (!is_continuation_byte(c)) indent += c == '\t' ? '\t' : ' ';
    return fmt::format("{}:{}:{}: {}: {}\n{:5} | {}\n      | {}^\n", sources_.file(at.file).name, position.line,
                       position.column, severity, message, position.line, shown, indent);
}

void Diagnostics::report(bool is_error, Location at, std::string message) {
    const bool has_said_enough = bytes_rendered_ > most_bytes_rendered;
    if (!is_error && (has_said_enough || all_.size() >= most_warnings)) return;
    if (has_said_enough && error_count_ > 0) throw FatalFailure{};
    make_printable(message);
    std::string text = render(at, is_error ? "error" : "warning", message);
    Location origin = at;
    for (size_t shown = 0; origin.expansion != 0; ++shown) {
        const Expansion& expansion = sources_.expansion(origin.expansion);
        origin = expansion.call;
        if (shown < longest_trail || origin.expansion == 0)
            text += render(origin, "note", fmt::format("in the expansion of '{}'", expansion.macro));
    }
    auto include = sources_.file(origin.file).included_at;
    for (size_t shown = 0; include && shown < longest_trail; ++shown) {
        text += render(*include, "note", "included from here");
        include = sources_.file(include->file).included_at;
    }
    // An inlined function meets the same fault at each call.
    if (std::any_of(all_.begin(), all_.end(), [&](const Diagnostic& earlier) { return earlier.text == text; })) return;

    const Position position = sources_.position(at);
    all_.push_back({is_error, sources_.file(at.file).name, position.line, position.column, std::move(message), text});
    if (is_error && ++error_count_ >= limits::errors) throw FatalFailure{};
}

void Diagnostics::stop_for_steps(Location at) {
    stop(at, "the shader takes more than the limit of {} steps to compile", limits::steps);
}

void Diagnostics::stop_for_depth(Location at) {
    if (!has_large_stack_) throw NeedsStack{};
    stop(at, "operators, statements, calls and types together nest deeper than the limit of {}", limits::depth);
}

void Diagnostics::start_again_deeper(size_t count) {
    all_.resize(count);
    error_count_ = steps_ = bytes_rendered_ = 0;
    depth_left_ = limits::depth;
    has_large_stack_ = true;
}

NestingGuard::NestingGuard(size_t& depth, Diagnostics& diagnostics, Location at, std::string_view what)
    : depth_(depth) {
    if (depth_ >= limits::nesting) diagnostics.stop(at, "{} nest deeper than the limit of {}", what, limits::nesting);
    ++depth_;
}

std::string suggestion(std::string_view name, std::span<const std::string_view> candidates) {
    constexpr size_t longest_compared = 64;
    const std::string lowered = to_lower(name);
    std::pair<size_t, std::string_view> best{name.size() / 3 + 1, ""};
    for (const std::string_view candidate : candidates)
        if (candidate != name && std::max(name.size(), candidate.size()) <= longest_compared)
            best = std::min(best, {edit_distance(lowered, to_lower(candidate)), candidate});
    return best.second.empty() ? "" : fmt::format("; did you mean '{}'?", best.second);
}

}  // namespace shd::syntax
