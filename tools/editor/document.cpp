#include "editor/document.h"

#include "media/output_file.h"
#include "media/pictures.h"

namespace shd::editor {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view bytes) { return fmt::to_string(std::hash<std::string_view>{}(bytes)); }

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
    if (is_new) script_ = command::script_at(named, script_.text, request);
    if (is_new || fs::is_regular_file(named)) path_ = named;

    // This finds the files to watch, so that the first preview does not look like a change in them.
    if (const Result<Shader> shader = compile(script_.text))
        for (const Texture& texture : shader->reflection().textures)
            if (!script_.is_given(texture, request)) find_picture(texture);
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

void Document::watch(const fs::path& path) {
    const std::scoped_lock lock(mutex_);
    read_.insert(path);
}

Result<Shader> Document::compile(std::string_view text) {
    CompileOptions options = script_.options;
    options.include = [&](std::string_view name, std::string_view includer) {
        std::optional<Source> found = script_.files.include(name, includer);
        if (found) watch(found->name);
        return found;
    };
    return shd::compile(text, options);
}

std::string Document::includes_revision() const {
    const std::scoped_lock lock(mutex_);
    std::string times;
    std::error_code unknown;
    std::vector<fs::path> watched(read_.begin(), read_.end());
    watched.insert(watched.end(), include_folders_.begin(), include_folders_.end());
    if (!path_.empty()) watched.push_back(fs::absolute(path_).parent_path());
    for (const fs::path& path : watched)
        times += fmt::format("{} ", fs::last_write_time(path, unknown).time_since_epoch().count());
    return digest(times);
}

std::optional<std::string> Document::find_picture(const Texture& texture) {
    std::optional<std::string> path = script_.files.find_picture(texture);
    if (path) watch(*path);
    return path;
}

}  // namespace shd::editor
