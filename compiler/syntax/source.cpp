#include "syntax/source.h"

#include <algorithm>

#include "ir/limits.h"

namespace shd::syntax {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

uint32_t Sources::add_file(std::string name, std::string_view text, std::optional<Location> included_at) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    text = text.substr(0, 2 * limits::source_bytes);  // past the limit, whatever its line endings
    std::string lines;
    lines.reserve(text.size());
    for (size_t at = 0; at < text.size(); ++at)
        if (text.substr(at, 2) != "\r\n") lines += text[at] == '\r' ? '\n' : text[at];
    files_.push_back({std::move(name), std::move(lines), included_at});
    return static_cast<uint32_t>(files_.size() - 1);
}

uint32_t Sources::add_expansion(std::string_view macro, Location call) {
    expansions_.push_back({macro, call});
    return static_cast<uint32_t>(expansions_.size() - 1);
}

Position Sources::position(Location location) const {
    const std::string_view text = files_[location.file].text;
    const std::string_view earlier = text.substr(0, location.offset);
    const size_t line_start = earlier.rfind('\n') + 1;
    Position position;
    position.before = earlier.substr(line_start);
    position.text = text.substr(line_start, text.find('\n', line_start) - line_start);
    position.line += static_cast<int>(std::count(earlier.begin(), earlier.end(), '\n'));
    for (const char c : position.before) position.column += (c & 0xC0) != 0x80 ? 1 : 0;
    return position;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) { return lower(x) == lower(y); });
}

std::string to_lower(std::string_view text) {
    std::string lowered(text);
    std::transform(lowered.begin(), lowered.end(), lowered.begin(), lower);
    return lowered;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (size_t start = 0; start <= text.size() && !text.empty(); start += parts.back().size() + 1)
        parts.push_back(text.substr(start, text.find(separator, start) - start));
    return parts;
}

}  // namespace shd::syntax
