#pragma once

#include "semantics/types.h"

/// HLSL's rules for getting from one type to another.
namespace shd::semantics {

bool converts_implicitly(const Type& from, const Type& to);
bool converts_by_cast(const Type& from, const Type& to);

/// For each component of `to`, the component of `from` that a conversion takes it from.
std::vector<uint32_t> conversion_sources(const Type& from, const Type& to);

/// The shape that an operator gives both its numeric operands, with the higher of their bases, or
/// null if they do not go together.
const Type* common_type(const Type& a, const Type& b);

/// How poor a match `from` is for a parameter of type `to`. Sums of these rank overloads.
uint64_t conversion_cost(const Type& from, const Type& to, bool loses_bits);

}  // namespace shd::semantics
