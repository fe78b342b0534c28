// VirtualDub's Direct3D effects, and the VDShader and GPU filters that follow them.
#include <cmath>

#include "hosts/host.h"

namespace shd::virtualdub {
namespace {

Evidence recognise(const DetectionInput& source) {
    for (const syntax::Token& token : source.tokens)
        if (token.text.starts_with("vd_")) return {Evidence::Certain, fmt::format("it uses '{}'", token.text)};
    return {};
}

/// The inverses are swapped, so the step from texel to texel is `.wz`.
Numbers size_vector(Size size) { return {size.width, size.height, 1 / size.height, 1 / size.width}; }

void supply_sizes(LayoutBuilder& builder) {
    for (const std::string_view name : {"vd_texsize", "vd_srcsize"})
        builder.supply(name, [](const FrameInfo& now) { return size_vector(now.input); });
    for (const std::string_view name : {"vd_vpsize", "vd_tempsize", "vd_temp2size"})
        builder.supply(name, [](const FrameInfo& now) { return size_vector(now.output); });
    for (const std::string name : {"vd_vpcorrect", "vd_tvpcorrect", "vd_t2vpcorrect"}) {
        builder.supply(name, [](const FrameInfo& now) {
            const auto [w, h] = now.output;
            return Numbers{2 / w, 2 / h, -1 / h, 1 / w};
        });
        builder.supply(name + "2", [](const FrameInfo& now) {
            const auto [w, h] = now.output;
            return Numbers{2 / w, -2 / h, 1 + 1 / h, -1 - 1 / w};
        });
    }
    for (size_t n = 0; n < builder.module.textures.size(); ++n)
        builder.supply(builder.module.textures[n].name + "_size",
                       [n](const FrameInfo& now) { return size_vector(now.textures[n]); });
}

void describe(BindingLayout::Texture& use, const semantics::Texture& texture) {
    const semantics::Annotations& notes = texture.annotations;
    if (texture.name == "vd_prevsrctexture" || texture.name == "vd_prevsrc2texture") {
        use.role = Texture::Role::PreviousInput;
        use.age = texture.name == "vd_prevsrctexture" ? 1 : 2;
    }
    if (texture.name.starts_with("vd_temp") || syntax::equal_ignoring_case(texture.semantic, "RENDERCOLORTARGET"))
        use.role = Texture::Role::Target;
    use.extent = {copy_of(notes, "Dimensions"), copy_of(notes, "ViewportRatio")};
    if (const auto width = number_of(notes, "width"), height = number_of(notes, "height"); width && height)
        use.extent.size = semantics::Annotation{"size", "", {*width, *height}, {}};
    const std::string format = text_of(notes, "Format");
    use.format = format.ends_with('F') ? Format::GbrapF32 : format.ends_with("16") ? Format::Rgba64 : Format::Rgba;
}

void describe(Parameter& parameter, const semantics::Annotations& notes) {
    if (find_annotation(notes, "vd_tunable") == nullptr) return;
    parameter.minimum = number_of(notes, "vd_tunablemin").value_or(0);
    parameter.maximum = number_of(notes, "vd_tunablemax").value_or(1);
    if (const double steps = number_of(notes, "vd_tunablesteps").value_or(0); steps > 0)
        parameter.step = (*parameter.maximum - *parameter.minimum) / steps;
}

std::vector<uint32_t> targets_of(const semantics::PassProgram& pass, LayoutBuilder& builder) {
    std::string name = text_of(pass.annotations, "vd_target");
    if (name.empty()) return {};
    if ((name == "temp" || name == "temp2") && !builder.find_texture(name))
        name =
            name == "temp2" && builder.find_texture("vd_temptexture2") ? "vd_temptexture2" : "vd_" + name + "texture";
    return {builder.target_named(name, pass.location)};
}

void bind(LayoutBuilder& builder) {
    const semantics::Module& module = builder.module;
    BindingLayout& layout = builder.layout;
    supply_sizes(builder);
    builder.supply("vd_time", [](const FrameInfo& now) { return Numbers{std::fmod(now.clock.seconds / 30, 1)}; });
    for (size_t n = 0; n < module.uniforms.size(); ++n)
        describe(layout.uniforms[n].description, module.uniforms[n].annotations);
    for (size_t n = 0; n < module.textures.size(); ++n) describe(layout.textures[n], module.textures[n]);
    if (const auto source = builder.find_texture("vd_srctexture")) builder.set_input(*source);

    // A pass that names no target keeps that of the pass before, but the last one must be seen.
    for (size_t n = 0; n < module.passes.size(); ++n) {
        const bool inherits = n > 0 && n + 1 < module.passes.size() &&
                              find_annotation(module.passes[n].annotations, "vd_target") == nullptr;
        layout.passes[n].targets = inherits ? layout.passes[n - 1].targets : targets_of(module.passes[n], builder);
    }
    builder.set_default_sampler(semantics::Filter::Point, semantics::Address::Wrap);
    layout.ignores_alpha = true;
}

}  // namespace
}  // namespace shd::virtualdub

const shd::HostRules shd::virtualdub_host{virtualdub::recognise, declares_nothing, virtualdub::bind};
