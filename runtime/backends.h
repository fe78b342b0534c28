#pragma once

#include "engine/routine.h"
#include "shd/shd.hpp"

namespace shd {

/// Does not ask whether this machine can run it.
Engine engine_of(Backend backend);

/// Both throw if the options make no sense. The second also does if this processor cannot follow them.
void check_options(const RunOptions& options);
Engine engine_for(const RunOptions& options);

}  // namespace shd
