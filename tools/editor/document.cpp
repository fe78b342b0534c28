#include "editor/document.h"

#include "media/files.h"
#include "media/pictures.h"

namespace shd::editor {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) { return fmt::to_string(std::hash<std::string_view>{}(bytes)); }

bool is_header(const fs::path& path) {
    static const std::set<std::string> extensions{".hlsl", ".hlsli", ".fx", ".fxh", ".h", ".inc", ".effect", ".shader"};
    return extensions.contains(media::extension_of(path));
}

bool lies_under(const fs::path& path, const fs::path& folder) {
    const fs::path way = path.lexically_relative(fs::weakly_canonical(fs::absolute(folder)));
    return !way.empty() && *way.begin() != "..";
}

}  // namespace

Document::Document(const command::Request& request) : include_folders_(request.include_folders) {
    const fs::path named = request.shaders.empty() ? "" : request.shaders.front();
    if (named == "-" || fs::is_other(named))
        throw media::Misuse("the editor needs a regular file, not {}", named.string());
    const bool is_new =
        !fs::exists(named) && named.has_extension() && !media::is_picture_extension(media::extension_of(named));
    if (is_new && !fs::is_directory(fs::absolute(named).parent_path()))
        throw media::Failure("cannot make {}: there is no such folder", named.string());

    command::Request first = request;
    if (is_new || named.empty()) first.shaders = {"grayscale"};
    script_ = command::find_scripts(first).front();
    if (is_new) {
        script_.name = named.stem();
        script_.options = request.compile;
        script_.options.name = named;
    }
    if (is_new || fs::is_regular_file(named)) path_ = named;

    if (const Result<Shader> shader = compile(script_.text))
        for (const Texture& texture : shader->reflection().textures) find_picture(texture);
    admits_all_ = false;
}

Document::Contents Document::read() const {
    if (!fs::is_regular_file(path_)) return {};
    std::string bytes = command::read_source(path_);
    std::string revision = digest(bytes);
    return {std::move(bytes), std::move(revision)};
}

std::optional<std::string> Document::save(std::string_view bytes, std::string_view revision) {
    if (path_.empty()) throw media::Failure("the editor was started without a file");
    const std::scoped_lock lock(mutex_);
    media::OutputFile file(path_);
    file.write(bytes);
    if (const Contents old = read(); old.bytes && old.revision != revision) return std::nullopt;
    file.commit();
    return digest(bytes);
}

/// Beyond what the file read at the start, the page's text reaches only its own kind of file, in the shader's folders.
bool Document::admit(const fs::path& path, bool is_of_right_type) {
    const auto holds_it = [&](const fs::path& folder) { return lies_under(path, folder); };
    const bool is_near = (!path_.empty() && holds_it(fs::absolute(path_).parent_path())) ||
                         std::any_of(include_folders_.begin(), include_folders_.end(), holds_it);
    const std::scoped_lock lock(mutex_);
    if (admits_all_ || (is_near && is_of_right_type)) admitted_.insert(path);
    return admitted_.contains(path);
}

Result<Shader> Document::compile(std::string_view text) {
    std::string refused;
    CompileOptions options = script_.options;
    options.include = [&](std::string_view name, std::string_view includer) -> std::optional<Source> {
        const auto path = command::find_include(std::string(name), includer, include_folders_);
        if (!path) return std::nullopt;
        if (const fs::path real = fs::canonical(*path); admit(real, is_header(real)))
            return Source{*path, command::read_source(real)};
        refused = name;
        return std::nullopt;
    };
    Result<Shader> shader = shd::compile(text, options);
    if (shader || refused.empty()) return shader;
    Error error = shader.error();
    for (Diagnostic& diagnostic : error.diagnostics)
        if (diagnostic.message.find("'" + refused + "'") != std::string::npos)
            diagnostic.message = fmt::format("the editor may not read '{}': it reads only shaders and headers under "
                                             "the shader's folder or a -I folder, and what was included at its start",
                                             refused);
    return error;
}

std::string Document::includes_revision() const {
    const std::scoped_lock lock(mutex_);
    std::string times;
    std::error_code unknown;
    std::vector<fs::path> watched(admitted_.begin(), admitted_.end());
    watched.insert(watched.end(), include_folders_.begin(), include_folders_.end());
    if (!path_.empty()) watched.push_back(fs::absolute(path_).parent_path());
    for (const fs::path& path : watched)
        times += fmt::format("{} ", fs::last_write_time(path, unknown).time_since_epoch().count());
    return digest(times);
}

std::optional<std::string> Document::find_picture(const Texture& texture) {
    std::optional<std::string> path = script_.find_picture(texture.default_file);
    if (!path) return std::nullopt;
    const fs::path real = fs::canonical(*path);
    return admit(real, media::is_stb_extension(media::extension_of(real))) ? path : std::nullopt;
}

}  // namespace shd::editor
