#pragma once

#include "shd/image.hpp"
#include "shd/result.hpp"

/// Checks of the caller's pictures.
namespace shd {

void check_shape(const Shape& shape, std::string_view what, Error::Cause cause = Error::Cause::Argument);
void check_view(const ImageView& picture, std::string_view what, bool is_written = false);

/// Whether the spans of memory that they lie in meet.
bool overlap(const ImageView& a, const ImageView& b);

}  // namespace shd
