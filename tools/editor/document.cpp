#include "editor/document.h"

#include <algorithm>

#include "media/output_file.h"
#include "media/pictures.h"
#include "shdc/chain.h"

namespace shd::editor {
namespace {

namespace fs = std::filesystem;
using Assignments = command::Request::Assignments;

std::string digest(std::string_view bytes) { return fmt::to_string(std::hash<std::string_view>{}(bytes)); }

size_t find_edited(std::span<const command::Request::Link> links) {
    for (size_t n = links.size(); n-- > 0;) {
        const std::string name = links[n].is_code ? "" : command::split_settings(links[n].text).first;
        if (fs::is_regular_file(name) || std::ranges::count(library(), name, &LibraryShader::name) == 0) return n;
    }
    return links.size() - 1;
}

}  // namespace

Document::Document(const command::Request& request) : request_(request) {
    command::Request first = request;
    if (first.links.empty()) first.links = {{"grayscale"}};
    edited_ = find_edited(first.links);
    command::Request::Link& link = first.links[edited_];
    const std::string name = link.is_code || request.links.empty() ? "" : command::split_settings(link.text).first;
    const fs::path named = name;
    if (named == "-" || fs::is_other(named)) throw media::Misuse("the editor needs a regular file, not {}", name);
    const bool is_new =
        !fs::exists(named) && named.has_extension() && !media::is_picture_extension(media::extension_of(named));
    if (is_new && !fs::is_directory(fs::absolute(named).parent_path()))
        throw media::Failure("cannot make {}: there is no such folder", name);

    const Assignments settings = is_new ? command::split_settings(link.text).second : Assignments();
    if (is_new) link.text = "grayscale";
    scripts_ = command::find_scripts(first);
    // `--entry` and `--technique` are for the new file, and not for the library's links.
    for (command::Script& each : scripts_)
        if (is_new && (!each.options.include || each.options.is_snippet))
            each.options.entry = each.options.technique = "";
    if (is_new) (scripts_[edited_] = command::script_at(named, script().text, request)).settings = settings;
    if (is_new || fs::is_regular_file(named)) path_ = named;
    latest_bytes_ = script().text;

    // Until its text compiles, the edited link may have any name.
    std::optional<Shader> own;
    if (const Result<Shader> compiled = shd::compile(script().text, options_for(script().text))) own = *compiled;
    for (const command::Script& each : scripts_)
        links_.push_back(&each != &script() ? each.compile_and_report()
                         : own && !is_new   ? *own
                                            : *shd::compile("pixel", {.name = each.options.name, .is_snippet = true}));
    if (own && !is_new) const command::Chain checks_names(request, scripts_, links_);
    for (size_t n = 0; n < links_.size(); ++n) {
        name_arguments(n, n == edited_ && (!own || is_new || script().options.is_snippet));
        // This finds the files to watch, so that the first preview does not look like a change in them.
        for (const Texture& texture : links_[n].reflection().textures)
            if (std::ranges::count(textures_, command::name_in_link(n, texture.name),
                                   &Assignments::value_type::first) == 0)
                find_picture(n, texture);
    }
    for (const auto& [texture, path] : textures_) watch(path);
    if (request.input) watch(*request.input);
}

void Document::name_arguments(size_t link, bool takes_any) {
    const Shader& shader = links_[link];
    for (const auto& [given, own] : {std::pair(&request_.parameters, &values_), {&request_.textures, &textures_}})
        for (const auto& [whole_name, value] : *given) {
            const std::optional<std::string_view> name = command::name_within(scripts_, link, whole_name);
            if (name && (takes_any || command::has_name(shader, *name)))
                own->emplace_back(command::name_in_link(link, *name), value);
        }
    for (const auto& [name, value] : scripts_[link].settings)
        (command::names_texture(shader, name) ? textures_ : values_)
            .emplace_back(command::name_in_link(link, name), value);
}

Document::Contents Document::read() {
    const std::scoped_lock lock(mutex_);
    if (!fs::is_regular_file(path_)) return {latest_bytes_, ""};
    latest_bytes_ = command::read_source(path_);
    return {latest_bytes_, digest(latest_bytes_)};
}

std::optional<std::string> Document::save(std::string_view bytes, std::string_view revision) {
    if (path_.empty()) throw media::Failure("the editor was started without a file");
    const std::scoped_lock lock(mutex_);
    media::OutputFile file(path_);
    file.write(bytes);
    if (const Contents old = read(); !old.revision.empty() && old.revision != revision) return std::nullopt;
    file.commit();
    latest_bytes_ = bytes;
    return digest(bytes);
}

void Document::watch(const fs::path& path) {
    const std::scoped_lock lock(mutex_);
    read_.insert(path);
}

/// Whatever the editor started from, a text is taken as `shdc run` would take it: by its name if it is the library's,
/// and otherwise from a file.
CompileOptions Document::options_for(std::string_view text) {
    std::vector<command::Script> scripts = scripts_;
    scripts[edited_].text = text;
    CompileOptions options = script().options;
    options.snippet_globals = globals_for(scripts, edited_, request_);
    const bool is_library = path_.empty() && std::ranges::count(library(), text, &LibraryShader::source) > 0;
    options.host = is_library ? Host::Native : request_.compile.host;
    options.include = [this](std::string_view name, std::string_view includer) {
        std::optional<Source> found = script().files.include(name, includer);
        if (found) watch(found->name);
        return found;
    };
    return options;
}

Document::Compiled Document::compile(std::string_view text, bool adds_lut) {
    std::vector<Shader> links = links_;
    links[edited_] = *shd::compile(text, options_for(text));
    const CompileOptions& given = request_.compile;
    if (adds_lut)
        links.push_back(
            *compile_library("lut", {.defines = given.defines, .space = given.space, .precise = given.precise}));
    return {links, *chain(links)};
}

std::vector<Completion> Document::complete(std::string_view text, size_t offset) {
    return *shd::complete(text, offset, options_for(text));
}

std::string Document::includes_revision() const {
    const std::scoped_lock lock(mutex_);
    std::string times;
    std::error_code unknown;
    std::vector<fs::path> watched(read_.begin(), read_.end());
    watched.insert(watched.end(), request_.include_folders.begin(), request_.include_folders.end());
    if (!path_.empty()) watched.push_back(fs::absolute(path_).parent_path());
    for (const fs::path& path : watched)
        times += fmt::format("{} ", fs::last_write_time(path, unknown).time_since_epoch().count());
    return digest(times);
}

std::optional<std::string> Document::find_picture(size_t link, const Texture& texture) {
    if (link >= scripts_.size()) return std::nullopt;
    std::optional<std::string> path = scripts_[link].files.find_picture(texture);
    if (path) watch(*path);
    return path;
}

}  // namespace shd::editor
