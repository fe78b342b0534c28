#pragma once

#include "job.h"

namespace shd::jit::x86 {

/// So many columns of a source share a cache line.
inline uint32_t columns_per_turn(const Plane& source) { return 64 / source.element; }

/// Copies some columns of `source` into rows: element x of row n becomes that at (`columns[n]`, `rows[x]`).
void turn(const Plane& source, std::span<const uint32_t> columns, std::span<const uint32_t> rows, const Plane& turned);

}  // namespace shd::jit::x86
