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

Script find_script(const std::string& argument, const Request& request) {
    if (media::is_picture_extension(media::extension_of(argument)))
        throw media::Misuse("{} is not a shader; name the input with -i", argument);
    if (is_file(argument) || argument == "-") return script_at(argument, read_source(argument), request);
    for (const LibraryShader& shader : library())
        if (shader.name == argument) {
            Script script = script_at(argument, std::string(shader.source), request);
            script.options.host = Host::Native;
            script.options.include = nullptr;
            return script;
        }
    throw media::Failure("'{}' is neither a file nor a library shader; 'shdc list' shows those", argument);
}

}  // namespace

Script script_at(const std::string& path, std::string text, const Request& request) {
    Script script{fs::path(path).stem(), std::move(text), request.compile, {path, request.include_folders}};
    script.options.name = path;
    script.options.include = std::bind_front(&ShaderFiles::include, script.files);
    return script;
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

bool Script::is_given(const Texture& texture, const Request& request) const {
    return std::any_of(request.textures.begin(), request.textures.end(), [&](const auto& given) {
        return given.first == texture.name || given.first == name + "." + texture.name;
    });
}

std::vector<Script> find_scripts(const Request& request) {
    if (request.snippet) {
        Script script = script_at("-e", *request.snippet, request);
        script.options.is_snippet = true;
        return {script};
    }
    if (request.shaders.empty()) throw media::Misuse("name a shader, or give code with -e");
    std::vector<Script> scripts;
    for (const std::string& argument : request.shaders) scripts.push_back(find_script(argument, request));
    return scripts;
}

}  // namespace shd::command
