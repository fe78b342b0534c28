#include "exec/executor.h"

#include <fmt/format.h>

#include "graph/printer.h"
#include "image/formats.h"

namespace shd {

using graph::Buffer;
using Group = graph::Schedule::Group;

Executor::Executor(std::shared_ptr<const graph::Plan> plan, uint32_t strip_rows)
    : plan_(std::move(plan)),
      strip_rows_(strip_rows),
      jobs_(plan_->programs.size()),
      kernels_(jobs_.size()),
      kernel_sizes_(jobs_.size()) {
    for (size_t n = 0; n < jobs_.size(); ++n) {
        const graph::Stage& stage = plan_->graph.stages[n];
        dispatches_.emplace_back(plan_->programs[n], stage.sources.size(), stage.targets.size(), stage.counters.size());
    }
}

template <class Visit> void Executor::for_each_plane(Visit visit) {
    for (size_t n = 0; n < dispatches_.size(); ++n) {
        const graph::Stage& stage = plan_->graph.stages[n];
        Dispatch& dispatch = dispatches_[n];
        for (size_t i = ir::uniform_plane + 1; i < stage.sources.size(); ++i)
            visit(stage.sources[i], dispatch.sources[i]);
        for (size_t i = 0; i < stage.targets.size(); ++i) visit(stage.targets[i], dispatch.targets[i]);
        for (size_t i = 0; i < stage.counters.size(); ++i) visit(stage.counters[i], dispatch.counters[i]);
    }
}

/// Calls `visit(first_stage, group)` for what each kernel runs.
template <class Visit> void Executor::for_each_kernel(Visit visit) const {
    for (const Group& group : schedule_.groups()) {
        if (plan_->backend->draws_tiles) visit(group.first, group);
        else
            for (uint32_t n = 0; n < group.jobs.size(); ++n)
                visit(group.first + n, jit::Group{group.jobs.subspan(n, 1)});
    }
}

void Executor::bind(std::span<const ImageView> pictures, const graph::Oracle& oracle, const jit::Limits& limits) {
    const graph::Graph& graph = plan_->graph;
    for_each_plane([&](Buffer buffer, jit::Plane& plane) {
        const ImageView& picture = pictures[buffer.picture];
        plane = graph.is_temporary(buffer) ? plane_of(graph, buffer)
                : buffer.as_words          ? plane_of_words(picture, buffer.plane)
                                           : plane_of(picture, buffer.plane);
    });
    uint64_t revision = 0;
    for (size_t n = 0; n < jobs_.size(); ++n) {
        oracle.gather(graph.stages[n].scopes, uniforms_);
        jobs_[n] = dispatches_[n].bind(uniforms_, graph.stages[n].domain, limits);
        revision += dispatches_[n].revision() + jobs_[n].revision_of_loops();
    }
    update_schedule(revision);
    place_region(oracle, limits);
    if (part_) outside_->bind(pictures, oracle, limits);
}

void Executor::update_schedule(uint64_t revision) {
    if (scheduled_revision_ == revision) return;
    scheduled_revision_.reset();
    schedule_.update(*plan_, jobs_, strip_rows_);
    scheduled_revision_ = revision;
}

/// Only windows say what depends on what, so the stages must be one group.
void Executor::place_region(const graph::Oracle& oracle, const jit::Limits& limits) {
    part_.reset();
    if (!plan_->region || schedule_.groups().size() != 1) return;
    const graph::Region& region = *plan_->region;
    const Group& group = schedule_.groups()[0];
    // A reach counts elements, which are the writer's columns only if it stores one for each.
    for (const jit::Window& window : group.windows)
        if (jobs_[window.writer].targets[window.target].width != jobs_[window.writer].width) return;
    oracle.gather(plan_->graph.stages[region.stage].scopes, uniforms_);
    columns_.resize(jobs_.size());
    std::array<jit::Span, 2> part;
    for (size_t axis = 0; axis < part.size(); ++axis) {
        sides_[axis].update(region.sides[axis], uniforms_, jobs_[region.stage].size(axis), limits);
        part[axis] = group.find_dependents(axis, region.stage, graph::hull_of(sides_[axis].tables()[0]), columns_);
    }
    if (uint64_t{2} * part[0].size() * part[1].size() > uint64_t{group.size(0)} * group.size(1)) return;

    if (!outside_) outside_ = std::make_unique<Executor>(plan_->outside(), strip_rows_);
    if (!graph::can_draw_anywhere(outside_->plan().graph)) return;
    group.find_bounds(0, part[0], columns_, jit::widest_step);
    part_ = part;
}

void Executor::allocate() {
    if (part_) outside_->allocate();
    const std::span<const size_t> needed = schedule_.block_bytes();
    pool_.resize(std::max(pool_.size(), needed.size()));
    for (size_t n = 0; n < needed.size(); ++n) {
        if (pool_[n].bytes >= needed[n]) continue;
        pool_[n] = {};
        pool_[n] = {plan_->backend->memory().allocate(needed[n], false), needed[n]};
    }
    for_each_plane([&](Buffer buffer, jit::Plane& plane) {
        if (const std::optional<uint32_t> block = schedule_.block_of(buffer)) plane.data = pool_[*block].memory.get();
    });
}

void Executor::generate_code() {
    if (part_) outside_->generate_code();
    for_each_kernel([&](size_t first, const jit::Group& group) {
        if (!kernels_[first] || kernel_sizes_[first] != group.jobs.size())
            kernels_[first] = plan_->backend->make_kernel();
        kernel_sizes_[first] = group.jobs.size();
        kernels_[first]->prepare(group);
    });
}

void Executor::fill_lookups(size_t stage) {
    const ir::FloatMode mode(underflow_of(plan_->graph.stages[stage], *plan_->backend));
    dispatches_[stage].fill_lookups();
}

/// One kernel has one time, which goes to its last stage.
bool Executor::run_tiles(const Group& group, std::span<double> milliseconds) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    jit::Workspace unused;
    const bool is_done = kernels_[group.first]->run(group, {0, group.size(1)}, unused);
    if (milliseconds.empty()) return is_done;
    plan_->backend->memory().finish();
    milliseconds.back() += std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    return is_done;
}

void Executor::run(Workers& workers, std::vector<StageTime>* profile) {
    if (part_) outside_->run(workers, profile);
    std::vector<double> all_times(profile != nullptr ? jobs_.size() : 0);
    const std::span<double> milliseconds(all_times);
    for (const Group& group : schedule_.groups()) {
        const size_t count = group.jobs.size();
        for (size_t n = 0; n < count; ++n) fill_lookups(group.first + n);
        const std::span<double> times = milliseconds.empty() ? milliseconds : milliseconds.subspan(group.first, count);
        const bool is_done =
            plan_->backend->draws_tiles
                ? run_tiles(group, times)
                : strips_.run(
                      {*plan_, schedule_, group, std::span(kernels_).subspan(group.first, count), times,
                       part_ ? (*part_)[1] : jit::Span{0, group.size(1)}, std::span(columns_).first(part_ ? count : 0)},
                      workers);
        if (!is_done) fail_at(group.jobs[0].limits);
    }
    for (size_t n = 0; n < all_times.size(); ++n)
        profile->push_back({plan_->graph.stages[n].name() + (part_ ? ", in its region" : ""), all_times[n]});
}

std::string Executor::list_graph() const {
    std::string own = to_text(plan_->graph, &schedule_);
    if (!part_) return own;
    const auto [columns, rows] = *part_;
    return fmt::format("{}then, for {}x{} pixels from {},{}:\n{}", outside_->list_graph(), columns.size(), rows.size(),
                       columns.first, rows.first, own);
}

std::string Executor::list_code() const {
    const graph::Graph& graph = plan_->graph;
    std::string text;
    for_each_kernel([&](size_t first, const jit::Group& group) {
        for (size_t n = first; n < first + group.jobs.size() && graph.stages.size() > 1; ++n)
            text += fmt::format("{} stage {}: {}\n", plan_->backend->comment_mark, n + 1, graph.stages[n].name());
        std::vector<std::string> sources;
        for (const Buffer source : graph.stages[first].sources) sources.push_back(name_of(graph, source));
        text += plan_->backend->list(group, sources);
    });
    return text;
}

}  // namespace shd
