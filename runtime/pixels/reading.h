#pragma once

#include "image/formats.h"
#include "pixels/addressing.h"
#include "pixels/cube_map.h"
#include "pixels/keys.h"

namespace shd {

/// Emits the loads and the arithmetic that read one texture.
class TextureReader {
public:
    TextureReader(ir::Builder& out, const TextureBinding& texture);
    /// Of planes of floats, which hold a picture of `size` from the row `top` on. These are integers.
    TextureReader(ir::Builder& out, uint32_t first_plane, const std::array<ir::Term, 2>& size,
                  std::optional<ir::Term> top = {});

    /// With `codes`, the result is integers as stored, and the filter must be `Point`.
    Rgba sample(ir::Term u, ir::Term v, const SamplerState& sampler, bool codes, const ZeroOracle& is_zero);

    /// Of a picture that has `depth` slices, one below the other.
    Rgba sample_volume(const std::array<ir::Term, 3>& at, ir::Term depth, const SamplerState& sampler,
                       const ZeroOracle& is_zero);

    /// Of a picture that has the six faces of a cube, one below the other.
    Rgba sample_cube(const Direction& direction, const SamplerState& sampler);

    /// Gives zeros outside the texture.
    Rgba fetch(ir::Term x, ir::Term y, bool codes, bool decodes_srgb, const ZeroOracle& is_zero);

    /// One of its mipmaps, which must exist.
    TextureReader level(ir::Term number);

private:
    using Footprints = std::array<Footprint, 2>;

    ir::Term size(uint32_t axis);
    ir::Term own(uint32_t axis);
    Rgba blank(bool codes);
    Rgba read(const Footprints& pixels, bool codes);
    Rgba read_with(const SamplerState& sampler, const Footprints& pixels);
    Rgba read_linear_light(const Footprints& pixels);
    Rgba with_border(Rgba colour, const Footprints& pixels, const std::array<float, 4>& border) const;
    Footprints on_chroma(Footprints pixels, bool is_filtered);
    ir::Term filter(size_t component, const Footprints& samples);
    ir::Term alpha_of_sample(ir::Term x, ir::Term y);
    template <class Read> Rgba interpolate_taps(const Footprint& axis, const Read& read_tap) const;
    ir::Term blend(ir::Term first, ir::Term second, ir::Term weight) const;
    ir::Term number(size_t component, ir::Term x, ir::Term y);
    ir::Term code(size_t component, ir::Term x, ir::Term y);
    ir::Term v210_code(size_t component, ir::Term x, ir::Term y);

    ir::Builder& out_;
    uint32_t size_offset_;
    uint32_t first_plane_;
    std::optional<uint32_t> decoded_;
    uint32_t mipmaps_;
    std::optional<std::array<ir::Term, 2>> size_;  ///< if the uniforms do not have it
    std::optional<ir::Term> top_;
    TextureKey key_;
    const FormatInfo& format_;
};

}  // namespace shd
