// ReShade, which draws its effects over a game's frame. They know the frame's size as macros.
#include <algorithm>
#include <cmath>

#include "hosts/host.h"
#include "image/formats.h"

namespace shd::reshade {
namespace {

using Role = Texture::Role;

/// The textures that the prelude declares.
constexpr uint32_t back_buffer = 0;
constexpr uint32_t depth_buffer = 1;

Evidence recognise(const DetectionInput& source) {
    const std::span tokens = source.tokens;
    const auto is_ours = [](const syntax::Token& token) { return token.text.starts_with("shd_"); };
    if (std::ranges::any_of(tokens, is_ours) || source.has({"string", "target"})) return {};
    for (size_t n = 0; n + 3 < tokens.size(); ++n) {
        if (tokens[n].is("include") && syntax::equal_ignoring_case(tokens[n + 1].text, "\"ReShade.fxh\""))
            return {Evidence::Certain, "it includes ReShade.fxh"};
        // Direct3D's effects call the function, and most compile it.
        if ((!tokens[n].is("VertexShader") && !tokens[n].is("ComputeShader")) || !tokens[n + 1].is("=")) continue;
        size_t after = n + 3;
        while (after + 2 < tokens.size() && tokens[after].is("::")) after += 2;
        if (!syntax::equal_ignoring_case(tokens[n + 2].text, "null") &&
            (tokens[after].is(";") || tokens[after].is("<")))
            return {Evidence::Certain, fmt::format("a pass names its {} without calling it", tokens[n].text)};
    }
    return {};
}

Defines macros(const Shape& frame) {
    const Transfer transfer = frame.tags.colours.transfer;
    return {{"__RESHADE__", "60000"},
            {"__RESHADE_PERFORMANCE_MODE__", "0"},
            {"__RENDERER__", "0xa100"},  // Direct3D 10.1, so that an effect which can do without compute shaders does
            {"__VENDOR__", "0"},
            {"__DEVICE__", "0"},
            {"__APPLICATION__", "0"},
            {"BUFFER_WIDTH", fmt::to_string(frame.width)},
            {"BUFFER_HEIGHT", fmt::to_string(frame.height)},
            {"BUFFER_RCP_WIDTH", "(1.0 / BUFFER_WIDTH)"},
            {"BUFFER_RCP_HEIGHT", "(1.0 / BUFFER_HEIGHT)"},
            {"BUFFER_COLOR_BIT_DEPTH", traits_of(frame.format).depth > 8 ? "10" : "8"},
            {"BUFFER_COLOR_SPACE", transfer == Transfer::Pq    ? "3"
                                   : transfer == Transfer::Hlg ? "4"
                                                               : "1"}};
}

std::string_view prepare(const DetectionInput& /*source*/, semantics::Dialect& dialect) {
    dialect.is_reshade = true;
    return "texture backbuffer : COLOR; texture depth : DEPTH;";
}

/// Up and down between two values, and which way it is going.
Supplier ping_pong(const semantics::Annotations& notes) {
    const double low = number_of(notes, "min").value_or(0);
    const double span = number_of(notes, "max").value_or(1) - low;
    const semantics::Annotation* const step = find_annotation(notes, "step");
    const std::vector<double> steps = step != nullptr && !step->numbers.empty() ? step->numbers : std::vector{0.0};
    const double speed = steps.back() > steps[0] ? (steps[0] + steps.back()) / 2 : steps[0];
    return [=](const FrameInfo& now) {
        const double travelled = span > 0 ? std::fmod(now.clock.seconds * speed, 2 * span) : 0;
        return travelled <= span ? Numbers{low + travelled, 1} : Numbers{low + 2 * span - travelled, -1};
    };
}

/// Null for what needs a player, such as the keys and the mouse.
Supplier clock_for(std::string_view source, const semantics::Annotations& notes, int64_t seed) {
    if (source == "timer") return [](const FrameInfo& now) { return Numbers{1000 * now.clock.seconds}; };
    if (source == "framecount")
        return [](const FrameInfo& now) { return Numbers{static_cast<double>(now.clock.frame)}; };
    if (source == "date") return [](const FrameInfo& now) { return Numbers{2000, 1, 1, now.clock.seconds}; };
    if (source == "pingpong") return ping_pong(notes);
    if (source == "frametime") return [](const FrameInfo& now) { return Numbers{1000 * mean_frame_time(now.clock)}; };
    if (source != "random") return {};
    const double low = number_of(notes, "min").value_or(0);
    const double count = number_of(notes, "max").value_or(INT16_MAX) - low + 1;
    return [=](const FrameInfo& now) { return Numbers{low + std::floor(count * noise(now.clock.frame ^ seed << 32))}; };
}

void describe(BindingLayout::Uniform& use, const semantics::Uniform& uniform) {
    const semantics::Annotations& notes = uniform.annotations;
    Parameter& parameter = use.description;
    if (const std::string source = text_of(notes, "source"); !source.empty()) {
        use.supplier = clock_for(source, notes, uniform.offset);
        use.follows_clock = use.supplier != nullptr;
        if (source == "bufready_depth")
            use.supplier = [](const FrameInfo& now) {
                return Numbers{now.textures[depth_buffer].width > 0 ? 1.0 : 0.0};
            };
        Numbers unmoved{};
        std::copy_n(parameter.default_value.begin(), std::min(parameter.default_value.size(), unmoved.size()),
                    unmoved.begin());
        if (!use.supplier) use.supplier = [=](const FrameInfo&) { return unmoved; };
        return;
    }
    parameter.label = text_of(notes, "ui_label");
    parameter.minimum = number_of(notes, "ui_min");
    parameter.maximum = number_of(notes, "ui_max");
    parameter.step = number_of(notes, "ui_step");
    parameter.is_colour =
        text_of(notes, "ui_type") == "color" && (uniform.type == "float3" || uniform.type == "float4");
    const std::string items = text_of(notes, "ui_items");
    for (const std::string_view item : syntax::split(items, '\0'))
        if (!item.empty())
            parameter.choices.push_back({std::string(item), static_cast<double>(parameter.choices.size())});
}

void describe(BindingLayout::Texture& use, const semantics::Texture& texture) {
    const semantics::Texture::Storage& storage = *texture.storage;
    use = {.format = storage.is_float   ? Format::GbrapF32
                     : storage.bits > 8 ? Format::Rgba64
                                        : Format::Rgba,
           .is_data = true,
           .default_file = text_of(texture.annotations, "source")};
    use.extent.size = {"size", "", {1.0 * storage.size[0], 1.0 * storage.size[1]}, {}};
    use.is_fitted = !use.default_file.empty() && !texture.is_volume;
}

void bind(LayoutBuilder& builder) {
    const semantics::Module& module = builder.module;
    BindingLayout& layout = builder.layout;
    for (size_t n = 0; n < module.uniforms.size(); ++n) describe(layout.uniforms[n], module.uniforms[n]);
    for (size_t n = 0; n < module.textures.size(); ++n)
        if (module.textures[n].storage) describe(layout.textures[n], module.textures[n]);
    for (size_t n = 0; n < module.passes.size(); ++n)
        for (const uint32_t target : layout.passes[n].targets = module.passes[n].targets) {
            if (!module.textures[target].storage || module.textures[target].is_volume ||
                layout.textures[target].is_fitted)
                builder.diagnostics.stop(
                    module.passes[n].location,
                    "drawing to '{}' is not supported, since it is the game's, a picture or a volume",
                    module.textures[target].name);
            layout.textures[target].role = Role::Target;
        }
    builder.insist_on_input(back_buffer);
    layout.textures[back_buffer].is_fitted = true;
    layout.textures[depth_buffer].is_data = true;
    layout.draws_in_place = true;
    layout.frame_format = builder.frame.format == Format::Rgba ? Format::Rgba : Format::Rgba64;
    layout.ignores_alpha = true;
}

}  // namespace
}  // namespace shd::reshade

const shd::HostRules shd::reshade_host{reshade::recognise, reshade::prepare, reshade::bind, reshade::macros};
