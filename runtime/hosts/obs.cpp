// OBS Studio's effects, and the fragments that the obs-shaderfilter plug-in wraps in one.
#include <algorithm>
#include <cmath>

#include "hosts/host.h"

namespace shd::obs {
namespace {

constexpr std::string_view fragment_prelude = R"(
texture2d image;
sampler_state textureSampler { Filter = Linear; AddressU = Border; AddressV = Border; };
float4x4 ViewProj;
float2 uv_size, uv_pixel_interval, uv_scale, uv_offset;
float elapsed_time, elapsed_time_start, elapsed_time_show, elapsed_time_active, elapsed_time_enable;
float local_time, loop_second, rand_f, rand_instance_f, rand_activation_f;
int loops;
struct VertData { float4 pos : POSITION; float2 uv : TEXCOORD0; };
VertData mainTransform(VertData corner) {
    corner.pos = mul(float4(corner.pos.xyz, 1), ViewProj);
    corner.uv = corner.uv * uv_scale + uv_offset;
    return corner;
}
float srgb_nonlinear_to_linear_channel(float code) {
    return code > 0.04045 ? pow((code + 0.055) / 1.055, 2.4) : code / 12.92;
}
float3 srgb_nonlinear_to_linear(float3 codes) {
    return codes > 0.04045 ? pow((codes + 0.055) / 1.055, 2.4) : codes / 12.92;
}
)";

Evidence recognise(const DetectionInput& source) {
    for (const std::string_view name : {"VertData", "ViewProj", "textureSampler", "texture2d", "pixel_shader"})
        if (source.has({name}) && (source.has({"mainImage"}) || source.has({"pixel_shader"})))
            return {Evidence::Certain, fmt::format("it uses '{}'", name)};
    return {};
}

std::string_view prepare(const DetectionInput& source, semantics::Dialect& dialect) {
    dialect.default_entry = "mainImage";
    dialect.checks_only_called_functions = true;
    dialect.allows_some_glsl = true;
    dialect.projection = "ViewProj";
    if (dialect.technique.empty() && source.has({"technique", "Draw"})) dialect.technique = "Draw";
    if (source.has({"technique"})) return "";
    // A transition that reads only `image` still has two scenes, which need names.
    static const std::string with_scenes = std::string(fragment_prelude) + "texture2d image_a, image_b;";
    return source.has({"transition_time"}) ? with_scenes : fragment_prelude;
}

void supply_values(LayoutBuilder& builder) {
    builder.supply("ViewProj", [](const FrameInfo&) { return Numbers{}; });  // no parameter: the compiler fills it in
    builder.supply("uv_size", [](const FrameInfo& now) { return Numbers{now.input.width, now.input.height}; });
    builder.supply("uv_pixel_interval", [](const FrameInfo& now) {
        return Numbers{1 / now.input.width, 1 / now.input.height};
    });
    builder.supply("uv_scale", [](const FrameInfo&) { return Numbers{1, 1}; });
    builder.supply("uv_offset", [](const FrameInfo&) { return Numbers{}; });
    for (const std::string_view name : {"elapsed_time", "elapsed_time_start", "elapsed_time_show",
                                        "elapsed_time_active", "elapsed_time_enable", "local_time"})
        builder.supply(name, [](const FrameInfo& now) { return Numbers{now.clock.seconds}; });
    builder.supply("loop_second",
                   [](const FrameInfo& now) { return Numbers{now.clock.seconds - std::floor(now.clock.seconds)}; });
    builder.supply("loops", [](const FrameInfo& now) { return Numbers{std::floor(now.clock.seconds)}; });
    builder.supply("rand_f", [](const FrameInfo& now) { return Numbers{noise(now.clock.frame)}; });
    builder.supply("rand_instance_f", [](const FrameInfo&) { return Numbers{noise(-1)}; });
    builder.supply("rand_activation_f", [](const FrameInfo&) { return Numbers{noise(-2)}; });
}

void describe(Parameter& parameter, const semantics::Uniform& uniform) {
    const semantics::Annotations& notes = uniform.annotations;
    if (parameter.label.empty()) parameter.label = text_of(notes, "name");
    parameter.minimum = number_of(notes, "minimum");
    parameter.maximum = number_of(notes, "maximum");
    for (size_t n = 0; const auto value = number_of(notes, fmt::format("option_{}_value", n)); ++n)
        parameter.choices.push_back({text_of(notes, fmt::format("option_{}_label", n)), *value});
    parameter.is_colour =
        (uniform.type == "float3" || uniform.type == "float4") && text_of(notes, "widget_type") != "slider";
    if (parameter.is_colour && !uniform.has_initialiser) parameter.default_value.assign(uniform.size, 1);
}

/// A transition goes from `image_a` to `image_b`. Nothing in the file says that it is one, but a filter is unlikely to
/// have two of its names.
void bind_transition(LayoutBuilder& builder) {
    BindingLayout& layout = builder.layout;
    const auto from = builder.find_texture("image_a");
    const auto to = builder.find_texture("image_b");
    const semantics::Uniform* const time = builder.find_uniform("transition_time");
    const semantics::Uniform* const converts = builder.find_uniform("convert_linear");
    const auto is_declared = [&](std::optional<uint32_t> n) {
        return n && !builder.module.textures[*n].is_predeclared;
    };
    const std::array signs{is_declared(from) || is_declared(to), time != nullptr, converts != nullptr};
    if (std::count(signs.begin(), signs.end(), true) < 2) return;

    // Told so, the shader returns linear light, and OBS draws that to an sRGB target.
    builder.supply("convert_linear", [](const FrameInfo&) { return Numbers{1}; });
    for (BindingLayout::PassBinding& pass : layout.passes)
        if (converts != nullptr) pass.encodes_srgb = {.word = converts->offset};
    if (time == nullptr || time->type != "float") return;
    layout.uniforms[time - builder.module.uniforms.data()].description.is_progress = true;
    // Without `convert_linear` it may be a filter that fades `image` into a picture of its own.
    if (const auto image = builder.find_texture("image"); image && from && to && converts != nullptr) {
        layout.textures[*image].cut = {time->offset, *from, *to};
        builder.set_input(*from);
    }
}

void bind(LayoutBuilder& builder) {
    const semantics::Module& module = builder.module;
    BindingLayout& layout = builder.layout;
    supply_values(builder);
    for (size_t n = 0; n < module.uniforms.size(); ++n) describe(layout.uniforms[n].description, module.uniforms[n]);
    const auto image = builder.find_texture("image");
    if (image) builder.set_input(*image);
    if (const auto from = builder.find_texture("image_a"); from && (!image || !module.textures[*image].is_named))
        builder.set_input(*from);
    bind_transition(builder);
    if (const auto input = builder.find_texture("previous_image"))
        layout.textures[*input].role = Texture::Role::PreviousInput;
    if (const auto output = builder.find_texture("previous_output"))
        layout.textures[*output].role = Texture::Role::PreviousOutput;
    builder.set_default_sampler(semantics::Filter::Point, semantics::Address::Clamp);
    layout.is_premultiplied = builder.sources.file(0).text.find("#define USE_PM_ALPHA 1") != std::string::npos;
}

}  // namespace
}  // namespace shd::obs

const shd::HostRules shd::obs_host{obs::recognise, obs::prepare, obs::bind};
