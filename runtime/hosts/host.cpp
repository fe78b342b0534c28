#include "hosts/host.h"

#include <algorithm>

namespace shd {
namespace {

/// Where the evidence is as strong, the earlier one wins.
constexpr std::array hosts{&native_host, &virtualdub_host, &obs_host, &mpc_host, &wpf_host};

}  // namespace

bool DetectionInput::has(std::initializer_list<std::string_view> sequence) const {
    for (size_t at = 0; at + sequence.size() <= tokens.size(); ++at)
        if (tokens[at].is(*sequence.begin()) && std::equal(sequence.begin(), sequence.end(), &tokens[at],
                                                           [](std::string_view wanted, const syntax::Token& token) {
                                                               return syntax::equal_ignoring_case(wanted, token.text);
                                                           }))
            return true;
    return false;
}

const HostRules& rules_of(Host host) {
    return **std::find_if(hosts.begin(), hosts.end(), [&](const HostRules* rules) { return rules->host == host; });
}

std::string_view name_of(Host host) {
    return host == Host::Auto ? "auto" : host > Host::Obs ? "" : rules_of(host).name;
}

std::pair<const HostRules*, Evidence> recognise_host(const DetectionInput& source) {
    std::pair<const HostRules*, Evidence> best{&native_host, {}};
    for (const HostRules* host : hosts)
        if (Evidence evidence = host->recognise(source); evidence.strength > best.second.strength)
            best = {host, std::move(evidence)};
    return best;
}

BindingLayout build_layout(const HostRules& host, LayoutBuilder builder) {
    native_host.bind(builder);
    if (&host != &native_host) host.bind(builder);
    builder.choose_input();
    if (&host == &native_host) return std::move(builder.layout);
    // At home these shaders saw 8-bit pictures, and a texture that nobody had set was no error.
    builder.layout.clamps_input = true;
    for (BindingLayout::Texture& texture : builder.layout.textures) texture.is_optional = true;
    return std::move(builder.layout);
}

}  // namespace shd
