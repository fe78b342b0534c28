#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shd::syntax {

struct Location {
    uint32_t file = 0;
    uint32_t offset = 0;
    uint32_t expansion = 0;  ///< the macro call that brought this text here; 0 for none

    bool operator==(const Location&) const = default;
};

/// Some whole lines of a file.
struct Excerpt {
    uint32_t file = 0;
    size_t begin = 0;
    size_t end = std::string::npos;
};

struct SourceFile {
    std::string name;
    std::string text;
    std::optional<Location> included_at;
};

struct Expansion {
    std::string_view macro;
    Location call;
};

struct Position {
    int line = 1;
    int column = 1;           ///< in characters, taking the line as UTF-8
    std::string_view before;  ///< the line up to here
    std::string_view text;    ///< the whole line
};

/// Owns all the text of one compilation. Tokens and trees point into it.
class Sources {
public:
    /// Drops a UTF-8 byte-order mark and turns every line ending into '\n'.
    uint32_t add_file(std::string name, std::string_view text, std::optional<Location> included_at = {});
    uint32_t add_expansion(std::string_view macro, Location call);
    std::string_view keep(std::string text) { return made_text_.emplace_back(std::move(text)); }

    size_t file_count() const { return files_.size(); }
    const SourceFile& file(uint32_t index) const { return files_[index]; }
    const Expansion& expansion(uint32_t index) const { return expansions_[index]; }
    Position position(Location location) const;

private:
    std::deque<SourceFile> files_;
    std::deque<std::string> made_text_;
    std::vector<Expansion> expansions_{1};
};

bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string to_lower(std::string_view text);
/// An empty text has no parts.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace shd::syntax
