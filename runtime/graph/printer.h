#pragma once

#include "graph/schedule.h"

namespace shd::graph {

/// Such as "input Cb" or "blur.columns R".
std::string name_of(const Graph& graph, Buffer buffer);

/// Each stage with what it reads and writes. With a schedule, also the groups and how much of each buffer exists.
std::string to_text(const Graph& graph, const Schedule* schedule = nullptr);

}  // namespace shd::graph
