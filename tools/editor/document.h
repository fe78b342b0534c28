#pragma once

#include <mutex>
#include <set>

#include "shdc/scripts.h"

namespace shd::editor {

/// The chain that the editor was started with, and the other files that its texts have read. One link is edited: the
/// last that is not from the library, or else the last. Any thread may use it.
class Document {
public:
    struct Contents {
        std::string bytes;     ///< if there is no such file, the last that it had, or else the text to start from
        std::string revision;  ///< changes with the bytes, and is empty if there is no such file
    };

    struct Compiled {
        std::vector<Shader> links;
        Shader whole;
    };

    explicit Document(const command::Request& request);

    /// As it was at the start. A file that is yet to be made starts as the library's `grayscale`.
    const command::Script& script() const { return scripts_[edited_]; }
    std::span<const command::Script> scripts() const { return scripts_; }
    size_t edited() const { return edited_; }
    /// What the command line gives, with each name as `name_in_link` spells it.
    const command::Request::Assignments& values() const { return values_; }
    const command::Request::Assignments& textures() const { return textures_; }
    /// Empty for a library shader or a snippet, which have no file to save.
    const std::string& path() const { return path_; }

    Contents read();
    /// Returns the new revision, or none if the file is no longer at `revision`, and is left alone.
    std::optional<std::string> save(std::string_view bytes, std::string_view revision);

    /// With this text for the edited link, and perhaps the library's `lut` as one more. Throws its error.
    Compiled compile(std::string_view text, bool adds_lut);
    std::vector<Completion> complete(std::string_view text, size_t offset);
    /// Changes when a file does that the text has read, or when one appears in a folder where it looks.
    std::string includes_revision() const;
    /// As `ShaderFiles::find_picture`.
    std::optional<std::string> find_picture(size_t link, const Texture& texture);

private:
    CompileOptions options_for(std::string_view text);
    void name_arguments(size_t link, bool takes_any);
    void watch(const std::filesystem::path& path);

    const command::Request& request_;
    std::vector<command::Script> scripts_;
    std::vector<Shader> links_;
    size_t edited_ = 0;
    std::string path_;
    command::Request::Assignments values_;
    command::Request::Assignments textures_;

    mutable std::recursive_mutex mutex_;
    std::string latest_bytes_;
    std::set<std::filesystem::path> read_;
};

}  // namespace shd::editor
