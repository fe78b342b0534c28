#pragma once

#include "pixels/addressing.h"

namespace shd {

using Rgba = std::array<ir::Term, 4>;

/// Emits the loads and the arithmetic that read one texture.
class TextureReader {
public:
    TextureReader(ir::Builder& out, const semantics::Module& module, uint32_t texture, const Reading& reading);

    /// With `codes`, integer formats come as stored, not scaled to 0..1.
    Rgba sample(ir::Term u, ir::Term v, const SamplerState& sampler, bool codes, const ZeroOracle& is_zero);
    /// Gives zeros outside the texture.
    Rgba fetch(ir::Term x, ir::Term y, bool codes);

private:
    ir::Term size(uint32_t axis);
    Rgba filter(const Footprint& across, const Footprint& down, const std::array<float, 4>& border, bool codes);
    Rgba texel(const Tap& x, const Tap& y, const std::array<float, 4>& border);
    Rgba blend(const Rgba& first, const Rgba& second, ir::Term weight) const;
    Rgba zeros();
    float full_scale() const;

    ir::Builder& out_;
    uint32_t size_offset_;
    uint32_t first_plane_;
    Reading reading_;
};

}  // namespace shd
