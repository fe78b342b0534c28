#pragma once

#include <algorithm>
#include <map>

#include "job.h"
#include "opencl/group_limits.h"

namespace shd::jit::opencl {

/// A work-group draws a tile. Neighbouring items take neighbouring columns, so their loads and stores coalesce, and
/// each takes several rows, which share its columns' values and give it several loads to wait for at once.
constexpr uint32_t tile_width = 64;

/// Whether this loads a row that follows x, as a transposition does.
bool is_turned_load(const ir::Program& program, const ir::Inst& inst);

/// For each table of columns and then of rows: 1 or -1 if it only counts up or down, which needs no load, and else 0.
using Slopes = std::array<std::vector<int>, 2>;

/// Slopes that change become 0 for good, or a moving picture would build kernel after kernel.
void update_slopes(std::vector<int>& slopes, const Tables& tables);

/// A program and what it refers to.
struct Stage {
    const ir::Program* program = nullptr;
    const Job* job = nullptr;
    const Slopes* slopes = nullptr;
    uint32_t height = 0;
    uint64_t revision = 0;  ///< changes with the job's uniforms and tables
};

/// A second stage that makes subsampled planes of the floats that the first leaves in a strip. Here the strip is the
/// tile, in local memory.
struct Packing {
    uint32_t first_strip_plane = 0;
    uint32_t pixels = 2;        ///< so many make
    uint32_t columns = 1;       ///< so many of the packer's
    uint32_t reach = 0;         ///< how many pixels it also reads on their left
    uint32_t halving = 0;       ///< of the rows
    uint32_t column_bytes = 0;  ///< if the target lies in columns, to which its strides refer

    bool operator==(const Packing&) const = default;
};

struct Work {
    Stage pass;
    Stage packer{};
    std::optional<Packing> packing{};
};

/// All that a kernel's text depends on, besides its programs.
struct Plan {
    /// A plane that the kernel gets as three arguments: a buffer, an offset in bytes, and a stride in `unit`s.
    struct Buffer {
        enum Use : uint8_t { Source, Target, Counters };

        Use use = Source;
        uint32_t number = 0;  ///< as the program has it
        uint32_t unit = 4;    ///< the bytes that move at once; 1 if they are three, or not aligned

        bool operator==(const Buffer&) const = default;
    };

    /// Throws if even the smallest tile passes the limits.
    Plan(const Work& work, const GroupLimits& limits);

    /// How many of a tile's columns it draws for itself. The others are only for its packer to read.
    uint32_t own_width() const;
    /// A group that is narrower than its tile does the work of these items in turns.
    uint32_t tile_items() const { return std::max(group_size, tile_width); }
    uint32_t tile_height() const { return tile_items() / tile_width * item_rows; }
    /// Of local memory: those that hold the tile, and those together with the counters.
    uint32_t tile_words() const;
    uint32_t local_words() const;
    const Buffer& find(Buffer::Use use, uint32_t number) const;
    static const Plane& plane_of(const Buffer& buffer, const Job& job);

    bool operator==(const Plan&) const = default;

    std::optional<Packing> packing;
    std::array<Slopes, 2> slopes;  ///< of the pass and of the packer
    std::vector<Buffer> buffers;
    std::map<uint32_t, uint32_t> local_counters;  ///< the lengths of the buffers that are counted in local memory
    uint32_t group_size = 256;                    ///< a power of two, or less than `tile_width`
    uint32_t item_rows = 8;
    uint32_t strip_planes = 0;
    bool turns_in_tile = false;  ///< whether turned loads go through local memory
    bool has_loops = false;
};

}  // namespace shd::jit::opencl
