#pragma once

#include "report.h"

namespace shd::bench {

/// How shd's time changes with the instruction set, threads, parameters, and the sizes of frame and shader.
std::vector<Ratio> time_variations(double seconds);

}  // namespace shd::bench
