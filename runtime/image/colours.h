#pragma once

#include "shd/image.hpp"

/// What the runtime must know of colour spaces. Their maths is in shaders/include/colour.hlsli.
namespace shd {

/// Null if it has none.
const char* name_of(Transfer transfer);
const char* name_of(Primaries primaries);

/// With what is assumed in the place of what it does not say.
ColourSpace colours_of(const Shape& shape);

/// `base`, with whatever `said` says.
ColourSpace amended(ColourSpace base, const ColourSpace& said);

/// Whether the same numbers mean the same light in both.
bool are_alike(const ColourSpace& a, const ColourSpace& b);
/// Throws if the library lacks its maths.
void check_convertible(const ColourSpace& colours);

/// In units of white.
double peak_of(const ColourSpace& colours);
/// The same colours, once they have been decoded to light.
ColourSpace as_light(const ColourSpace& colours, Primaries primaries);

/// Also changes a matrix that would not go with the new primaries.
Tags recoloured(Tags tags, const ColourSpace& said);

}  // namespace shd
