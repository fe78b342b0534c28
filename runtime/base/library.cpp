#include "base/library.h"

#include "syntax/source.h"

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
    constexpr std::string_view folder = "include/";
    for (const File& file : files)
        if (file.name.starts_with(folder) && syntax::equal_ignoring_case(file.name.substr(folder.size()), name))
            return Source{std::string("<library>/").append(file.name.substr(folder.size())), std::string(file.text)};
    return std::nullopt;
}

}  // namespace shd
