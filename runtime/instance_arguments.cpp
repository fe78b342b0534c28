// The part of `Instance` that takes and checks what the caller gives.
#include "fault.h"
#include "instance.h"
#include "parameters.h"
#include "views.h"

namespace shd {
namespace {

using Role = Texture::Role;

Size size_of(const Shape& shape) { return {static_cast<double>(shape.width), static_cast<double>(shape.height)}; }

}  // namespace

void Instance::give_picture(uint32_t texture, const ImageView& picture) {
    set_picture(texture, picture);
    textures_[texture].given = picture;
}

void Instance::gather_pictures(std::span<const Memory> written, const Task& task) {
    if (!task.needs_pixels()) return;
    move_to(task.engine.device);
    for (uint32_t n = 0; n < textures_.size(); ++n) {
        TextureState& state = textures_[n];
        if (!state.given) continue;
        const bool needs_copy = device_of(*state.given) != device_ || overlaps(*state.given, written);
        if (needs_copy) state.own.assign(*state.given, device_, task.options.threads);
        set_picture(n, needs_copy ? ImageView(state.own.view()) : state.given);
    }
}

size_t Instance::uniform_named(std::string_view name) const {
    const auto& uniforms = effect_->module.uniforms;
    for (size_t n = uniforms.size(); n-- > 0;)
        if (uniforms[n].name == name && name != "shd_size") return n;
    std::vector<std::string_view> known;
    for (const Parameter& parameter : effect_->reflection.parameters) known.push_back(parameter.name);
    reject_name("the shader has no parameter", name, known);
}

/// A copy, or that of another shader, goes by its name.
size_t Instance::uniform_of(const Parameter& parameter) const {
    const std::vector<Parameter>& own = effect_->reflection.parameters;
    const bool is_own = !std::less{}(&parameter, own.data()) && std::less{}(&parameter, own.data() + own.size());
    return is_own ? effect_->uniform_of_parameter[&parameter - own.data()] : uniform_named(parameter.name);
}

std::vector<double> Instance::value_of(size_t n) const {
    const semantics::Uniform& uniform = effect_->module.uniforms[n];
    std::vector<double> values(uniform.size);
    for (uint32_t i = 0; i < uniform.size; ++i) values[i] = to_number(words_[uniform.offset + i], uniform.base);
    return values;
}

void Instance::set_uniform(size_t n, std::span<const double> values) {
    const semantics::Uniform& uniform = effect_->module.uniforms[n];
    check_value(effect_->contract.uniforms[n].description, uniform.base, values);
    for (uint32_t i = 0; i < uniform.size; ++i)
        words_[uniform.offset + i] = to_word(values[i % values.size()], uniform.base);
    is_set_[n] = true;
}

void Instance::set_input(const ImageView& picture) {
    check_view(picture, "the input");
    give_picture(effect_->input, picture);
}

/// A sampler stands for its texture.
void Instance::set_texture(std::string_view name, const ImageView& picture) {
    const semantics::Module& module = effect_->module;
    std::vector<std::string_view> known;
    const auto tries = [&](std::string_view own_name, uint32_t texture) {
        const Contract::Texture& use = effect_->contract.textures[texture];
        if ((use.role != Role::Extra && use.role != Role::Input) || use.cut || own_name.empty()) return false;
        if (own_name == name) give_picture(texture, picture);
        else if (texture != effect_->alpha_source && std::find(known.begin(), known.end(), own_name) == known.end())
            known.push_back(own_name);
        return own_name == name;
    };
    check_view(picture, name);
    for (auto n = static_cast<uint32_t>(module.textures.size()); n-- > 0;)
        if (tries(module.textures[n].name, n)) return;
    for (const semantics::Sampler& sampler : module.samplers)
        if (tries(sampler.name, sampler.texture)) return;
    reject_name("the shader has no texture", name, known);
}

void Instance::set_time(int64_t frame, double seconds) {
    now_.frame = frame;
    now_.seconds = seconds;
}

void Instance::set_picture(uint32_t texture, const std::optional<ImageView>& picture) {
    ImageView seen = picture.value_or(ImageView{});
    if (picture && effect_->contract.textures[texture].is_words)
        seen.shape = {static_cast<int>(seen.shape.least_stride() / 4), seen.shape.rows(0), words};
    if (picture && seen.shape.width == 0)
        fail(Error::Cause::Shader, "'{}' is read as words, but its rows have fewer than 4 bytes",
             effect_->module.textures[texture].name);
    textures_[texture].picture = picture;
    const Size size = sizes_[texture] = size_of(seen.shape);
    uint32_t* word = &words_[effect_->module.textures[texture].size_offset];
    for (const double number : {size.width, size.height, 1 / size.width, 1 / size.height})
        *word++ = to_word(picture ? number : 0, syntax::Base::Float);
    for (int n = 0; picture && n < seen.shape.plane_count(); ++n)
        sources_[ir::first_plane_of(texture) + n] = plane_of(seen, n);
}

void Instance::supply_uniforms(const Shape& output, const Shape& target) {
    const Shape& first = input() ? input()->shape : output;
    now_.input = size_of(first);
    now_.output = size_of(output);
    now_.target = size_of(target);
    now_.levels = levels_of(yuv_coding_of(first));
    for (size_t n = 0; n < is_set_.size(); ++n) {
        const Supplier& supplier = effect_->contract.uniforms[n].supplier;
        if (!supplier || is_set_[n]) continue;
        const semantics::Uniform& uniform = effect_->module.uniforms[n];
        const Numbers numbers = supplier(now_);
        for (uint32_t i = 0; i < std::min<size_t>(uniform.size, numbers.size()); ++i)
            words_[uniform.offset + i] = to_word(numbers[i], uniform.base);
    }
}

}  // namespace shd
