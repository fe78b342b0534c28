#pragma once

#include "engine/routine.h"
#include "shd/shd.hpp"

namespace shd {

/// Does not ask whether this machine can run it.
Engine engine_of(Backend backend);

jit::opencl::Device& open_device(int number);

/// Both throw if the options make no sense. The second also does if this machine cannot follow them.
void check_options(const RunOptions& options);
Engine engine_for(const RunOptions& options);

}  // namespace shd
