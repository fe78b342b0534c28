#pragma once

#include "ir/builder.h"

namespace shd::ir {

/// A cheaper value that equals the pure instruction `inst`, or none. Constants come last in
/// commutative instructions. Every rule yields less work, so applying them terminates.
Value simplify(Builder& out, const Inst& inst);

}  // namespace shd::ir
