#pragma once

#include "graph/build.h"

namespace shd::graph {

/// Whether the output is sure to be opaque, in every frame that has these parameters and these formats.
bool is_opaque(const Chain& chain, Settings settings, Oracle& oracle);

}  // namespace shd::graph
