#pragma once

#include "graph/plan.h"

namespace shd::graph {

/// Which stages run together, when each row is computed, and where each temporary buffer lies. It follows from the
/// jobs' tables, and touches no pixel.
class Schedule {
public:
    struct Ring {
        uint32_t rows = 0;
        size_t offset = 0;  ///< in each thread's memory
    };

    /// Consecutive stages, between which temporary buffers exist only as windows. Each ends before the next starts.
    struct Group : jit::Group {
        uint32_t first = 0;             ///< stage
        std::span<const Ring> rings{};  ///< by window
        size_t ring_bytes = 0;
        /// The group advances so many of its rows at a time.
        uint32_t strip_rows = 0;
        /// A thread takes at least so many, since it must first compute again what it shares with its neighbours.
        uint32_t band_rows = 0;
    };

    /// A row that nothing needs.
    static constexpr int32_t never = INT32_MAX;

    /// `strip_rows` is for the tests; 0 chooses. The jobs must stay where they are. This allocates nothing if the
    /// schedule comes out as before.
    void update(const Plan& plan, std::span<const jit::Job> jobs, uint32_t strip_rows);

    std::span<const Group> groups() const { return groups_; }
    /// For a stage of a group with windows: the strip during which each row is computed. It never decreases, and is
    /// negative for what must be ready before the first.
    std::span<const int32_t> strips_of(uint32_t stage) const { return strips_[stage]; }

    /// The rows of a buffer that is a window, and none for one that is a whole frame.
    std::optional<uint32_t> window_rows(Buffer buffer) const;
    /// Whole frames come from a pool. Buffers whose lives do not overlap share a block.
    std::optional<uint32_t> block_of(Buffer buffer) const { return buffers_[buffer.index()].block; }
    std::span<const size_t> block_bytes() const { return block_bytes_; }

private:
    /// One stage's use of what an earlier one has written.
    struct Edge {
        uint32_t writer = 0;
        uint32_t target = 0;
        uint32_t reader = 0;
        uint32_t source = 0;
        Buffer buffer;
        bool can_slide = false;
        std::array<std::vector<jit::Span>, 2> reach{};
    };

    struct BufferState {
        bool is_whole = false;
        uint32_t last_group = 0;
        std::optional<Ring> ring;
        std::optional<uint32_t> block;
    };

    void find_edges();
    void measure(Edge& edge) const;
    void cut_into_groups();
    bool can_join(uint32_t first, uint32_t stage, size_t first_window, std::span<const Edge> edges);
    uint32_t halo_of(const jit::Group& group);
    void time_rows(const Group& group);
    void size_rings(Group& group, size_t first_window);
    void pool_frames();

    uint64_t revision_ = 0;
    const Plan* plan_ = nullptr;
    std::span<const jit::Job> jobs_;
    std::vector<Edge> edges_;  ///< in the order of their readers
    std::vector<BufferState> buffers_;
    std::vector<Group> groups_;
    std::vector<uint32_t> group_of_;  ///< by stage
    std::vector<jit::Window> windows_;
    std::vector<Ring> rings_;
    std::vector<std::vector<int32_t>> strips_;
    std::vector<jit::Span> bounds_;
    std::vector<size_t> block_bytes_;
    std::vector<uint32_t> block_busy_until_;
};

/// The geometry of a temporary buffer, wherever it lies.
jit::Plane plane_of(const Graph& graph, Buffer temporary);

}  // namespace shd::graph
