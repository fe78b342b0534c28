#pragma once

#include "semantics/intrinsics.h"
#include "semantics/module.h"
#include "semantics/tree.h"

namespace shd::semantics {

/// Emits the reads of one texture, and chooses among its levels. How texels lie in memory is settled much later.
class TextureAccess {
public:
    using Terms = std::span<const ir::Term>;

    /// The channels come as this `base`. Without a sampler it can only fetch.
    TextureAccess(ir::Builder& out, const Module& module, uint32_t texture, std::optional<uint32_t> sampler, Base base);

    /// The sizes of a level along `axes`, and then the number of levels, as floats.
    std::vector<ir::Term> sizes(uint32_t axes, std::optional<ir::Term> level) const;

    /// `choice` is what `lod` takes: nothing, a number, or the gradient across and then that downwards.
    Lanes sample(Dimensions dimensions, Terms place, Terms offset, Lod lod, Terms choice) const;
    Lanes gather(Terms place, Terms offset, uint32_t channel) const;
    /// A level may follow the coordinates.
    Lanes fetch(Dimensions dimensions, Terms position, Terms offset) const;

    /// Of a buffer: an index that is safe to use, and whether it is the one that was asked for.
    std::pair<ir::Term, ir::Term> buffer_index(ir::Term index) const;

private:
    using Texel = std::array<ir::Term, 4>;
    using Uv = std::array<ir::Term, 2>;

    ir::Term size(uint32_t component) const;
    std::array<ir::Term, 3> volume_size() const;
    ir::Term last_level() const;
    Uv moved(Uv uv, Terms offset, std::optional<ir::Term> level = {}) const;
    ir::Term level_of_detail(const Uv& uv, Lod lod, Terms choice) const;
    Texel sample_levels(const Uv& uv, Terms offset, ir::Term lod) const;
    Texel read(ir::Op op, std::initializer_list<ir::Term> operands, ir::Read::Filtering filtering) const;
    /// The same, of a place in the picture or in one of its mipmaps, as the sampler counts.
    Texel read_at(ir::Op op, const Uv& place, std::optional<ir::Term> level, ir::Read::Filtering filtering) const;
    template <class Then, class Else> Texel either(ir::Term condition, Then then, Else otherwise) const;
    Lanes lanes_of(const Texel& texel) const;

    ir::Builder& out_;
    const Texture& texture_;
    const Sampler* sampler_;
    ir::Read read_;
    Base base_;
};

}  // namespace shd::semantics
