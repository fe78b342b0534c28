#pragma once

#include "graph/build.h"
#include "graph/shapes.h"

namespace shd::graph {

/// Decides how the passes of one link read and write each picture.
class VariantChooser {
public:
    /// With `is_one_plane`, the pictures are single planes of the link's real ones.
    VariantChooser(const Effect& effect, LinkShapes& shapes, const Settings& settings, bool is_one_plane,
                   Oracle& oracle);

    /// The textures lack their planes, which only the graph knows.
    Variant variant_of(const CompiledPass& pass, const Shape& target, uint32_t scope) const;
    /// The texture whose alpha is kept, if the shader's own does not count.
    uint32_t alpha_texture() const;

private:
    PixelKey pixel_key(const Shape& shape, bool is_outside) const;
    bool is_laid_out_as_input(Shape shape) const;
    TextureKey texture_key(uint32_t texture) const;
    TextureBinding binding_of(uint32_t texture, const TextureKey& key) const;

    const Effect& effect_;
    const LinkShapes& shapes_;
    const Settings& settings_;
    bool is_one_plane_;
    Oracle& oracle_;
    ColourEncoding working_space_;
    bool repeats_chroma_ = false;  ///< of pictures that are laid out as the input
};

}  // namespace shd::graph
