#pragma once

#include <optional>

#include "semantics/types.h"

/// A `matCxR` is kept as a `floatCxR`, with its columns as rows. So constructors and indices mean the same in both
/// languages, and a product is that of the transposes, in the other order.
namespace shd::glsl {

using semantics::Base;
using semantics::matrix_type;
using semantics::swizzle_type;
using semantics::Type;

/// Of `void`, a scalar, a vector or a matrix. Null for any other name.
const Type* plain_type(std::string_view name);
std::optional<semantics::Dimensions> sampler_dimensions(std::string_view name);
/// Also one that is not supported.
bool is_built_in_type(std::string_view name);

std::string spelling(const Type& type);

/// How bad an implicit conversion is, if there is one: from 0 for none.
std::optional<unsigned> conversion_rank(const Type& from, const Type& to);

}  // namespace shd::glsl
