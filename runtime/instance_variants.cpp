// The part of `Instance` that decides how each picture is read and written.
#include "fault.h"
#include "instance.h"

namespace shd {

using Role = Texture::Role;

constexpr Reading opaque_black{.alpha_if_unset = 1};

void Instance::choose_spaces(const Shape& output, const RunOptions& options) {
    const Contract& contract = effect_->contract;
    Shape model = input() ? input()->shape : output;
    // A shader that only moves pixels is right in any space, so it takes the cheapest.
    const bool sees_yuv =
        contract.space == Space::Yuv || (contract.space == Space::Planes && !is_one_plane_ && coding_of(model).is_yuv);
    if (contract.space == Space::Yuv && contract.output_format) {
        if (!coding_of(model).is_yuv) model.tags = output.tags;
        model.format = *contract.output_format;
    }
    seen_ = sees_yuv ? yuv_coding_of(model) : Coding{};

    const bool has_choice =
        !options.chroma && !contract.repeats_chroma && input() && traits_of(output.format).subsampling != Traits::None;
    repeats_chroma_ =
        contract.repeats_chroma || (has_choice && only_moves_samples(output) &&
                                    (effect_->orientation || reads_own_pixels(output, limits_of(options))));
}

/// The effect's own targets hold whatever numbers the shader gives them.
Layout Instance::layout_of(const Shape& shape, bool is_outside, const RunOptions& options) const {
    Layout layout{shape.format, coding_of(shape), is_outside ? seen_ : Coding{}};
    if (is_one_plane_ && traits_of(shape.format).model == Traits::Gray)
        layout.coding = {false, shape.format == floats ? 1 : layout.coding.bits};
    if (traits_of(shape.format).subsampling == Traits::None) return layout;
    layout.siting = shape.tags.siting;
    layout.is_interlaced = shape.tags.scan != Scan::Progressive;
    layout.filters_chroma = options.chroma ? options.chroma == Filter::Linear : !repeats_chroma_;
    return layout;
}

Reading Instance::reading_of(uint32_t texture, const RunOptions& options) const {
    const Contract& contract = effect_->contract;
    const Contract::Texture& use = contract.textures[texture];
    const std::optional<ImageView>& picture = textures_[texture].picture;
    const std::string& name = effect_->module.textures[texture].name;
    const bool is_function = effect_->passes[0].kind == Effect::Pass::MapsArrays;  // which has only textures
    if (!picture && (use.role == Role::Extra || (use.role == Role::Input && is_function)) && !use.is_optional)
        reject("the shader reads the texture '{}', which has not been set", name);
    if (!picture && (use.role == Role::Input || use.role == Role::PreviousInput)) {
        if (contract.needs_input) reject("the shader filters a picture, but there is no input");
        return opaque_black;
    }
    if (!picture) return {};
    if (use.is_words) return {true, {words, {false, 32}}};

    const bool is_outside = use.role != Role::Target;
    Reading reading{true, layout_of(picture->shape, is_outside, options), is_outside && contract.clamps_input,
                    is_outside && contract.is_premultiplied};
    reading.clamps_alpha = reading.clamps && !contract.hands_on_alpha;
    if (use.role == Role::Extra && !options.chroma && (!input() || picture->shape != input()->shape))
        reading.layout.filters_chroma = true;
    for (size_t n = 0; n < 2 && picture->shape.format == Format::Sand128; ++n)
        reading.column_strides[n] = static_cast<int32_t>(picture->planes[n].stride);
    return reading;
}

void Instance::choose_variant(const Effect::Pass& pass, const Shape& target, const RunOptions& options) {
    const Contract& contract = effect_->contract;
    const bool draws_output = pass.kind == Effect::Pass::DrawsOutput;
    variant_.stores_colour = pass.kind != Effect::Pass::MapsArrays;
    variant_.textures.assign(textures_.size(), {});
    for (const uint32_t n : pass.reads) variant_.textures[n] = reading_of(n, options);

    Writing& writing = variant_.target = {layout_of(target, draws_output, options)};
    writing.encodes_srgb = contract.passes[pass.number].encodes_srgb.is_on_with(words_);
    writing.is_premultiplied = draws_output && contract.is_premultiplied;
    const Alpha usual = effect_->reflection.computes_alpha ? Alpha::Shader : Alpha::Source;
    const Alpha alpha = !draws_output ? Alpha::Shader : options.alpha == Alpha::Auto ? usual : options.alpha;
    if (alpha == Alpha::Opaque) writing.alpha = Writing::Opaque;
    if (alpha == Alpha::Source) {
        const std::optional<uint32_t>& other = effect_->alpha_source;
        const uint32_t source = other && textures_[*other].picture ? *other : effect_->input;
        writing.alpha = Writing::Kept;
        writing.alpha_texture = source;
        writing.alpha_reading = textures_[source].picture && !contract.textures[source].is_words
                                    ? reading_of(source, options)
                                    : opaque_black;
    }

    variant_.samplers = contract.samplers;
    for (SamplerState& sampler : variant_.samplers) {
        sampler.decodes_srgb = {sampler.decodes_srgb.is_on_with(words_)};
        if (options.filter) sampler.filter = static_cast<semantics::Filter>(*options.filter);
        if (options.address) sampler.address.fill(static_cast<semantics::Address>(*options.address));
    }
}

}  // namespace shd
