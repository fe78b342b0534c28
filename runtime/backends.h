#pragma once

#include "engine/routine.h"
#include "shd/shd.hpp"

namespace shd {

/// Does not ask whether this machine can run it.
Engine engine_of(Backend backend);

}  // namespace shd
