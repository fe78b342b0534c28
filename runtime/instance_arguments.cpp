// The part of `Instance` that takes and checks what the caller gives.
#include <fmt/format.h>

#include "fault.h"
#include "instance.h"
#include "parameters.h"

namespace shd {
namespace {

using Role = Texture::Role;

Size size_of(const Shape& shape) { return {static_cast<double>(shape.width), static_cast<double>(shape.height)}; }

bool overlap(const ImageView& a, const ImageView& b) {
    const auto extent = [](const ImageView& picture, int n) {
        const auto top = reinterpret_cast<uintptr_t>(picture.planes[n].data);
        const uintptr_t bottom = top + picture.planes[n].stride * (picture.shape.rows(n) - 1);
        return std::pair(std::min(top, bottom), std::max(top, bottom) + picture.shape.row_bytes(n));
    };
    for (int i = 0; i < a.shape.plane_count(); ++i)
        for (int j = 0; j < b.shape.plane_count(); ++j)
            if (extent(a, i).first < extent(b, j).second && extent(b, j).first < extent(a, i).second) return true;
    return false;
}

[[noreturn]] void reject_name(std::string_view what, std::string_view name,
                              const std::vector<std::string_view>& known) {
    const std::string hint = syntax::suggestion(name, known);
    fail(Error::Cause::UnknownName, "the shader has no {} '{}'{}", what, name,
         !hint.empty() || known.empty() ? hint : fmt::format("; it has {}", fmt::join(known, ", ")));
}

}  // namespace

void Instance::check_shape(const Shape& shape, std::string_view what, Error::Cause cause) {
    if (!shape.is_within_limits())
        fail(cause, "{} is {}x{}, but a picture has 1 to {} pixels a side and at most {} in all", what, shape.width,
             shape.height, largest_side, most_pixels);
}

void Instance::check_view(const ImageView& picture, std::string_view what, bool is_written) {
    const Shape& shape = picture.shape;
    check_shape(shape, what);
    if (shape.format > Format::Sand128) reject("{} has no known format", what);
    for (int n = 0; n < shape.plane_count(); ++n) {
        const auto [data, stride] = picture.planes[n];
        if (data == nullptr) reject("plane {} of {} has no data", n, what);
        const size_t least = n > 0 || is_written ? shape.row_bytes(n) : shape.least_stride();
        if (shape.rows(n) > 1 && static_cast<size_t>(std::abs(stride)) < least)
            reject("the stride of {} is {}, but its rows have {} bytes", what, stride, least);
        if (shape.format == Format::Sand128 && (stride <= 0 || stride % 2 != 0 || stride > INT32_MAX / shape.rows(n)))
            reject("the columns of {} are {} bytes apart, which must be even, positive and 2 GiB in all at most", what,
                   stride);
    }
}

void Instance::check_output(const MutableImageView& output) const {
    check_view(output, "the output", true);
    for (size_t n = 0; n < textures_.size(); ++n) {
        const Role role = effect_->contract.textures[n].role;
        if ((role == Role::Input || role == Role::Extra) && textures_[n].picture &&
            overlap(*textures_[n].picture, output))
            reject("the output overlaps a picture that the shader reads");
    }
}

size_t Instance::uniform_named(std::string_view name) const {
    const auto& uniforms = effect_->module.uniforms;
    for (size_t n = uniforms.size(); n-- > 0;)
        if (uniforms[n].name == name && name != "shd_size") return n;
    std::vector<std::string_view> known;
    for (const Parameter& parameter : effect_->reflection.parameters) known.push_back(parameter.name);
    reject_name("parameter", name, known);
}

const Parameter& Instance::parameter(std::string_view name) const {
    return effect_->contract.uniforms[uniform_named(name)].description;
}

void Instance::set_parameter(std::string_view name, std::span<const double> values) {
    const size_t n = uniform_named(name);
    const semantics::Uniform& uniform = effect_->module.uniforms[n];
    check_value(effect_->contract.uniforms[n].description, uniform.base, values);
    for (uint32_t i = 0; i < uniform.size; ++i)
        words_[uniform.offset + i] = to_word(values[i % values.size()], uniform.base);
    is_set_[n] = true;
}

void Instance::set_input(const ImageView& picture) {
    check_view(picture, "the input");
    set_picture(effect_->input, picture);
}

/// A sampler stands for its texture.
void Instance::set_texture(std::string_view name, const ImageView& picture) {
    const semantics::Module& module = effect_->module;
    std::vector<std::string_view> known;
    const auto tries = [&](std::string_view own_name, uint32_t texture) {
        const Role role = effect_->contract.textures[texture].role;
        if ((role != Role::Extra && role != Role::Input) || own_name.empty()) return false;
        if (own_name == name) set_picture(texture, picture);
        else if (std::find(known.begin(), known.end(), own_name) == known.end()) known.push_back(own_name);
        return own_name == name;
    };
    check_view(picture, name);
    for (auto n = static_cast<uint32_t>(module.textures.size()); n-- > 0;)
        if (tries(module.textures[n].name, n)) return;
    for (const semantics::Sampler& sampler : module.samplers)
        if (tries(sampler.name, sampler.texture)) return;
    reject_name("texture", name, known);
}

void Instance::set_time(int64_t frame, double seconds) {
    now_.frame = frame;
    now_.seconds = seconds;
}

void Instance::set_picture(uint32_t texture, const std::optional<ImageView>& picture) {
    textures_[texture].picture = picture;
    ImageView seen = picture.value_or(ImageView{});
    if (picture && effect_->contract.textures[texture].is_words)
        seen.shape = {static_cast<int>(seen.shape.least_stride() / 4), seen.shape.rows(0), words};
    if (picture && seen.shape.width == 0) reject("a row of the picture is shorter than the word that the shader reads");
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
