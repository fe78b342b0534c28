#include <fmt/ranges.h>

#include "frei0r/controls.h"
#include "frei0r/recipe.h"
#include "media/modules.h"
#include "media/output_file.h"
#include "shdc/chain.h"

namespace shd::command {
namespace {

namespace fs = std::filesystem;
using frei0r::Recipe;

/// MLT takes no dot in a name, and FFmpeg's filter graphs give other marks a meaning.
std::string plugin_name(std::vector<Script> scripts) {
    constexpr size_t most_names = 4;
    scripts.resize(std::min(scripts.size(), most_names));
    for (Script& script : scripts)
        if (script.name.starts_with('-')) script.name = "snippet";
    std::string name = joined_names(scripts, "_");
    const auto is_mark = [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; };
    std::replace_if(name.begin(), name.end(), is_mark, '_');
    return "shd_" + name;
}

/// Compiles a script, and notes all that it takes to do so again without its files.
Shader compile_into(Recipe::Link& link, Script script) {
    const CompileOptions& options = script.options;
    link.name = fs::path(options.name).filename();
    if (options.include)
        script.options.include = [&, find = options.include](std::string_view name, std::string_view includer) {
            std::optional<Source> found = find(name, includer);
            if (found)
                link.includes.push_back({std::string(name),
                                         includer == options.name ? link.name : std::string(includer), found->name,
                                         found->text});
            return found;
        };
    const Shader shader = script.compile_and_report();
    link.source = script.text;
    link.snippet_globals = options.snippet_globals;
    link.entry = options.entry;
    link.technique = options.technique;
    link.host = shader.reflection().host;
    link.space = shader.reflection().space;
    link.is_snippet = options.is_snippet;
    return shader;
}

Recipe::Picture picture_of(std::string_view name, const ImageView& view) {
    const Format format = traits_of(view.shape.format).depth == 8 ? Format::Rgba : Format::RgbaF32;
    const Image copy = converted(view, format);
    return {std::string(name),
            view.shape.width,
            view.shape.height,
            format,
            {reinterpret_cast<const char*>(copy.bytes().data()), copy.bytes().size()}};
}

/// Prepares it as a host will, with every texture but one, to learn which `-t` left unset under any of their names.
std::string find_unset_texture(Chain& chain) {
    const Shader& shader = chain.shader();
    const Image frame({64, 64});
    const auto prepare_without = [&](const Texture* left_out) {
        Bindings bindings = chain.bind(shader);
        take(bindings.set_input(frame.view()));
        for (const Texture& texture : shader.reflection().textures)
            if (texture.role == Texture::Role::Extra && &texture != left_out)
                take(bindings.set_texture(texture.name, frame.view()));
        return shader.prepare(bindings, frame.shape());
    };
    take(prepare_without(nullptr));
    std::vector<std::string> unset;
    for (const Texture& texture : shader.reflection().textures)
        if (!prepare_without(&texture)) unset.push_back(texture.name);
    if (unset.size() > 1)
        throw media::Misuse("hosts give a plug-in two pictures at most; give all but one of {} with -t",
                            fmt::join(unset, ", "));
    return unset.empty() ? "" : unset[0];
}

void warn_of_hosts(Chain& chain, const Recipe& recipe) {
    const Image frame({64, 48});
    const Shape own = chain.connect(frame.view());
    if (own.width != frame.shape().width || own.height != frame.shape().height)
        media::tell("warning", "the shader asks for another size, but frei0r's output has that of the input");
    if (!recipe.second_input.empty())
        media::tell("note", "without -t for {}, this is a mixer: MLT runs it as a transition, and FFmpeg not at all",
                    recipe.second_input);
    const Reflection& shader = chain.shader().reflection();
    const auto is_earlier = [](const Texture& texture) {
        return texture.role == Texture::Role::PreviousInput || texture.role == Texture::Role::PreviousOutput;
    };
    if (reads_next_frame(chain.shader()))
        media::tell("warning", "hosts give no next frame, so the shader sees the present one in its place");
    if (shader.reads_duration)
        media::tell("warning", "hosts do not say how long a clip is, so shd_duration is infinite");
    if (std::any_of(shader.textures.begin(), shader.textures.end(), is_earlier))
        media::tell("note", "the shader reads earlier frames, so the host must not render frames in parallel");
    for (const frei0r::Control& control : frei0r::controls_of(shader)) {
        const double number = control.parameter->default_value[control.component];
        if (control.kind == frei0r::Control::Number && !control.is_scaled() && (number < 0 || number > 1))
            media::tell("note", "editors' sliders go from 0 to 1, so {} needs the annotations min and max",
                        control.name);
    }
}

}  // namespace

void make_frei0r_plugin(const Request& request) {
    const fs::path blank = media::module_path("frei0r");
    if (!fs::exists(blank)) throw media::Failure("this shdc was built without frei0r's header");

    Recipe recipe;
    const std::vector<Script> scripts = find_scripts(request);
    std::vector<Shader> links;
    links.reserve(scripts.size());
    for (const Script& script : scripts) links.push_back(compile_into(recipe.links.emplace_back(), script));
    Chain chain(request, scripts, links);
    recipe.name = plugin_name(scripts);
    recipe.defines = request.compile.defines;
    recipe.precise = request.compile.precise;

    for (const Chain::Assignment& each : chain.assignments()) {
        if (each.has_next) throw media::Misuse("a plug-in holds only still pictures, and {} is a video", each.text);
        if (each.source) recipe.pictures.push_back(picture_of(each.name, each.frame.view));
        else recipe.parameters.emplace_back(each.name, each.text);
    }
    recipe.second_input = find_unset_texture(chain);

    const fs::path path = fs::path(request.out.path) / (recipe.name + ".so");
    std::error_code told_by_the_file;
    fs::create_directories(path.parent_path(), told_by_the_file);
    const std::vector<uint8_t> bytes = nlohmann::json::to_cbor(recipe);
    const frei0r::RecipeLength length = bytes.size();
    media::OutputFile file(path);
    file.write(media::InputFile(blank).read_all());
    file.write(std::as_bytes(std::span(bytes)));
    file.write(std::as_bytes(std::span(&length, 1)));
    file.commit();

    fmt::print("{}\n", path.string());
    for (const frei0r::Control& control : frei0r::controls_of(chain.shader().reflection()))
        fmt::print("  {:<20}  {}\n", control.name, control.explanation());
    warn_of_hosts(chain, recipe);
}

}  // namespace shd::command
