#pragma once

#include "graph/oracle.h"

/// A rewrite is a function from graph to graph. None changes a bit of the output of a stage that is not at
/// `Level::Fast`. `plan.cpp` puts them in order.
namespace shd::graph {

/// Gives a picture whose format is costly to read, and which is read many times, a stage that decodes it.
Graph decode_once(Graph graph);

/// Turns the reads and the colour of each stage into loads and stores.
Graph lower(Graph graph, Oracle& oracle);

/// Readers of a buffer that is constant, or a copy of another, get that constant or that other buffer instead.
Graph propagate_known_channels(Graph graph, Oracle& oracle);

/// Drops the stores that nothing loads, and the stages that are left with none.
Graph remove_unused(Graph graph);

/// Inlines a stage into its first reader, if that reads it at no other pixel than its own.
Graph fuse(Graph graph);

/// A stage that only counts, by some function of one byte, counts the bytes instead. The function then runs once for
/// each of the 256.
Graph count_bytes(Graph graph);

/// Chroma that is repeated over its pixels and then averaged is computed once, for each sample.
Graph cancel_resampling(Graph graph);

}  // namespace shd::graph
