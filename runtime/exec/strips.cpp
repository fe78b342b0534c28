// Each thread takes a part of the picture through all stages of a group, strip by strip, with rings of its own. It
// computes again the rows that it shares with its neighbours, which costs a little work and saves all waiting.
#include "exec/strips.h"

namespace shd {

using jit::Span;

namespace {

/// With those of the spare counter.
size_t copied_words(const jit::Plane& counters) { return (size_t{counters.width} + 1) * jit::counter_copies; }

void skip_spares(std::span<jit::Plane> counters) {
    for (jit::Plane& plane : counters) plane.data += sizeof(uint32_t) * jit::counter_copies;
}

}  // namespace

/// What a root would store for rows that belong to another thread goes to one row that nobody reads.
void StripRunner::set_up(Thread& thread) const {
    const jit::Group& group = work_->group;
    size_t planes = 0;
    size_t counter_words = 0;
    for (size_t n = 0; n < group.jobs.size(); ++n) {
        const jit::Job& job = group.jobs[n];
        work_->kernels[n]->reserve({{&job, 1}}, thread.workspace);
        planes += job.sources.size() + 2 * (job.targets.size() + job.counters.size());
        for (const jit::Plane& counters : job.counters) {
            counter_words += copied_words(counters);
            thread.discarded.reserve(copied_words(counters) * sizeof(uint32_t));
        }
        thread.discarded.reserve(size_t{job.width} * 4 * sizeof(uint32_t));  // as `store4` writes it
    }
    thread.rings.reserve(work_->group.ring_bytes);
    thread.counts.assign(counter_words, 0);
    thread.rows_left.resize(group.jobs.size());
    thread.copies.clear();
    thread.planes.clear();
    thread.planes.reserve(planes);  // the copies point into it

    const auto copy_of = [&](std::span<const jit::Plane> original) {
        thread.planes.insert(thread.planes.end(), original.begin(), original.end());
        return std::span(thread.planes).last(original.size());
    };
    const auto discarding = [&](std::span<const jit::Plane> original) {
        const std::span<jit::Plane> copy = copy_of(original);
        for (jit::Plane& plane : copy)
            if (plane.ring == UINT32_MAX) std::tie(plane.data, plane.ring) = std::pair(thread.discarded.data(), 1);
        return copy;
    };
    uint32_t* counts = thread.counts.data();
    for (uint32_t n = 0; n < group.jobs.size(); ++n) {
        jit::Job job = group.jobs[n];
        if (!work_->columns.empty()) job.part = work_->columns[n];
        const std::span<jit::Plane> sources = copy_of(job.sources);
        const std::span<jit::Plane> targets = copy_of(job.targets);
        const std::span<jit::Plane> counters = copy_of(job.counters);
        for (size_t w = 0; w < group.windows.size(); ++w) {
            const auto ring = std::pair(thread.rings.data() + work_->group.rings[w].offset, work_->group.rings[w].rows);
            const jit::Window& window = group.windows[w];
            if (window.reader == n) std::tie(sources[window.source].data, sources[window.source].ring) = ring;
            if (window.writer == n) std::tie(targets[window.target].data, targets[window.target].ring) = ring;
        }
        for (jit::Plane& plane : counters)
            plane.data = reinterpret_cast<std::byte*>(std::exchange(counts, counts + copied_words(plane)));
        std::tie(job.sources, job.targets, job.counters) = std::tuple(sources, targets, counters);
        Copy& copy = thread.copies.emplace_back(Copy{job, job});
        copy.repeated.targets = discarding(targets);
        const std::span<jit::Plane> discarded_counters = discarding(counters);
        copy.repeated.counters = discarded_counters;
        skip_spares(counters);
        skip_spares(discarded_counters);
    }
}

bool StripRunner::run_rows(uint32_t job, Span rows, Thread& thread) const {
    using Clock = std::chrono::steady_clock;
    Copy& copy = thread.copies[job];
    const ir::FloatMode mode(underflow_of(work_->plan.graph.stages[work_->group.first + job], *work_->plan.backend));
    const auto run = [&](const jit::Job& version, Span some) {
        return some.is_empty() || work_->kernels[job]->run({{&version, 1}}, some, thread.workspace);
    };
    const Span own{std::clamp(copy.share.first, rows.first, rows.end),
                   std::clamp(copy.share.end, rows.first, rows.end)};
    const Clock::time_point start = work_->milliseconds.empty() ? Clock::time_point() : Clock::now();
    const bool is_done =
        run(copy.repeated, {rows.first, own.first}) && run(copy.own, own) && run(copy.repeated, {own.end, rows.end});
    if (!work_->milliseconds.empty())
        copy.milliseconds += std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    return is_done;
}

bool StripRunner::run_part(Span part, Thread& thread) const {
    const jit::Group& group = work_->group;
    const auto jobs = static_cast<uint32_t>(group.jobs.size());
    const uint32_t rows = group.size(1);
    group.find_bounds(1, part, thread.rows_left);
    for (uint32_t n = 0; n < jobs; ++n) thread.copies[n].share = group.share(n, 1, part, rows);

    if (group.windows.empty()) {
        for (uint32_t n = 0; n < jobs; ++n)
            if (!run_rows(n, thread.rows_left[n], thread)) return false;
        return true;
    }
    const auto strip_of = [&](uint32_t job, uint32_t row) {
        return work_->schedule.strips_of(work_->group.first + job)[row];
    };
    for (;;) {
        int32_t strip = graph::Schedule::never;
        for (uint32_t n = 0; n < jobs; ++n)
            if (!thread.rows_left[n].is_empty()) strip = std::min(strip, strip_of(n, thread.rows_left[n].first));
        if (strip == graph::Schedule::never) return true;
        for (uint32_t n = 0; n < jobs; ++n) {
            Span& left = thread.rows_left[n];
            const uint32_t first = left.first;
            while (!left.is_empty() && strip_of(n, left.first) <= strip) ++left.first;
            if (left.first > first && !run_rows(n, {first, left.first}, thread)) return false;
        }
    }
}

/// Each thread has counted for itself.
void StripRunner::collect(const Thread& thread) const {
    const uint32_t* counts = thread.counts.data();
    for (size_t n = 0; n < thread.copies.size(); ++n) {
        for (const jit::Plane& counters : work_->group.jobs[n].counters) {
            for (size_t i = jit::counter_copies; i < copied_words(counters); ++i)
                reinterpret_cast<uint32_t*>(counters.data)[i / jit::counter_copies - 1] += counts[i];
            counts += copied_words(counters);
        }
        if (!work_->milliseconds.empty()) work_->milliseconds[n] += thread.copies[n].milliseconds;
    }
}

bool StripRunner::run(const Work& work, Workers& workers) {
    work_ = &work;
    const jit::Group& group = work.group;
    const uint32_t rows = work.rows.size();
    if (rows == 0) return true;
    const size_t count = workers.count_for(rows, work.group.band_rows);
    threads_.resize(std::max(threads_.size(), count));
    // Which thread will take part is chance, and must not decide whether a later frame allocates.
    for (size_t n = 0; n < count; ++n) set_up(threads_[n]);

    uint64_t pixels = 0;
    for (const jit::Job& job : group.jobs) pixels += uint64_t{job.width} * job.height;
    if (!workers.share(
            {.row_pixels = static_cast<uint32_t>(pixels / group.size(1)),
             .rows = rows,
             .band = work.group.band_rows,
             .work = [this](Span part, size_t worker) {
                 return run_part({work_->rows.first + part.first, work_->rows.first + part.end}, threads_[worker]);
             }}))
        return false;
    for (size_t n = 0; n < count; ++n) collect(threads_[n]);
    return true;
}

}  // namespace shd
