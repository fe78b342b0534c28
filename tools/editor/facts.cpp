#include "editor/facts.h"

#include <algorithm>

#include "shdc/chain.h"

namespace shd::editor {
namespace {

Json describe_file(const Clip& clip) {
    return {{"name", clip.name()}, {"is_upload", clip.is_upload()}, {"is_still", clip.is_still()}};
}

Json describe_parameters(size_t link, const Reflection& shader, const Shot& shot) {
    Json all = command::to_json(shader)["parameters"];
    for (Json& parameter : all) {
        const std::string key = command::name_in_link(link, parameter["name"].get<std::string>());
        parameter["key"] = key;
        const Result<std::vector<double>> value = shot.value_of(key);
        parameter["value"] = parameter["default"];
        for (size_t n = 0; value && n < value->size(); ++n) parameter["value"][n] = command::number_json((*value)[n]);
        if (const auto refusal = shot.refusal_of(key)) parameter["refusal"] = *refusal;
    }
    return all;
}

/// A file that cannot be read is reported when the frame is drawn.
Json file_of(Pictures& pictures, size_t link, const Texture& texture) try {
    const Clip* const clip = pictures.find(link, texture);
    return clip != nullptr ? describe_file(*clip) : Json();
} catch (const media::Failure&) {
    return {};
} catch (const Error&) {
    return {};
}

/// A LUT's shaper comes with its file, and has no control.
Json describe_textures(size_t link, const Reflection& shader, Pictures& pictures) {
    const auto has = [&](const std::string& name) {
        return std::ranges::count(shader.textures, name, &Texture::name) > 0;
    };
    Json all = Json::array();
    for (const Texture& texture : shader.textures) {
        const std::string& name = texture.name;
        const bool is_shaper = name.ends_with("_shaper") && has(name.substr(0, name.rfind('_')));
        if (texture.role != Texture::Role::Extra || is_shaper) continue;
        all.push_back({{"name", name},
                       {"key", command::name_in_link(link, name)},
                       {"is_lut", texture.is_3d},
                       {"file", file_of(pictures, link, texture)}});
    }
    return all;
}

Json describe_targets(size_t link, const Reflection& shader, bool is_last) {
    Json all = Json::array();
    const auto add = [&](const std::string& name) {
        all.push_back({{"name", name}, {"key", command::name_in_link(link, name)}});
    };
    for (const Texture& texture : shader.textures)
        if (texture.role == Texture::Role::Target) add(texture.name);
    if (!is_last) add("output");
    return all;
}

}  // namespace

double ratio_of(std::array<int, 2> pixel_aspect) {
    return pixel_aspect[0] > 0 && pixel_aspect[1] > 0 ? static_cast<double>(pixel_aspect[0]) / pixel_aspect[1] : 1;
}

Json describe_input(Pictures& pictures, int64_t frame) {
    Clip& clip = pictures.input();
    const Clip::Frame shown = clip.at(frame);
    const Shape& shape = shown->view.shape;
    const media::Stream& stream = clip.stream();
    constexpr std::array kinds{"video", "sequence", "pages", "animation"};
    Json json = describe_file(clip);
    json.update({{"key", fmt::format("{}:{}", pictures.revision(), shown->number)},
                 {"kind", kinds[stream.kind]},
                 {"width", shape.width},
                 {"height", shape.height},
                 {"aspect", ratio_of(shape.tags.pixel_aspect)},
                 {"frame", clip.is_still() ? frame : shown->number},
                 {"frames", stream.frames ? Json(*stream.frames) : Json()},
                 {"rate", stream.rate.times(1)}});
    return json;
}

Json describe_shader(const Document& document, const Document::Compiled& shaders, Pictures& pictures,
                     const Shot& shot) {
    Json json{{"reads_time", shaders.whole.reflection().reads_time}};
    for (size_t n = 0; n < shaders.links.size(); ++n) {
        const Reflection& link = shaders.links[n].reflection();
        json["links"].push_back({{"name", n < document.scripts().size() ? document.scripts()[n].name : "lut"},
                                 {"parameters", describe_parameters(n, link, shot)},
                                 {"textures", describe_textures(n, link, pictures)},
                                 {"targets", describe_targets(n, link, n + 1 == shaders.links.size())}});
    }
    return json;
}

Json describe_problem(const Diagnostic& diagnostic, const std::string& own_file) {
    Json json =
        describe_remark(diagnostic.severity == Diagnostic::Severity::Error ? "error" : "warning", diagnostic.message);
    json.update({{"line", diagnostic.line}, {"column", diagnostic.column}});
    if (diagnostic.file != own_file && !diagnostic.file.empty()) json["file"] = diagnostic.file;
    return json;
}

Json describe_remark(std::string_view severity, const std::string& message) {
    return {{"severity", severity}, {"message", message}, {"line", 0}, {"column", 0}};
}

}  // namespace shd::editor
