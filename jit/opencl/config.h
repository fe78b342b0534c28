#pragma once

#include <map>

#include "opencl/group_limits.h"
#include "opencl/tiling.h"

namespace shd::jit::opencl {

/// Whether this loads a row that follows x, as a transposition does.
bool is_transposed_load(const ir::Program& program, const ir::Inst& inst);
bool has_uncounted_loop(const ir::Program& program);

/// For each table of columns and then of rows: 1 or -1 if it only counts up or down, which needs no load, and else 0.
using Slopes = std::array<std::vector<int>, 2>;

/// Slopes that change become 0 for good, or a moving picture would build kernel after kernel.
void update_slopes(Slopes& slopes, const Job& job);

/// All that a kernel's text depends on, besides its programs.
struct Config {
    /// A plane that the kernel gets as three arguments: a buffer, an offset in bytes, and a stride in `unit`s.
    struct Argument {
        enum Use : uint8_t { Source, Target, Counters };

        Use use = Source;
        uint32_t number = 0;  ///< as the program has it
        uint32_t unit = 4;    ///< the bytes that move at once; 1 if they are three, or not aligned

        bool operator==(const Argument&) const = default;
        const Plane& plane_in(const Job& job) const;
    };

    /// What the items do for one job.
    struct Phase {
        Slopes slopes;
        std::vector<Argument> arguments{};
        /// By source: the job and the target that write it to local memory.
        std::map<uint32_t, std::pair<uint32_t, uint32_t>> local_sources{};
        std::map<uint32_t, uint32_t> local_targets{};   ///< their words
        std::map<uint32_t, uint32_t> local_counters{};  ///< their lengths
        uint32_t lanes = tile_width;
        uint32_t item_rows = 8;

        bool operator==(const Phase&) const = default;
        const Argument& find(Argument::Use use, uint32_t number) const;
    };

    /// A single job has no tiling: its tiles lie side by side.
    Config(const Group& group, std::span<const Slopes> slopes, const std::optional<Tiling>& tiling,
           const GroupLimits& limits);

    /// A group that is narrower than its tile does the work of these items in turns.
    uint32_t tile_items() const { return std::max(group_size, tile_width); }
    /// Of the first job.
    uint32_t tile_height() const { return tile_items() / phases[0].lanes * phases[0].item_rows; }
    /// Each work-group adds its own counters to the frame's, so where it has some, it draws several tiles.
    bool draws_many_tiles() const { return !phases[0].local_counters.empty(); }
    /// Of local memory: those through which loads are transposed, and all of them.
    uint32_t transposing_words() const { return transposes_in_tile ? tile_width * (tile_height() + 1) : 0; }
    uint32_t local_words() const;

    bool operator==(const Config&) const = default;

    std::vector<Phase> phases;
    uint32_t group_size = 256;        ///< a power of two, or less than `tile_width`
    bool transposes_in_tile = false;  ///< whether the first job's transposed loads go through local memory
    bool has_loops = false;
    bool may_fail = false;  ///< at the limit on iterations, which counted loops are known to keep
};

}  // namespace shd::jit::opencl
