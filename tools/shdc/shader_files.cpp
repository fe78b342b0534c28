// A file is judged by its real path, with every link followed, so it does not matter how the shader spells it.
#include "shdc/shader_files.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <set>

#include "media/failure.h"
#include "media/files.h"
#include "media/pictures.h"

namespace shd::command {
namespace {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path) {
    std::error_code unknown;
    return fs::canonical(path.empty() ? "." : path, unknown);
}

std::string lower_case(std::string name) {
    for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return name;
}

/// Windows ignores the case of letters, so its shaders do. Of several names that fit, only the exact one counts.
fs::path in_any_case(fs::path folder, const fs::path& name) {
    for (const fs::path& step : name) {
        std::error_code unknown;
        std::vector<fs::path> alike;
        if (!fs::exists(folder / step, unknown))
            for (const fs::directory_entry& entry : fs::directory_iterator(real_path(folder), unknown))
                if (lower_case(entry.path().filename()) == lower_case(step)) alike.push_back(entry.path().filename());
        folder /= alike.size() == 1 ? alike[0] : step;
        if (!fs::exists(folder, unknown)) break;
    }
    return folder;
}

/// Packs of ReShade's effects sort them into folders within one named Shaders.
fs::path pack_of(const fs::path& folder) {
    fs::path above = real_path(folder);
    for (int steps = 0; steps < 3; ++steps, above = above.parent_path())
        if (lower_case(above.filename()) == "shaders") return above;
    return folder;
}

/// From a folder to a file: up to the folder that holds both, and down from there.
struct Route {
    int steps_up = 0;
    fs::path top;
    std::vector<std::string> down;

    Route(const fs::path& folder, const fs::path& file) : top(folder) {
        for (const fs::path& step : file.lexically_relative(folder)) {
            if (step != "..") {
                down.push_back(step);
                continue;
            }
            ++steps_up;
            top = top.parent_path();
        }
    }

    bool is_hidden() const {
        return std::any_of(down.begin(), down.end(), [](const std::string& name) { return name.starts_with('.'); });
    }

    /// Whether it ends in the top folder itself, or in one of those where packs of shaders keep what they share.
    bool is_customary() const {
        static const std::set<std::string> names{"assets",   "common", "headers",   "images",  "inc",    "include",
                                                 "includes", "lib",    "resources", "shaders", "shared", "textures"};
        return down.size() == 1 || names.contains(lower_case(down.front()));
    }
};

/// The home folder, those above it, and ones such as /tmp hold much that has nothing to do with a shader.
bool holds_unrelated_files(const fs::path& folder) {
    std::error_code unknown;
    if (folder == folder.root_path() ||
        (fs::status(folder, unknown).permissions() & fs::perms::sticky_bit) != fs::perms::none)
        return true;
    const char* const home = std::getenv("HOME");
    return home != nullptr && *home == '/' && Route(folder, fs::weakly_canonical(home, unknown)).steps_up == 0;
}

/// Only shaders have these extensions, so such a file can be told from the user's others wherever it lies.
bool is_shader(const std::string& extension) {
    static const std::set<std::string> extensions{".hlsl",   ".hlsli", ".fx",    ".fxh", ".fxsub", ".effect",
                                                  ".shader", ".cg",    ".cginc", ".psh", ".vsh",   ".glsl",
                                                  ".frag",   ".hook",  ".fs",    ".vs"};
    return extensions.contains(extension);
}

bool is_header(const std::string& extension) { return extension == ".h" || extension == ".inc" || extension == ".inl"; }

bool is_within_pack(const Route& route, bool is_surely_shader) {
    const bool is_below = route.steps_up == 0;
    const bool is_beside = route.steps_up <= 1 && route.is_customary();
    if (holds_unrelated_files(route.top)) return is_surely_shader ? is_below || is_beside : is_below && is_beside;
    return is_surely_shader || is_below || is_beside;
}

}  // namespace

std::string read_source(const fs::path& path) {
    constexpr size_t more_than_compiles = size_t{16} << 20;
    return media::InputFile(path).read_all(more_than_compiles);
}

ShaderFiles::ShaderFiles(const fs::path& shader, std::vector<std::string> include_folders)
    : folder_(shader.parent_path()), pack_(pack_of(folder_)), include_folders_(std::move(include_folders)) {}

std::string_view ShaderFiles::objection_to(const fs::path& real, Use use) const {
    const std::string extension = media::extension_of(real);
    const bool is_surely_shader = use == Use::Include && is_shader(extension);
    const bool has_right_type =
        use == Use::Picture ? media::is_picture_extension(extension) : is_surely_shader || is_header(extension);

    const auto objection_from = [&](const fs::path& folder, bool is_given) -> std::string_view {
        const Route route(real_path(folder), real);
        const bool is_granted = is_given && route.steps_up == 0;
        if (!is_granted && !has_right_type)
            return use == Use::Picture ? "is not named as a picture" : "is not named as a shader or a header";
        if (route.down.empty() || !(is_granted || is_within_pack(route, is_surely_shader)))
            return "lies outside the shader's folders";
        return route.is_hidden() ? "is hidden" : "";
    };
    const auto admits = [&](const std::string& folder) { return objection_from(folder, true).empty(); };
    const Route from_pack(real_path(pack_), real);
    const bool is_texture_of_pack = use == Use::Picture && from_pack.steps_up == 1 && from_pack.down.size() > 1 &&
                                    lower_case(from_pack.down[0]) == "textures" && objection_from(pack_, false).empty();
    return std::any_of(include_folders_.begin(), include_folders_.end(), admits) || is_texture_of_pack
               ? ""
               : objection_from(folder_, false);
}

ShaderFiles::Finding ShaderFiles::find(std::string name, const std::vector<fs::path>& places, Use use) const {
    const std::string as_written = name;
    std::replace(name.begin(), name.end(), '\\', '/');  // as files from Windows write their paths
    Finding finding;
    if (name.size() > PATH_MAX) return finding;
    for (const fs::path& place : places) {
        const fs::path real = real_path(in_any_case(place, name));
        // A device or a pipe could keep us waiting.
        if (std::error_code unknown; !fs::is_regular_file(real, unknown)) continue;
        const std::string_view objection = objection_to(real, use);
        if (objection.empty()) return {fs::proximate(real)};
        if (!finding.refusal.empty()) continue;
        finding.refusal =
            fmt::format("the shader may not read '{}', since {} {}; ", as_written, real.string(), objection);
        finding.refusal += real.filename().string().starts_with('.')
                               ? "if it should, copy it under another name"
                               : fmt::format("if it should, give -I {}", real.parent_path().string());
    }
    return finding;
}

std::optional<Source> ShaderFiles::include(std::string_view name, std::string_view includer) const {
    std::vector<fs::path> places{fs::path(includer).parent_path()};
    places.insert(places.end(), include_folders_.begin(), include_folders_.end());
    if (!includer.starts_with("<library>")) places.insert(places.end(), {folder_, pack_});
    const auto [path, refusal] = find(std::string(name), places, Use::Include);
    if (!refusal.empty()) throw Error{Error::Cause::Shader, refusal};
    return path ? std::optional(Source{*path, read_source(*path)}) : std::nullopt;
}

std::optional<std::string> ShaderFiles::find_picture(const Texture& texture) const {
    if (texture.default_file.empty()) return std::nullopt;
    // OBS's plug-in and ReShade keep pictures in a folder beside that of the shaders, and may sort both alike.
    const fs::path of_pack = in_any_case(pack_, "../textures");
    std::vector<fs::path> places{folder_, in_any_case(folder_, "../textures"), of_pack,
                                 in_any_case(of_pack, real_path(folder_).lexically_relative(real_path(pack_)))};
    for (const std::string& folder : include_folders_)
        places.insert(places.end(), {folder, in_any_case(folder, "../textures")});
    const auto [path, refusal] = find(texture.default_file, places, Use::Picture);
    if (!refusal.empty()) throw media::Failure("{}, or -t {}=FILE", refusal, texture.name);
    return path;
}

}  // namespace shd::command
