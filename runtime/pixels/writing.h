#pragma once

#include "pixels/reading.h"

namespace shd {

/// Emits the stores of a pixel with straight alpha to the planes of `format`.
void write_pixel(const Rgba& colour, Format format);

}  // namespace shd
