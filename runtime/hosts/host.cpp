#include "hosts/host.h"

#include <algorithm>

#include "base/fault.h"

namespace shd {
namespace {

struct Registered {
    std::string_view name;
    const HostRules* rules;
};

constexpr std::array registry{
    Registered{"auto", &native_host},
#define SHD_HOST(Name, NAME, name) Registered{#name, &name##_host},
#include "shd/hosts.def"
#undef SHD_HOST
};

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
    check_choice(host, static_cast<Host>(registry.size() - 1), "host");
    return *registry[static_cast<size_t>(host)].rules;
}

std::string_view name_of(Host host) {
    return static_cast<size_t>(host) < registry.size() ? registry[static_cast<size_t>(host)].name : "";
}

/// Where the evidence is as strong, the earlier one wins.
std::pair<Host, Evidence> recognise_host(const DetectionInput& source) {
    std::pair<Host, Evidence> best{Host::Native, {}};
    for (size_t n = 1; n < registry.size(); ++n)
        if (Evidence evidence = registry[n].rules->recognise(source); evidence.strength > best.second.strength)
            best = {static_cast<Host>(n), std::move(evidence)};
    return best;
}

BindingLayout build_layout(Host host, const std::function<void(LayoutBuilder&)>& bind, LayoutBuilder builder) {
    native_host.bind(builder);
    // At home the others' shaders saw 8-bit pictures, and a texture that nobody had set was no error.
    const bool is_foreign = builder.layout.clamps_input = host != Host::Native;
    if (is_foreign) bind(builder);
    builder.choose_input();
    for (BindingLayout::Texture& texture : builder.layout.textures) texture.is_optional |= is_foreign;
    return std::move(builder.layout);
}

}  // namespace shd
