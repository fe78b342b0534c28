#pragma once

#include <string>

#include "opencl/plan.h"

namespace shd::jit::opencl {

/// OpenCL C 1.2 with one kernel, `draw`. Its arguments are, for each stage, its tables and uniforms in one buffer and
/// its size; the plan's buffers; the first row; and if it has loops, their limit and a word to set on meeting it.
std::string kernel_source(const Work& work, const Plan& plan);

}  // namespace shd::jit::opencl
