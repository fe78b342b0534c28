#pragma once

#include "compile/chain.h"
#include "graph/oracle.h"

/// Shape inference: the size and the format of everything, from those of the pictures and from the shaders' formulas.
namespace shd::graph {

using OutputSize = std::optional<std::pair<int, int>>;

/// The shapes within one link.
class LinkShapes {
public:
    /// `known` has, by texture, the shapes of those that the link does not draw itself.
    LinkShapes(const Effect& effect, std::optional<uint32_t> link, std::vector<std::optional<Shape>> known,
               Oracle& oracle, const PlaneGeometry& plane = {});
    /// With the textures that the caller has given.
    LinkShapes(const Chain& chain, uint32_t link, const std::optional<Shape>& input, Oracle& oracle);

    const std::optional<Shape>& input() const { return textures_[effect_.input]; }
    const std::optional<Shape>& texture(uint32_t n) const { return textures_[n]; }
    uint32_t scope_of(const Shape& output, const Shape& target);

    /// None if there is no input, and the shader gives no size.
    std::optional<Shape> natural_output();
    /// Whether it turns its input so that width and height change places.
    bool swaps_sides();
    /// Whether it draws a frame for each field of its input.
    bool draws_fields();
    /// Whether it scales both sides alike, and cuts off what does not fit.
    bool crops();
    /// Whether each chroma sample of the output is one of the input's.
    bool only_moves_samples(const Shape& output);

    /// The size that a picture must have for a texture that is fitted.
    Shape fitted(uint32_t texture, const Shape& output);

    /// Gives the targets and the counters their shapes. What follows needs those.
    void size_targets(const Shape& output);
    Shape target_of(const CompiledPass& pass, const Shape& output);
    /// Whether each pixel of the output depends on no other of the input.
    bool is_pointwise(const Shape& output);

private:
    Shape resized(const std::optional<Extent>& extent, Shape base, uint32_t scope, std::string_view what);
    Formula::Numbers orientation();
    bool says(const std::optional<Formula>& formula, std::string_view what);
    Shape oriented_input();

    const Effect& effect_;
    std::optional<uint32_t> link_;
    std::vector<std::optional<Shape>> textures_;
    Oracle& oracle_;
    PlaneGeometry plane_;
};

/// For a shader that draws one plane of `output` from the same of `input`. One that `crops` shows only the middle.
PlaneGeometry geometry_of(const Shape& input, const Shape& output, int plane, bool crops);

std::optional<Shape> input_of(const Chain& chain, Oracle& oracle);

/// What each link draws, if the output has this size or else the chain's own. None if it needs a size and has none.
std::optional<std::vector<Shape>> infer_shapes(const Chain& chain, OutputSize size, Oracle& oracle);
/// The same for an output that is given.
std::vector<Shape> infer_shapes(const Chain& chain, const Shape& output, Oracle& oracle);

bool is_pointwise(const Chain& chain, std::span<const Shape> shapes, Oracle& oracle);
/// Whether chroma that is repeated on the way in and averaged on the way out loses nothing.
bool keeps_chroma_samples(const Chain& chain, std::span<const Shape> shapes, Oracle& oracle);

/// The link that draws a frame for each field, if one does.
std::optional<uint32_t> link_per_field(const Chain& chain, Oracle& oracle);

/// Runs `action`, and names the link in what it throws if the chain has others.
template <class Action> auto within_link(const Chain& chain, size_t link, Action action) try {
    return action();
} catch (Error& error) {
    if (chain.links.size() > 1 && error.cause <= Error::Cause::Argument)
        error.message.insert(0, chain.title_of(link) + ": ");
    throw;
}

}  // namespace shd::graph
