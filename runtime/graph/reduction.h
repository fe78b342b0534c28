#pragma once

#include "graph/graph.h"
#include "hosts/binding_layout.h"

namespace shd::graph {

/// Adds the stages that reduce `values`, which the last stage has drawn, to `result`, which has one pixel. Both are
/// planes of floats. The total lacks its name.
Total add_reduction(Graph& graph, uint32_t values, BindingLayout::Reduce kind, uint32_t result);

}  // namespace shd::graph
