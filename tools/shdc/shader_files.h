#pragma once

#include <filesystem>

#include "shd/shd.hpp"

namespace shd::command {

std::string read_source(const std::filesystem::path& path);

/// The headers and pictures that a shader's text may name. Its author may be a stranger, so it reaches only files that
/// plausibly came with it, and those in the folders that the user gave with `-I`. docs/trust.md has the rule.
class ShaderFiles {
public:
    ShaderFiles() = default;
    /// A shader that is no file has only a name, and so lies in the working folder.
    ShaderFiles(const std::filesystem::path& shader, std::vector<std::string> include_folders);

    /// Serves as `CompileOptions::include`. It looks beside the includer, in the `-I` folders, and in the shader's and
    /// its pack's.
    std::optional<Source> include(std::string_view name, std::string_view includer) const;

    /// The path of the picture that the text suggests for a texture. One that may not be read is a `media::Failure`.
    std::optional<std::string> find_picture(const Texture& texture) const;

private:
    enum class Use : uint8_t { Include, Picture };

    struct Finding {
        std::optional<std::filesystem::path> path{};
        std::string refusal{};  ///< if there is such a file, but only where it may not be read
    };

    Finding find(std::string name, const std::vector<std::filesystem::path>& places, Use use) const;
    /// Empty if it may be read.
    std::string_view objection_to(const std::filesystem::path& real, Use use) const;

    std::filesystem::path folder_;
    std::filesystem::path pack_;  ///< a folder "Shaders" a little above that, or else the same
    std::vector<std::string> include_folders_;
};

}  // namespace shd::command
