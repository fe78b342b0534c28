// The collection gl-transitions, whose shaders go from one picture to another.
#include "base/parameters.h"
#include "hosts/host.h"

namespace shd::transition {
namespace {

/// A picture of another shape covers the output.
constexpr std::string_view prelude = R"(
Texture2D from, to;
sampler shd_from { Texture = from; }, shd_to { Texture = to; };
float progress = 0, ratio;
float4 shd_covering(Texture2D picture, sampler state, float2 uv) {
    float2 size;
    picture.GetDimensions(size.x, size.y);
    float2 zoom = shd_size.xy / max(size, 1);
    return picture.Sample(state, (uv - 0.5) * (zoom / max(zoom.x, zoom.y)) + 0.5);
}
float4 getFromColor(float2 uv) { return shd_covering(from, shd_from, uv); }
float4 getToColor(float2 uv) { return shd_covering(to, shd_to, uv); }
)";

Evidence recognise(const DetectionInput& source) {
    if (source.has({"float4"}) || !source.has({"vec4", "transition", "("}) || source.has({"void", "main"})) return {};
    return {Evidence::Certain, "it has 'vec4 transition()'"};
}

/// What follows `marker` and an equals sign in a comment, up to a remark.
std::string_view value_in(std::string_view text, std::string_view marker) {
    const size_t at = text.find(marker);
    const std::string_view comment = at == std::string_view::npos ? "" : trimmed(text.substr(at + marker.size()));
    if (!comment.starts_with('=')) return "";
    return trimmed(comment.substr(
        1, std::min({comment.find(';'), comment.find("*/"), comment.find("//"), comment.find("/*")}) - 1));
}

constexpr std::string_view keyword = "uniform";

bool declares_uniform(std::string_view text) {
    text = trimmed(text);
    return text.starts_with(keyword) && text.find_first_of(" \t") == keyword.size();
}

/// Turns `uniform float a /* = 1 */, b; // = 2` into a declaration with initialisers.
std::string with_defaults(std::string_view line) {
    const size_t end = line.find(';');
    const std::string_view words = trimmed(line.substr(0, end));
    if (end == std::string_view::npos || line.find('=') == std::string_view::npos || !declares_uniform(words) ||
        words.find('=') < words.find("/*"))
        return std::string(line);
    std::string_view names = trimmed(words.substr(keyword.size()));
    std::string_view type;
    while (!names.empty() && (type.empty() || type.ends_with('p'))) {  // as a precision does
        type = names.substr(0, names.find_first_of(" \t"));
        names = trimmed(names.substr(type.size()));
    }
    std::string declaration = fmt::format("uniform {} ", type);
    while (!names.empty()) {
        const size_t comment = names.find("/*");
        const std::string_view one = names.substr(0, names.find(',', comment < names.find(',') ? names.find("*/") : 0));
        const std::string_view name = one.substr(0, one.find("/*"));
        std::string_view value = value_in(one, "/*");
        for (const std::string_view marker : {"//", "/*"})
            if (value.empty()) value = value_in(line.substr(end), marker);
        names.remove_prefix(std::min(one.size() + 1, names.size()));
        declaration += value.empty() || name.find('=') != std::string_view::npos
                           ? std::string(name)
                           : fmt::format("{} = {}({})", name, type, value);
        declaration += names.empty() ? "" : ",";
    }
    return declaration.append(line.substr(end));
}

void bind(LayoutBuilder& builder) {
    builder.supply("ratio", [](const FrameInfo& now) { return Numbers{now.output.width / now.output.height}; });
    builder.layout.uniforms[builder.find_uniform("progress") - builder.module.uniforms.data()].description.is_progress =
        true;
    builder.insist_on_input(0);
}

Package unpack(const Unpacker& source) {
    std::string text;
    for (std::string_view line : syntax::split(source.text(), '\n')) {
        const auto is_separator = [](char c) { return c == ',' || c == ';'; };
        if (declares_uniform(line))  // each name may get a copy of the value
            source.diagnostics.use_budget({source.file}, line.size() * std::ranges::count_if(line, is_separator));
        for (size_t next = 0;
             declares_uniform(line) && (next = line.find(';') + 1) > 0 && declares_uniform(line.substr(next));
             line.remove_prefix(next))
            text += with_defaults(line.substr(0, next));
        text += with_defaults(line) + '\n';
    }
    const syntax::Excerpt own{source.sources.add_file(source.options.name, text)};
    const syntax::Excerpt entry = source.own("in vec2 shd_uv; void shd_main() { gl_FragColor = transition(shd_uv); }");
    return {{.prelude = std::string(prelude), .units = {{.texts = {own, entry}, .entry = glsl::host_entry}}}, bind};
}

}  // namespace
}  // namespace shd::transition

const shd::HostRules shd::transition_host{transition::recognise, nullptr, nullptr, nullptr, transition::unpack};
