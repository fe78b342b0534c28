#pragma once

#include "graph/graph.h"

namespace shd::graph {

/// Adds the stages that make levels 1 to `last_level` of a picture, as `reader` sees it in `texture`, and gives the
/// atlas.
uint32_t add_mipmaps(Graph& graph, const Stage& reader, uint32_t texture, const Picture& picture, int last_level);

}  // namespace shd::graph
