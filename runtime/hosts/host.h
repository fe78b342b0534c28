#pragma once

#include "hosts/binding_layout.h"
#include "semantics/checker.h"

namespace shd {

/// A source after preprocessing, in which to look for signs of a host.
struct DetectionInput {
    std::string_view text;  ///< the main file, with its comments
    std::span<const syntax::Token> tokens;

    /// Whether these tokens stand in a row somewhere, in any letter case if they are not the first.
    bool has(std::initializer_list<std::string_view> sequence) const;
};

struct Evidence {
    enum Strength : uint8_t { None, Doubtful, Likely, Certain };

    Strength strength = None;
    std::string reason{};
};

/// One program's conventions for shaders.
struct HostRules {
    Host host;
    std::string_view name;
    Evidence (*recognise)(const DetectionInput& source);
    /// Adjusts the language, and returns what the host declares before the user's source.
    std::string_view (*prepare)(const DetectionInput& source, semantics::Dialect& dialect);
    /// Amends the native layout.
    void (*bind)(LayoutBuilder& builder);
};

inline std::string_view declares_nothing(const DetectionInput& /*source*/, semantics::Dialect& /*dialect*/) {
    return {};
}

extern const HostRules native_host;
extern const HostRules mpc_host;
extern const HostRules wpf_host;
extern const HostRules virtualdub_host;
extern const HostRules obs_host;

const HostRules& rules_of(Host host);

/// The host with the strongest evidence, and that evidence.
std::pair<const HostRules*, Evidence> recognise_host(const DetectionInput& source);

BindingLayout build_layout(const HostRules& host, LayoutBuilder builder);

}  // namespace shd
