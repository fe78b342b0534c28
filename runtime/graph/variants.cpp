#include "graph/variants.h"

#include "base/fault.h"
#include "image/formats.h"

namespace shd::graph {

constexpr TextureKey opaque_black{.alpha_if_unset = 1};

VariantChooser::VariantChooser(const Effect& effect, LinkShapes& shapes, const Settings& settings, bool is_one_plane,
                               Oracle& oracle)
    : effect_(effect), shapes_(shapes), settings_(settings), is_one_plane_(is_one_plane), oracle_(oracle) {
    const BindingLayout& layout = effect.layout;
    const Shape& output = settings.output;
    Shape model = shapes.input().value_or(output);
    // A shader that only moves pixels is right in any space, so it takes the cheapest.
    const bool sees_yuv = layout.space == Space::Yuv ||
                          (layout.space == Space::Planes && !is_one_plane && encoding_of(model).is_yuv) ||
                          (layout.sees_stored && traits_of(model.format).model == Traits::Yuv);
    if (layout.space == Space::Yuv && layout.output_format) {
        if (!encoding_of(model).is_yuv) model.tags = output.tags;
        model.format = *layout.output_format;
    }
    if (sees_yuv) working_space_ = yuv_encoding_of(model);

    const bool has_choice = !settings.chroma && shapes.input() && traits_of(output.format).subsampling != Traits::None;
    repeats_chroma_ = layout.repeats_chroma || (has_choice && shapes.only_moves_samples(output) &&
                                                (effect.orientation || shapes.is_pointwise(output)));
}

/// The effect's own targets hold whatever numbers the shader gives them.
PixelKey VariantChooser::pixel_key(const Shape& shape, bool is_outside) const {
    PixelKey key{.format = shape.format,
                 .encoding = encoding_of(shape),
                 .working_space = is_outside ? working_space_ : ColourEncoding{}};
    if (is_one_plane_ && traits_of(shape.format).model == Traits::Gray)
        key.encoding = {.is_yuv = false, .bits = shape.format == floats ? 1 : key.encoding.bits};
    if (traits_of(shape.format).subsampling == Traits::None) return key;
    key.siting = shape.tags.siting;
    key.is_interlaced = shape.tags.scan != Scan::Progressive;
    key.filters_chroma = settings_.chroma ? settings_.chroma == Filter::Linear : !repeats_chroma_;
    return key;
}

bool VariantChooser::is_laid_out_as_input(Shape shape) const {
    if (shapes_.input()) shape.tags.colours = shapes_.input()->tags.colours;
    return shape == shapes_.input();
}

TextureKey VariantChooser::texture_key(uint32_t texture) const {
    using Role = Texture::Role;
    const BindingLayout& layout = effect_.layout;
    const BindingLayout::Texture& use = layout.textures[texture];
    const std::optional<Shape>& shape = shapes_.texture(texture);
    const bool is_function = effect_.passes[0].kind == CompiledPass::MapsArrays;  // which has only textures
    if (!shape && (use.role == Role::Extra || (use.role == Role::Input && is_function)) && !use.is_optional)
        reject("the shader reads the texture '{}', which has not been set", effect_.module.textures[texture].name);
    if (!shape && (use.role == Role::Input || use.role == Role::PreviousInput ||
                   (use.role == Role::NextInput && !use.is_optional))) {
        if (layout.needs_input) reject("the shader filters a picture, but there is no input");
        return opaque_black;
    }
    if (!shape) return {};
    if (use.is_words) return {.is_set = true, .pixels = {.format = words, .encoding = {.is_yuv = false, .bits = 32}}};

    const bool is_outside = use.role != Role::Target && !use.picture;
    TextureKey key{.is_set = true,
                   .pixels = pixel_key(*shape, is_outside),
                   .clamps = is_outside && layout.clamps_input,
                   .clamps_alpha = is_outside && layout.clamps_input && !layout.hands_on_alpha,
                   .premultiplies = is_outside && layout.is_premultiplied};
    if (use.role == Role::Extra && traits_of(shape->format).subsampling != Traits::None && !settings_.chroma &&
        !layout.repeats_chroma && !is_laid_out_as_input(*shape))
        key.pixels.filters_chroma = true;
    if (layout.sees_stored && working_space_.is_yuv && key.pixels.encoding.is_yuv)
        key.pixels.encoding.matrix = working_space_.matrix;
    return key;
}

TextureBinding VariantChooser::binding_of(uint32_t texture, const TextureKey& key) const {
    return {.key = key,
            .first_plane = ir::first_plane_of(texture),
            .size_offset = effect_.module.textures[texture].size_offset};
}

uint32_t VariantChooser::alpha_texture() const {
    return effect_.alpha_source && shapes_.texture(*effect_.alpha_source) ? *effect_.alpha_source : effect_.input;
}

Variant VariantChooser::variant_of(const CompiledPass& pass, const Shape& target, uint32_t scope) const {
    const BindingLayout& layout = effect_.layout;
    Variant variant{.textures = std::vector<TextureBinding>(layout.textures.size()), .samplers = layout.samplers};
    for (const uint32_t n : pass.reads) variant.textures[n] = binding_of(n, texture_key(n));
    for (SamplerState& sampler : variant.samplers) {
        sampler.decodes_srgb = {oracle_.is_on(sampler.decodes_srgb, scope)};
        if (settings_.filter) sampler.min_filter = sampler.filter = static_cast<semantics::Filter>(*settings_.filter);
        if (settings_.address) sampler.address.fill(static_cast<semantics::Address>(*settings_.address));
    }
    if (pass.kind == CompiledPass::MapsArrays) return variant;

    const bool draws_output = pass.kind == CompiledPass::DrawsOutput;
    TargetKey& key = variant.target.emplace(
        TargetKey{.pixels = pixel_key(target, draws_output),
                  .is_premultiplied = draws_output && layout.is_premultiplied,
                  .encodes_srgb = oracle_.is_on(layout.passes[pass.number].encodes_srgb, scope)});
    for (size_t n = 1; n < pass.targets.size(); ++n)
        variant.more_targets.push_back(
            {.pixels = pixel_key(*shapes_.texture(pass.targets[n]), false), .encodes_srgb = key.encodes_srgb});
    // With no input there is no alpha to keep, so a file gets what HLSL says. A snippet starts from opaque black.
    const bool has_none_to_keep = !shapes_.input() && layout.needs_input && !layout.ignores_alpha;
    const Alpha usual = effect_.reflection.computes_alpha || has_none_to_keep ? Alpha::Shader : Alpha::Source;
    const Alpha alpha = !draws_output ? Alpha::Shader : settings_.alpha == Alpha::Auto ? usual : settings_.alpha;
    if (alpha == Alpha::Opaque) key.alpha = TargetKey::Opaque;
    if (alpha == Alpha::Source) {
        const uint32_t source = alpha_texture();
        const bool has_alpha = shapes_.texture(source) && !layout.textures[source].is_words;
        key.alpha = TargetKey::Kept;
        key.kept_alpha = binding_of(source, has_alpha ? texture_key(source) : opaque_black);
    }
    return variant;
}

}  // namespace shd::graph
