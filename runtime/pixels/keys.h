#pragma once

#include "pixels/encoding.h"
#include "semantics/module.h"
#include "shd/image.hpp"

/// All that the code of a pass's reads and writes depends on. Sizes are uniforms, so they are not here.
namespace shd {

struct SamplerState {
    semantics::Filter filter = semantics::Filter::Linear;
    std::array<semantics::Address, 3> address{};
    std::array<float, 4> border{};
    semantics::Switch decodes_srgb{};               ///< in a variant, it is settled
    std::optional<semantics::Filter> min_filter{};  ///< only a texture with levels takes it

    bool operator==(const SamplerState&) const = default;
};

/// How the numbers of a shader stand to the bytes of a picture.
struct PixelKey {
    Format format = Format::Rgba;
    ColourEncoding encoding{};
    ColourEncoding working_space{};
    Siting siting = Siting::Left;
    bool is_interlaced = false;
    bool filters_chroma = false;  ///< rather than repeating and averaging it
    bool dithers = false;

    bool operator==(const PixelKey&) const = default;
};

/// How a shader sees a texture.
struct TextureKey {
    bool is_set = false;  ///< otherwise it reads as black
    PixelKey pixels{};
    bool clamps = false;
    bool clamps_alpha = false;
    bool premultiplies = false;
    std::array<int32_t, 2> column_strides{};  ///< of sand128's planes
    float alpha_if_unset = 0;

    bool operator==(const TextureKey&) const = default;
};

/// A texture as one pass has it.
struct TextureBinding {
    TextureKey key{};
    uint32_t first_plane = 0;
    uint32_t size_offset = 0;  ///< among the uniforms
    /// The first of four planes that hold each texel as the shader sees it, if there are such.
    std::optional<uint32_t> decoded{};
    /// The first of the four planes of its atlas, which has the levels from 1 to `last_level`.
    uint32_t mipmaps = 0;
    int last_level = 0;

    bool operator==(const TextureBinding&) const = default;
};

/// An alpha below this shows in 8 bits.
constexpr float least_opaque_alpha = 254.5F / 255;

/// How a pass's colour becomes pixels.
struct TargetKey {
    enum Alpha : uint8_t { Computed, Kept, Opaque };

    PixelKey pixels{};
    Alpha alpha = Computed;
    TextureBinding kept_alpha{};
    bool is_premultiplied = false;
    bool encodes_srgb = false;
    /// Which NaN an operation gives depends on the order of its operands, so a store of floats makes them all one.
    bool unifies_nans = true;
    /// A counter for the pixels that are not opaque.
    std::optional<uint32_t> transparency_counter{};

    bool operator==(const TargetKey&) const = default;
};

struct Variant {
    std::vector<TextureBinding> textures{};
    std::vector<SamplerState> samplers{};
    std::optional<TargetKey> target{};      ///< without one, words are stored as they are
    std::vector<TargetKey> more_targets{};  ///< for the colours after the first; none is subsampled

    bool operator==(const Variant&) const = default;
};

}  // namespace shd
