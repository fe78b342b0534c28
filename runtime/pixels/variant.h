#pragma once

#include "pixels/coding.h"
#include "semantics/module.h"
#include "shd/image.hpp"

namespace shd {

struct SamplerState {
    semantics::Filter filter = semantics::Filter::Linear;
    std::array<semantics::Address, 2> address{};
    std::array<float, 4> border{};
    semantics::Switch decodes_srgb{};  ///< in a variant, it is settled

    bool operator==(const SamplerState&) const = default;
};

/// How the numbers of a shader stand to the bytes of a picture.
struct Layout {
    Format format = Format::Rgba;
    Coding coding{};
    Coding seen{};
    Siting siting = Siting::Left;
    bool is_interlaced = false;
    bool filters_chroma = false;  ///< rather than repeating and averaging it

    bool operator==(const Layout&) const = default;
};

/// How a shader sees a texture.
struct Reading {
    bool is_set = false;  ///< otherwise it reads as black
    Layout layout{};
    bool clamps = false;
    bool premultiplies = false;
    std::array<int32_t, 2> column_strides{};  ///< of sand128's planes
    bool clamps_alpha = false;
    float alpha_if_unset = 0;

    bool operator==(const Reading&) const = default;
};

/// How a pass's colour becomes pixels.
struct Writing {
    enum Alpha : uint8_t { Computed, Kept, Opaque };

    Layout layout{};
    Alpha alpha = Computed;
    uint32_t alpha_texture = 0;  ///< whose alpha is kept
    Reading alpha_reading{};
    bool is_premultiplied = false;
    bool encodes_srgb = false;

    bool operator==(const Writing&) const = default;
};

/// All that the code of a pass's reads and writes depends on. Sizes are uniforms, so they are not here.
struct Variant {
    std::vector<Reading> textures;
    std::vector<SamplerState> samplers;
    Writing target;
    bool stores_colour = true;  ///< otherwise words, as they are

    bool operator==(const Variant&) const = default;
};

}  // namespace shd
