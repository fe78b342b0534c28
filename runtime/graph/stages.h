#pragma once

#include "graph/variants.h"
#include "image/formats.h"

namespace shd::graph {

/// A picture of the graph as a pass sees it: whole, or one plane as a picture of its own.
struct View {
    uint32_t picture = 0;
    Shape shape;
    int plane = -1;

    View plane_alone(int n) const {
        View alone{picture, shd::plane_alone(shape, n), n};
        alone.shape.tags.scan = shape.tags.scan;
        alone.shape.tags.colours = shape.tags.colours;
        return alone;
    }
    Buffer buffer(int n) const { return {picture, static_cast<uint8_t>(std::max(plane, 0) + n)}; }
};

/// By texture.
using Views = std::vector<std::optional<View>>;

/// One run of an effect's passes: for a link, for one of its planes, or to convert its format.
struct Part {
    const Effect& effect;
    std::optional<uint32_t> link;
    std::string name;
    Views views;
    View output;
    Settings settings;
    PlaneGeometry plane{};
    bool is_ahead = false;  ///< it works on the next frame

    LinkShapes shapes(Oracle& oracle) const;
};

/// Adds pictures to a graph, and the stages of an effect's passes.
class StageBuilder {
public:
    StageBuilder(const Chain& chain, Graph& graph, Oracle& oracle) : chain_(chain), graph_(graph), oracle_(oracle) {}

    View add(Picture picture);
    void carry(const View& view, Slot to, bool hands_over = false);
    /// Returns the pictures of its textures, as they are in the end.
    Views add_passes(Part part);

private:
    void keep_whole(const View& view);
    void settle_cuts(Part& part);
    void reduce(Stage pass, const Shape& drawn, const Part& part, uint32_t texture);
    ir::Program program_of(const Part& part, const PassCode& code, const Shape& target, uint32_t scope);
    Stage stage_of(const Part& part, const CompiledPass& pass, const Shape& target, uint32_t scope,
                   const VariantChooser& chooser);
    void connect_mipmaps(Stage& stage, const Part& part);
    Stage counting_transparency(Stage stage, const Part& part);
    void draw(Stage pass, const View& target, bool dithers = false);

    /// The mipmaps of a picture, as some shader sees it.
    struct Atlas {
        Buffer of;
        TextureKey key;
        int last_level = 0;
        uint32_t picture = 0;
    };

    const Chain& chain_;
    Graph& graph_;
    Oracle& oracle_;
    std::vector<Atlas> atlases_;
};

}  // namespace shd::graph
