#pragma once

#include "pixels/coding.h"
#include "semantics/module.h"
#include "shd/image.hpp"

namespace shd {

struct SamplerState {
    semantics::Filter filter = semantics::Filter::Linear;
    std::array<semantics::Address, 2> address{};
    std::array<float, 4> border{};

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
    bool is_set = false;  ///< otherwise it reads as zeros
    Layout layout{};
    bool clamps = false;
    bool premultiplies = false;
    std::array<int32_t, 2> column_strides{};  ///< of sand128's planes

    bool operator==(const Reading&) const = default;
};

/// How a pass's colour becomes pixels.
struct Writing {
    enum Alpha : uint8_t { Computed, OfInput, Opaque };

    Layout layout{};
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
    bool stores_colour = true;  ///< otherwise words, as they are

    bool operator==(const Variant&) const = default;
};

}  // namespace shd
