#include "hosts/contract.h"

namespace shd {

void Negotiation::supply(std::string_view name, const Supplier& supplier) {
    for (size_t n = 0; n < module.uniforms.size(); ++n)
        if (module.uniforms[n].name == name) contract.uniforms[n].supplier = supplier;
}

std::optional<uint32_t> Negotiation::find_texture(std::string_view name) const {
    // The user's declaration hides the host's.
    for (auto n = static_cast<uint32_t>(module.textures.size()); n-- > 0;)
        if (module.textures[n].name == name) return n;
    return std::nullopt;
}

uint32_t Negotiation::target_named(std::string_view name, syntax::Location at) {
    const auto texture = find_texture(name);
    if (texture && !module.textures[*texture].is_buffer) {
        contract.textures[*texture].role = Texture::Role::Target;
        return *texture;
    }
    std::vector<std::string_view> names;
    for (const semantics::Texture& candidate : module.textures) names.push_back(candidate.name);
    diagnostics.stop(at, "the pass's target '{}' is not a texture{}", name,
                     texture ? "" : syntax::suggestion(name, names));
}

void Negotiation::set_input(uint32_t texture) {
    for (Contract::Texture& other : contract.textures)
        if (other.role == Texture::Role::Input) other.role = Texture::Role::Extra;
    contract.textures[texture].role = Texture::Role::Input;
}

void Negotiation::set_input_by_register() {
    for (uint32_t n = 0; n < module.textures.size(); ++n)
        if (const semantics::Texture& texture = module.textures[n];
            texture.binding == "t0" || (texture.binding == "s0" && texture.is_named))
            return set_input(n);
}

void Negotiation::set_default_sampler(semantics::Filter filter, semantics::Address address) {
    contract.samplers.clear();
    for (const semantics::Sampler& sampler : module.samplers)
        contract.samplers.push_back({sampler.filter.value_or(filter),
                                     {sampler.address[0].value_or(address), sampler.address[1].value_or(address)},
                                     sampler.border});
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
