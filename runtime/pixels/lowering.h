#pragma once

#include "pixels/addressing.h"

namespace shd {

/// Replaces the reads and the colour of a scalar pass with loads and stores of real pixels.
ir::Program lower_pixels(const ir::Program& pass, const Variant& variant, ir::Rules rules, const ZeroOracle& is_zero);

}  // namespace shd
