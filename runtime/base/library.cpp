#include "base/library.h"

namespace shd {
namespace {

struct File {
    std::string_view name;
    std::string_view text;
};

constexpr File files[] = {
#include "shader_files.inc"
};

}  // namespace

std::span<const LibraryShader> library() {
    static const std::vector<LibraryShader> shaders = [] {
        constexpr std::string_view extension = ".fx";
        constexpr size_t summary_start = std::string_view("// ").size();
        std::vector<LibraryShader> found;
        for (const auto& [name, text] : files)
            if (name.ends_with(extension))
                found.push_back({name.substr(0, name.size() - extension.size()),
                                 text.substr(summary_start, text.find('\n') - summary_start), text});
        return found;
    }();
    return shaders;
}

std::optional<Source> library_header(std::string_view name) {
    const std::string path = "include/" + std::string(name);
    for (const File& file : files)
        if (file.name == path) return Source{"<library>/" + std::string(name), std::string(file.text)};
    return std::nullopt;
}

}  // namespace shd
