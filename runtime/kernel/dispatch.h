#pragma once

#include "kernel/tables.h"
#include "passes/pipeline.h"

namespace shd {

/// A program with real loads and stores, finished for one back end and cut by rate. It serves any size.
struct LoweredProgram {
    explicit LoweredProgram(passes::Finished finished);

    TableProgram frame;
    TableProgram columns;
    TableProgram rows;
    std::vector<passes::ForLoop<TableProgram>> loops;
    std::vector<RowProgram> lookups;
    jit::Code pixels;
    std::vector<uint32_t> position_uniforms;  ///< those that are the column or the row of a load
};

/// A lowered program with its tables, on a stream of frames. What an earlier frame has computed is not repeated.
class Dispatch {
public:
    Dispatch(std::shared_ptr<const LoweredProgram> program, size_t source_count, size_t target_count,
             size_t counter_count);

    /// Computes the tables. The job points into this object, and sees later changes of the planes.
    jit::Job bind(std::span<const uint32_t> uniforms, std::array<uint32_t, 2> size, const jit::Limits& limits);
    /// Grows whenever the position of a load outside a loop may have changed.
    uint64_t revision() const {
        return columns_.tables().revision + rows_.tables().revision + uniform_positions_revision_;
    }
    /// Lookups may read pictures, so this comes after those have been drawn.
    void fill_lookups();

    std::vector<jit::Plane> sources;  ///< `bind` sets the place of the uniforms among them
    std::vector<jit::Plane> targets;
    std::vector<jit::Plane> counters;

private:
    void update_loop(size_t number, std::array<uint32_t, 2> size, const jit::Limits& limits);

    std::shared_ptr<const LoweredProgram> program_;
    TableCache frame_;
    TableCache columns_;
    TableCache rows_;
    std::vector<passes::ForLoop<TableCache>> loop_caches_;
    std::vector<jit::LoopTables> loops_;
    std::vector<uint32_t> uniforms_;  ///< those given, and then the frame's values
    uint64_t uniform_positions_revision_ = 0;
    std::vector<uint32_t> uniform_positions_;
    std::vector<std::array<std::byte, 256>> lookups_;
    jit::Workspace workspace_;
};

}  // namespace shd
