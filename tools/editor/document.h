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
        std::optional<std::string> bytes;  ///< none if there is no such file
        std::string revision;              ///< changes with the bytes
    };

    struct Compiled {
        Shader edited;
        Shader whole;
    };

    explicit Document(const command::Request& request);

    /// As it was at the start. A file that is yet to be made starts as the library's `grayscale`.
    const command::Script& script() const { return scripts_[edited_]; }
    std::span<const command::Script> scripts() const { return scripts_; }
    size_t edited() const { return edited_; }
    /// By link: what its names start with.
    std::span<const std::string> prefixes() const { return prefixes_; }
    /// What the command line gives, under the names that the chain's reflection has.
    const command::Request::Assignments& values() const { return values_; }
    const command::Request::Assignments& textures() const { return textures_; }
    /// Empty for a library shader or a snippet, which have no file to save.
    const std::string& path() const { return path_; }

    Contents read() const;
    /// Returns the new revision, or none if the file is no longer at `revision`, and is left alone.
    std::optional<std::string> save(std::string_view bytes, std::string_view revision);

    /// With this text for the edited link. Throws its error.
    Compiled compile(std::string_view text);
    /// Changes when a file does that the text has read, or when one appears in a folder where it looks.
    std::string includes_revision() const;
    /// As `ShaderFiles::find_picture`, for a texture of the whole chain.
    std::optional<std::string> find_picture(const Texture& texture);

private:
    Result<Shader> compile_link(command::Script script);
    void name_arguments(size_t link, bool takes_any);
    void watch(const std::filesystem::path& path);

    const command::Request& request_;
    std::vector<command::Script> scripts_;
    std::vector<Shader> links_;
    std::vector<std::string> prefixes_;
    size_t edited_ = 0;
    std::string path_;
    command::Request::Assignments values_;
    command::Request::Assignments textures_;

    mutable std::mutex mutex_;
    std::set<std::filesystem::path> read_;
};

}  // namespace shd::editor
