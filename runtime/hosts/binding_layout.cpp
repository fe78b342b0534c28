#include "hosts/binding_layout.h"

#include <algorithm>
#include <cmath>

#include "syntax/names.h"

namespace shd {
namespace {

/// Why a texture might be the main input. The strongest reason comes first.
enum class Claim : uint8_t { NamedAndRead, InT0, InS0, Named, Declared, InOtherRegister, OnlyState };

/// Whether the source reads a texture as Direct3D 10 does, where a sampler is no more than a state.
bool reads_bare_textures(const semantics::Module& module) {
    std::vector<bool> has_sampler(module.textures.size());
    for (const semantics::Sampler& sampler : module.samplers) has_sampler[sampler.texture] = true;
    for (size_t n = 0; n < has_sampler.size(); ++n)
        if (module.textures[n].is_named && !has_sampler[n]) return true;
    return false;
}

Claim claim_of(const semantics::Module& module, uint32_t n, bool is_named_by_host) {
    const semantics::Texture& texture = module.textures[n];
    bool is_in_s0 = texture.binding == "s0";
    bool has_register = !texture.binding.empty();
    bool is_only_state = false;
    for (const semantics::Sampler& sampler : module.samplers) {
        if (sampler.texture != n) continue;
        is_in_s0 |= sampler.binding == "s0";
        has_register |= !sampler.binding.empty();
        is_only_state |= sampler.owns_texture && !texture.is_named;
    }
    if (is_named_by_host && texture.is_named) return Claim::NamedAndRead;
    if (texture.binding == "t0") return Claim::InT0;
    if (is_in_s0 && !(is_only_state && reads_bare_textures(module))) return Claim::InS0;
    if (is_named_by_host) return Claim::Named;
    if (is_only_state) return Claim::OnlyState;
    return has_register ? Claim::InOtherRegister : Claim::Declared;
}

}  // namespace

void LayoutBuilder::supply(std::string_view name, const Supplier& supplier) {
    for (size_t n = 0; n < module.uniforms.size(); ++n)
        if (module.uniforms[n].name == name) layout.uniforms[n].supplier = supplier;
}

const semantics::Uniform* LayoutBuilder::find_uniform(std::string_view name) const {
    const auto found = std::find_if(module.uniforms.begin(), module.uniforms.end(),
                                    [&](const semantics::Uniform& uniform) { return uniform.name == name; });
    return found != module.uniforms.end() ? &*found : nullptr;
}

std::optional<uint32_t> LayoutBuilder::find_texture(std::string_view name) const {
    // The user's declaration hides the host's.
    for (auto n = static_cast<uint32_t>(module.textures.size()); n-- > 0;)
        if (module.textures[n].name == name) return n;
    return std::nullopt;
}

uint32_t LayoutBuilder::target_named(std::string_view name, syntax::Location at) {
    auto texture = find_texture(name);
    if (!texture) texture = find_texture(syntax::unqualified(name));
    if (texture && !module.textures[*texture].is_buffer) {
        layout.textures[*texture].role = Texture::Role::Target;
        return *texture;
    }
    std::vector<std::string_view> names;
    for (const semantics::Texture& candidate : module.textures) names.push_back(candidate.name);
    diagnostics.stop(at, "the pass's target '{}' is not a texture{}", name,
                     texture ? "" : syntax::suggestion(name, names));
}

void LayoutBuilder::set_input(uint32_t texture) {
    for (BindingLayout::Texture& other : layout.textures)
        if (other.role == Texture::Role::Input) other.role = Texture::Role::Extra;
    layout.textures[texture].role = Texture::Role::Input;
}

void LayoutBuilder::insist_on_input(std::optional<uint32_t> texture) {
    for (BindingLayout::Texture& use : layout.textures) use.is_optional = true;
    if (texture) set_input(*texture);
}

void LayoutBuilder::choose_input() {
    std::optional<std::pair<Claim, uint32_t>> best;
    for (uint32_t n = 0; n < module.textures.size(); ++n) {
        const BindingLayout::Texture& use = layout.textures[n];
        if (use.cut || module.textures[n].is_volume) continue;
        if (use.role != Texture::Role::Input && (use.role != Texture::Role::Extra || use.is_optional)) continue;
        const Claim claim = claim_of(module, n, use.role == Texture::Role::Input);
        if (!best || claim < best->first) best = {claim, n};
    }
    if (best) set_input(best->second);
}

void LayoutBuilder::set_default_sampler(semantics::Filter filter, semantics::Address address) {
    layout.samplers.clear();
    for (const semantics::Sampler& sampler : module.samplers)
        layout.samplers.push_back({sampler.mag_filter.value_or(sampler.min_filter.value_or(filter)),
                                   {sampler.address[0].value_or(address), sampler.address[1].value_or(address),
                                    sampler.address[2].value_or(address)},
                                   sampler.border,
                                   sampler.decodes_srgb,
                                   sampler.min_filter});
}

uint32_t add_texture(semantics::Module& module, BindingLayout& layout, BindingLayout::Texture use) {
    layout.textures.push_back(std::move(use));
    module.textures.emplace_back().size_offset = static_cast<uint32_t>(module.words.size());
    module.words.resize(module.words.size() + 4);
    return static_cast<uint32_t>(module.textures.size() - 1);
}

double noise(int64_t seed) {
    auto bits = (static_cast<uint64_t>(seed) + 3) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9;
    return std::ldexp(static_cast<double>(bits >> 40), -24);
}

std::string text_of(const semantics::Annotations& annotations, std::string_view name) {
    const semantics::Annotation* found = find_annotation(annotations, name);
    return found != nullptr ? found->text : "";
}

std::optional<double> number_of(const semantics::Annotations& annotations, std::string_view name) {
    const semantics::Annotation* found = find_annotation(annotations, name);
    return found != nullptr && !found->numbers.empty() ? std::optional(found->numbers[0]) : std::nullopt;
}

std::optional<semantics::Annotation> copy_of(const semantics::Annotations& annotations, std::string_view name) {
    const semantics::Annotation* found = find_annotation(annotations, name);
    return found != nullptr ? std::optional(*found) : std::nullopt;
}

}  // namespace shd
