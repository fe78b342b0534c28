#pragma once

#include "job.h"

namespace shd::jit::cpu {

/// So many columns of a source share a cache line.
inline uint32_t columns_per_band(const Plane& source) { return 64 / source.element; }

/// Copies some columns of `source` into rows: element x of row n becomes that at (`columns[n]`, `rows[x]`).
void transpose(const Plane& source, std::span<const uint32_t> columns, std::span<const uint32_t> rows,
               const Plane& transposed);

}  // namespace shd::jit::cpu
