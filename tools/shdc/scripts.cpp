#include "shdc/scripts.h"

#include <algorithm>

#include "media/failure.h"
#include "media/files.h"
#include "media/pictures.h"

namespace shd::command {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
    std::error_code unknown;
    return fs::exists(path, unknown) && !fs::is_directory(path, unknown);
}

/// A shader may not name a device or a pipe, which could keep us waiting.
bool is_regular(const fs::path& path) {
    std::error_code unknown;
    return fs::is_regular_file(path, unknown);
}

Script find_script(const std::string& argument, CompileOptions options) {
    options.name = argument;
    if (media::is_picture_extension(media::extension_of(argument)))
        throw media::Misuse("{} is not a shader; name the input with -i", argument);
    if (is_file(argument) || argument == "-") return {fs::path(argument).stem(), read_source(argument), options};
    for (const LibraryShader& shader : library())
        if (shader.name == argument) {
            options.host = Host::Native;
            options.include = nullptr;
            return {argument, std::string(shader.source), options};
        }
    throw media::Failure("'{}' is neither a file nor a library shader; 'shdc list' shows those", argument);
}

}  // namespace

std::string read_source(const fs::path& path) {
    constexpr size_t more_than_compiles = size_t{16} << 20;
    return media::InputFile(path).read_all(more_than_compiles);
}

/// Files from Windows write their paths with backslashes.
std::optional<fs::path> find_include(std::string name, const fs::path& includer,
                                     const std::vector<std::string>& folders) {
    std::replace(name.begin(), name.end(), '\\', '/');
    std::vector<fs::path> places{includer.parent_path()};
    places.insert(places.end(), folders.begin(), folders.end());
    for (const fs::path& place : places)
        if (const fs::path path = place / name; is_regular(path)) return fs::proximate(path);
    return std::nullopt;
}

Shader Script::compile_and_report() const {
    Result<Shader> shader = compile(text, options);
    for (const Diagnostic& diagnostic : shader ? shader->reflection().warnings : shader.error().diagnostics)
        fmt::print(stderr, "{}", diagnostic.text);
    if (shader && !shader->reflection().host_evidence.empty())
        media::tell("note", "running {} with --host {}, because {}", options.name, name_of(shader->reflection().host),
                    shader->reflection().host_evidence);
    return take(std::move(shader));
}

std::optional<std::string> Script::find_picture(const std::string& file) const {
    // OBS's plug-in keeps its pictures in a folder beside that of its shaders.
    for (const char* folder : {"", "../textures"})
        if (const fs::path path = fs::path(options.name).parent_path() / folder / file; is_regular(path)) return path;
    return std::nullopt;
}

std::vector<Script> find_scripts(const Request& request) {
    CompileOptions options = request.compile;
    options.include = [folders = request.include_folders](std::string_view name, std::string_view includer) {
        const auto path = find_include(std::string(name), includer, folders);
        return path ? std::optional(Source{*path, read_source(*path)}) : std::nullopt;
    };
    if (request.snippet) {
        options.name = "-e";
        options.is_snippet = true;
        return {{options.name, *request.snippet, options}};
    }
    if (request.shaders.empty()) throw media::Misuse("name a shader, or give code with -e");
    std::vector<Script> scripts;
    for (const std::string& argument : request.shaders) scripts.push_back(find_script(argument, options));
    return scripts;
}

}  // namespace shd::command
