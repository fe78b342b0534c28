#pragma once

#include "graph/graph.h"
#include "kernel/tables.h"

namespace shd::graph {

/// A condition of one stage that is settled outside some rectangle, as it is outside a logo or an inset picture.
struct Region {
    uint32_t stage = 0;
    ir::Value condition;
    bool value_outside = false;
    /// Over the columns, and over the rows: a table that is true for those of the rectangle.
    std::array<TableProgram, 2> sides;
};

/// None unless each frame stands by itself, and settling such a condition would save much of its stage.
std::optional<Region> find_region(const Graph& graph);

/// The graph with that condition settled, and rewritten again. It is right for all that does not depend on the
/// rectangle.
Graph outside_of(const Region& region, Graph graph);

/// Within the rectangle that graph sees values which are not the picture's. They must not be counted, nor decide
/// whether a loop ends.
bool can_draw_anywhere(const Graph& outside);

/// From the first word that is not zero to the last.
jit::Span hull_of(std::span<const uint32_t> side);

}  // namespace shd::graph
