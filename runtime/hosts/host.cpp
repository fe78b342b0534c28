#include "hosts/host.h"

#include <algorithm>

namespace shd {
namespace {

/// Where the evidence is as strong, the earlier one wins.
constexpr std::array hosts{&native_host, &virtualdub_host, &obs_host, &mpc_host, &wpf_host};

}  // namespace

bool Clues::has(std::initializer_list<std::string_view> sequence) const {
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

std::pair<const HostRules*, Evidence> recognise_host(const Clues& clues) {
    std::pair<const HostRules*, Evidence> best{&native_host, {}};
    for (const HostRules* host : hosts)
        if (Evidence evidence = host->recognise(clues); evidence.strength > best.second.strength)
            best = {host, std::move(evidence)};
    return best;
}

Contract negotiate(const HostRules& host, Negotiation deal) {
    native_host.bind(deal);
    if (&host != &native_host) host.bind(deal);
    deal.choose_input();
    if (&host == &native_host) return std::move(deal.contract);
    // At home these shaders saw 8-bit pictures, and a texture that nobody had set was no error.
    deal.contract.clamps_input = true;
    for (Contract::Texture& texture : deal.contract.textures) texture.is_optional = true;
    return std::move(deal.contract);
}

}  // namespace shd
