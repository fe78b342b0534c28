#pragma once

#include <mutex>
#include <set>

#include "shdc/scripts.h"

namespace shd::editor {

/// The shader that the editor was started with, and the other files that its text has read. Any thread may use it.
class Document {
public:
    struct Contents {
        std::optional<std::string> bytes;  ///< none if there is no such file
        std::string revision;              ///< changes with the bytes
    };

    explicit Document(const command::Request& request);

    /// As it was at the start. A file that is yet to be made starts as the library's `grayscale`.
    const command::Script& script() const { return script_; }
    /// Empty for a library shader or a snippet, which have no file to save.
    const std::string& path() const { return path_; }

    Contents read() const;
    /// Returns the new revision, or none if the file is no longer at `revision`, and is left alone.
    std::optional<std::string> save(std::string_view bytes, std::string_view revision);

    Result<Shader> compile(std::string_view text);
    /// Changes when a file does that the text has read, or when one appears in a folder where it looks.
    std::string includes_revision() const;
    /// As `ShaderFiles::find_picture`.
    std::optional<std::string> find_picture(const Texture& texture);

private:
    void watch(const std::filesystem::path& path);

    command::Script script_;
    std::string path_;
    std::vector<std::string> include_folders_;

    mutable std::mutex mutex_;
    std::set<std::filesystem::path> read_;
};

}  // namespace shd::editor
