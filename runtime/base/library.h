#pragma once

#include "shd/shd.hpp"

namespace shd {

/// A header of `shaders/include`.
std::optional<Source> library_header(std::string_view name);

}  // namespace shd
