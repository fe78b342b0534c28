#pragma once

#include <string>

#include "opencl/config.h"

namespace shd::jit::opencl {

/// OpenCL C 1.2 with one kernel, `draw`. Its arguments are: for each job, its tables and uniforms in one buffer, its
/// size, and its planes; with several jobs, their bounds; the first row of tiles; and if it has loops, their limit and
/// a word to set on meeting it.
std::string kernel_source(const Group& group, const Config& config);

}  // namespace shd::jit::opencl
