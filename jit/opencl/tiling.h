#pragma once

#include <optional>

#include "backend.h"

namespace shd::jit::opencl {

/// A work-group draws a tile. Neighbouring items take neighbouring columns, so their loads and stores coalesce, and
/// each takes several rows, which share its columns' values and give it several loads to wait for at once.
constexpr uint32_t tile_width = 64;

/// How a group of several jobs is cut into tiles.
struct Tiling {
    struct Axis {
        uint32_t tiles = 0;
        std::vector<Span> bounds;       ///< for each tile, of each job
        std::vector<uint32_t> largest;  ///< by job
    };

    std::array<Axis, 2> axes;

    /// How many items stand side by side in a job's part of a tile. It is also the stride of its windows.
    uint32_t lanes(uint32_t job) const { return std::bit_ceil(axes[0].largest[job]); }
    uint32_t window_words(uint32_t job) const { return lanes(job) * axes[1].largest[job]; }
};

/// None if the windows do not fit in so many words, or if tiles would overlap too much.
std::optional<Tiling> find_tiling(const Group& group, uint64_t local_words);

}  // namespace shd::jit::opencl
