#pragma once

#include "semantics/module.h"
#include "shd/image.hpp"

namespace shd {

struct SamplerState {
    semantics::Filter filter = semantics::Filter::Linear;
    std::array<semantics::Address, 2> address{};
    std::array<float, 4> border{};

    bool operator==(const SamplerState&) const = default;
};

/// How a shader sees a texture.
struct Reading {
    std::optional<Format> format;  ///< none if it is not set, and reads as zeros
    bool clamps = false;
    bool premultiplies = false;

    bool operator==(const Reading&) const = default;
};

/// How a pass's colour becomes pixels.
struct Writing {
    enum Alpha : uint8_t { Computed, OfInput, Opaque };

    Format format = Format::Rgba;
    Alpha alpha = Computed;
    bool is_premultiplied = false;

    bool operator==(const Writing&) const = default;
};

/// All that the code of a pass's reads and writes depends on. Sizes are uniforms, so they are not here.
struct Variant {
    std::vector<Reading> textures;
    std::vector<SamplerState> samplers;
    uint32_t input = 0;  ///< which texture that is
    Writing target;

    bool operator==(const Variant&) const = default;
};

}  // namespace shd
