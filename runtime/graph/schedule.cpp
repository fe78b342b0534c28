// Line buffering, as in zimg and as Halide's sliding windows with storage folding: a buffer whose readers touch only a
// few rows at a time is a ring of those rows, which stays in the cache. No bounds are derived symbolically, because the
// jobs' tables already list the row of every load.
//
// Each row gets the time at which it is computed, once for the whole frame. A thread that starts in the middle runs the
// same timetable and skips what it does not need, so a ring that is large enough for the frame is so for any part.
#include "graph/schedule.h"

#include "image/formats.h"

namespace shd::graph {
namespace {

using ir::Op;
using jit::Span;

/// The most rows that a part of a group may have to compute for one row of its own. Past this, threads would repeat
/// more work than a trip through memory costs.
constexpr uint32_t largest_halo = 72;
constexpr uint32_t most_stages_in_group = 96;

constexpr uint32_t usual_strip_rows = 4;
/// A transposition needs whole tiles.
constexpr uint32_t transposing_strip_rows = 16;

bool loads_from(const ir::Inst& inst, uint32_t source) { return inst.op == Op::Load && inst.memory().plane == source; }

/// A ring serves only loads whose rows are known before they run.
bool can_slide(const LoweredProgram& reader, uint32_t source) {
    const ir::Program& program = reader.pixels.program;
    const auto reads_it = [&](const ir::Inst& inst) { return loads_from(inst, source); };
    return std::none_of(
               reader.lookups.begin(), reader.lookups.end(),
               [&](const RowProgram& table) { return std::ranges::any_of(table.program().insts, reads_it); }) &&
           std::ranges::any_of(program.insts, reads_it) &&
           std::ranges::all_of(program.insts, [&](const ir::Inst& inst) {
               return !reads_it(inst) || program[inst.args[1]].is_known_along(1);
           });
}

/// A table of one word serves every position.
void include(std::span<Span> reach, std::span<const uint32_t> table) {
    for (size_t n = 0; n < reach.size(); ++n) {
        const uint32_t at = table[std::min(n, table.size() - 1)];
        reach[n] = reach[n].with({at, at + 1});
    }
}

bool transposes(const jit::Job& job) {
    const ir::Program& program = job.code->program;
    return std::ranges::any_of(program.insts, [&](const ir::Inst& inst) {
        return inst.op == Op::Load && program[inst.args[1]].op == Op::Column;
    });
}

}  // namespace

jit::Plane plane_of(const Graph& graph, Buffer temporary) {
    ImageView view{graph.pictures[temporary.picture].shape};
    // Rows start at cache lines, but not all in the same set.
    const size_t lines = (view.shape.row_bytes(temporary.plane) + 63) / 64;
    view.planes[temporary.plane].stride = static_cast<ptrdiff_t>(64 * (lines % 16 == 0 ? lines + 1 : lines));
    return shd::plane_of(view, temporary.plane);
}

void Schedule::find_edges() {
    const Graph& graph = plan_->graph;
    // A picture that is not temporary may be written and read through different planes, so all its writers count.
    std::vector<std::vector<std::pair<uint32_t, uint32_t>>> writers(graph.pictures.size());
    edges_.clear();
    for (uint32_t reader = 0; reader < graph.stages.size(); ++reader) {
        const Stage& stage = graph.stages[reader];
        for (uint32_t source = ir::uniform_plane + 1; source < stage.sources.size(); ++source) {
            const Buffer buffer = stage.sources[source];
            const bool is_temporary = graph.is_temporary(buffer);
            for (const auto& [writer, target] : writers[buffer.picture])
                if (!is_temporary || graph.stages[writer].targets[target] == buffer)
                    edges_.push_back({.writer = writer,
                                      .target = target,
                                      .reader = reader,
                                      .source = source,
                                      .buffer = buffer,
                                      .can_slide = is_temporary && stage.level != passes::Level::None &&
                                                   can_slide(*plan_->programs[reader], source)});
        }
        for (uint32_t target = 0; target < stage.targets.size(); ++target)
            writers[stage.targets[target].picture].emplace_back(reader, target);
        for (const Buffer counters : stage.counters) writers[counters.picture].emplace_back(reader, 0);
    }
}

void Schedule::measure(Edge& edge) const {
    const jit::Job& job = jobs_[edge.reader];
    const ir::Program& program = job.code->program;
    for (size_t axis = plan_->backend->draws_tiles || plan_->region ? 0 : 1; axis < 2; ++axis) {
        std::vector<Span>& reach = edge.reach[axis];
        reach.assign(job.size(axis), {});
        ir::Value latest;
        for (const ir::Inst& load : program.insts) {
            if (!loads_from(load, edge.source) || std::exchange(latest, load.args[axis]) == load.args[axis]) continue;
            const ir::Inst& position = program[latest];
            if (!position.is_known_along(axis)) std::ranges::fill(reach, Span{0, jobs_[edge.writer].size(axis)});
            else
                for (uint32_t iteration = 0; iteration < job.iterations_of(position); ++iteration)
                    include(reach, job.table_of(position, iteration));
        }
        if (reach[0].is_empty()) std::ranges::fill(reach, Span{0, 1});  // its loop never runs
        // Rows are computed in order, so one that is read must stay until the last that reads it, or any before it.
        for (size_t n = 1; n < reach.size(); ++n) reach[n].end = std::max(reach[n].end, reach[n - 1].end);
        for (size_t n = reach.size() - 1; n-- > 0;) reach[n].first = std::min(reach[n].first, reach[n + 1].first);
    }
}

/// In rows of the group, where it is largest. No end of a reach ever decreases, so one that is long stays so for many
/// rows, and some samples find it.
uint32_t Schedule::halo_of(const jit::Group& group) {
    const uint32_t rows = group.size(1);
    bounds_.resize(group.jobs.size());
    uint32_t halo = 0;
    for (uint32_t y = 0; y < rows && !group.windows.empty(); y += std::min(largest_halo / 2, rows / 4 + 1)) {
        // Two rows, since one alone may have no row of chroma.
        group.find_bounds(1, {y, std::min(y + 2, rows)}, bounds_);
        for (size_t n = 0; n < bounds_.size(); ++n)
            halo = std::max({halo, bounds_[n].size() / 2, bounds_[n].size() * rows / group.jobs[n].height});
    }
    return halo;
}

/// Adds the stage's windows, whether it fits or not.
bool Schedule::can_join(uint32_t first, uint32_t stage, size_t first_window, std::span<const Edge> edges) {
    for (const Edge& edge : edges) {
        if (edge.writer < first) continue;
        if (!edge.can_slide || buffers_[edge.buffer.index()].is_whole) return false;
        windows_.push_back(
            {edge.writer - first, edge.target, stage - first, edge.source, {edge.reach[0], edge.reach[1]}});
    }
    const jit::Group group{jobs_.subspan(first, stage + 1 - first), std::span(windows_).subspan(first_window)};
    if (plan_->backend->draws_tiles) return plan_->backend->can_tile(group);
    return group.jobs.size() <= most_stages_in_group && halo_of(group) <= largest_halo;
}

/// Greedy: a stage joins the group before it if it can. A buffer with a reader in a later group must be whole, and then
/// those in its own group must wait for it too, so this repeats until no more become whole.
void Schedule::cut_into_groups() {
    for (bool is_settled = false; !is_settled;) {
        groups_.clear();
        windows_.clear();
        size_t first_window = 0;
        auto edge = edges_.begin();
        for (uint32_t stage = 0; stage < jobs_.size(); ++stage) {
            const auto own = edge;
            while (edge != edges_.end() && edge->reader == stage) ++edge;
            const size_t windows_before = windows_.size();
            if (stage == 0 || !can_join(groups_.back().first, stage, first_window, {own, edge})) {
                windows_.resize(first_window = windows_before);
                groups_.emplace_back().first = stage;
            }
            Group& group = groups_.back();
            group.jobs = jobs_.subspan(group.first, stage + 1 - group.first);
            group.windows = std::span(windows_).subspan(first_window);
            group.revision = revision_;
            group_of_[stage] = static_cast<uint32_t>(groups_.size() - 1);
        }
        for (const Edge& each : edges_)
            buffers_[each.buffer.index()].is_whole |= group_of_[each.writer] != group_of_[each.reader];
        is_settled = std::none_of(edges_.begin(), edges_.end(), [&](const Edge& each) {
            return group_of_[each.writer] == group_of_[each.reader] && buffers_[each.buffer.index()].is_whole;
        });
    }
}

/// As late as possible, from the last stage back.
void Schedule::time_rows(const Group& group) {
    const uint64_t rows = group.size(1);
    for (auto job = static_cast<uint32_t>(group.jobs.size()); job-- > 0;) {
        const uint32_t height = group.jobs[job].height;
        std::vector<int32_t>& strips = strips_[group.first + job];
        strips.assign(height, never);
        if (group.is_root(job))
            for (uint32_t y = 0; y < height; ++y)
                strips[y] = static_cast<int32_t>(y * rows / height / group.strip_rows);
        for (const jit::Window& window : group.windows) {
            const std::vector<int32_t>& of_reader = strips_[group.first + window.reader];
            for (uint32_t y = 0; window.writer == job && y < of_reader.size(); ++y) {
                int32_t& strip = strips[window.reach[1][y].end - 1];
                strip = std::min(strip, of_reader[y]);
            }
        }
        // No stage does more than its usual rows in a strip, or the first would need a ring for the lead of all others.
        const auto usual = static_cast<uint32_t>((uint64_t{group.strip_rows} * height + rows - 1) / rows);
        for (uint32_t y = height - 1; y-- > 0;) {
            strips[y] = std::min(strips[y], strips[y + 1]);
            if (y + usual < height && strips[y + usual] != never)
                strips[y] = std::min(strips[y], strips[y + usual] - 1);
        }
        // A stage of another height would get odd numbers of rows.
        for (uint32_t y = 0; height != rows && y < height && strips[y] != never; ++y)
            strips[y] = strips[y - y % jit::most_jammed_rows];
    }
}

/// A ring must reach from the first row that a reader loads to the last that has been written by then.
void Schedule::size_rings(Group& group, size_t first_window) {
    const Graph& graph = plan_->graph;
    const auto buffer_of = [&](const jit::Window& window) {
        return graph.stages[group.first + window.writer].targets[window.target];
    };
    for (const jit::Window& window : group.windows) {
        std::optional<Ring>& ring = buffers_[buffer_of(window).index()].ring;
        if (!ring) ring = Ring{.rows = 1, .offset = SIZE_MAX};
        const std::vector<int32_t>& of_writer = strips_[group.first + window.writer];
        const std::vector<int32_t>& of_reader = strips_[group.first + window.reader];
        for (uint32_t y = 0, written = 0; y < of_reader.size() && of_reader[y] != never; ++y) {
            while (written < of_writer.size() && of_writer[written] <= of_reader[y]) ++written;
            ring->rows = std::max(ring->rows, written - window.reach[1][y].first);
        }
    }
    for (size_t n = 0; n < group.windows.size(); ++n) {
        const Buffer buffer = buffer_of(group.windows[n]);
        Ring& ring = *buffers_[buffer.index()].ring;
        if (ring.offset == SIZE_MAX)
            ring.offset =
                std::exchange(group.ring_bytes, group.ring_bytes + ring.rows * plane_of(graph, buffer).stride);
        rings_[first_window + n] = ring;
    }
    group.rings = std::span(rings_).subspan(first_window, group.windows.size());
}

/// A linear scan, with groups for instructions and blocks for registers.
void Schedule::pool_frames() {
    const Graph& graph = plan_->graph;
    for (const Edge& edge : edges_) buffers_[edge.buffer.index()].last_group = group_of_[edge.reader];
    block_bytes_.clear();
    block_busy_until_.clear();
    for (uint32_t stage = 0; stage < graph.stages.size(); ++stage)
        for (const Buffer buffer : graph.stages[stage].targets) {
            BufferState& state = buffers_[buffer.index()];
            if (!graph.is_temporary(buffer) || state.ring) continue;
            const auto is_free = [&](uint32_t group) { return group < group_of_[stage]; };
            const auto block =
                static_cast<uint32_t>(std::ranges::find_if(block_busy_until_, is_free) - block_busy_until_.begin());
            block_bytes_.resize(std::max<size_t>(block_bytes_.size(), block + 1));
            block_busy_until_.resize(block_bytes_.size());
            const jit::Plane plane = plane_of(graph, buffer);
            block_bytes_[block] = std::max<size_t>(block_bytes_[block], plane.stride * plane.height);
            block_busy_until_[block] = std::max(state.last_group, group_of_[stage]);
            state.block = block;
        }
}

void Schedule::update(const Plan& plan, std::span<const jit::Job> jobs, uint32_t strip_rows) {
    jobs_ = jobs;
    ++revision_;
    if (std::exchange(plan_, &plan) != &plan) find_edges();
    for (Edge& edge : edges_)
        if (edge.can_slide) measure(edge);
    buffers_.assign(plan.graph.buffer_count(), {});
    group_of_.resize(jobs.size());
    strips_.resize(jobs.size());
    windows_.reserve(edges_.size());  // groups point into it
    cut_into_groups();

    rings_.resize(windows_.size());
    size_t first_window = 0;
    for (Group& group : groups_) {
        const bool needs_tiles = std::any_of(group.jobs.begin(), group.jobs.end(), transposes);
        group.strip_rows = strip_rows != 0 ? strip_rows : needs_tiles ? transposing_strip_rows : usual_strip_rows;
        group.band_rows = group.strip_rows;
        if (group.windows.empty()) continue;
        group.band_rows *= (2 * halo_of(group) + group.strip_rows - 1) / group.strip_rows;
        time_rows(group);
        size_rings(group, std::exchange(first_window, first_window + group.windows.size()));
    }
    pool_frames();
}

std::optional<uint32_t> Schedule::window_rows(Buffer buffer) const {
    const std::optional<Ring>& ring = buffers_[buffer.index()].ring;
    return ring ? std::optional(ring->rows) : std::nullopt;
}

}  // namespace shd::graph
