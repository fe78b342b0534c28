#pragma once

#include "hosts/package.h"
#include "semantics/checker.h"

namespace shd {

/// A source in which to look for signs of a host. Its tokens are preprocessed, unless that fails without the host.
struct DetectionInput {
    std::string_view text;  ///< the main file, with its comments
    std::span<const syntax::Token> tokens;

    /// Whether these tokens stand in a row somewhere, in any letter case if they are not the first.
    bool has(std::initializer_list<std::string_view> sequence) const;
};

struct Evidence {
    /// Only words that the host itself defines are certain; a comment may have come along with a port.
    enum Strength : uint8_t { None, Doubtful, Likely, Strong, Certain };

    Strength strength = None;
    std::string reason{};
};

using Defines = decltype(CompileOptions::defines);

/// One program's conventions for shaders.
struct HostRules {
    Evidence (*recognise)(const DetectionInput& source);
    /// Adjusts the language, and returns what the host declares before the user's source.
    std::string_view (*prepare)(const DetectionInput& source, semantics::Dialect& dialect);
    /// Amends the native layout.
    void (*bind)(LayoutBuilder& builder);
    /// What it defines for a frame of this shape, which takes a compilation of its own.
    Defines (*macros)(const Shape& frame) = nullptr;
    /// A host of GLSL has this in place of `prepare` and `bind`.
    Package (*unpack)(const Unpacker& source) = nullptr;
    /// Its files act as one where they stand next to each other, and are compiled for each input, output and parameter.
    bool joins_neighbours = false;
};

inline std::string_view declares_nothing(const DetectionInput& /*source*/, semantics::Dialect& /*dialect*/) {
    return {};
}

#define SHD_HOST(Name, NAME, name) extern const HostRules name##_host;
#include "shd/hosts.def"
#undef SHD_HOST

const HostRules& rules_of(Host host);

/// The host with the strongest evidence, and that evidence.
std::pair<Host, Evidence> recognise_host(const DetectionInput& source);

/// `bind` is the host's, or its package's.
BindingLayout build_layout(Host host, const std::function<void(LayoutBuilder&)>& bind, LayoutBuilder builder);

}  // namespace shd
