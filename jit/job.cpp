#include "job.h"

namespace shd::jit {

uint64_t Job::revision_of_loops() const {
    uint64_t sum = 0;
    for (const LoopTables& loop : loops)
        sum += loop.tests->revision + loop.uniforms->revision + loop.columns->revision + loop.rows->revision;
    return sum;
}

bool Group::is_window(uint32_t job, uint32_t target) const {
    return std::any_of(windows.begin(), windows.end(),
                       [&](const Window& window) { return window.writer == job && window.target == target; });
}

bool Group::is_root(uint32_t job) const {
    for (uint32_t target = 0; target < jobs[job].targets.size(); ++target)
        if (!is_window(job, target)) return true;
    return !jobs[job].counters.empty();
}

uint32_t Group::size(size_t axis) const {
    uint32_t largest = 1;
    for (uint32_t n = 0; n < jobs.size(); ++n)
        if (jobs[n].size(axis) > largest && is_root(n)) largest = jobs[n].size(axis);
    return largest;
}

Span Group::share(uint32_t job, size_t axis, Span part, uint32_t of) const {
    const auto scaled = [&](uint64_t at) { return static_cast<uint32_t>((at * jobs[job].size(axis) + of - 1) / of); };
    return is_root(job) ? Span{scaled(part.first), scaled(part.end)} : Span{};
}

void Group::find_bounds(size_t axis, Span part, std::span<Span> bounds, uint32_t grain) const {
    const auto widened = [&](Span span, uint32_t job) {
        if (grain == 1 || span.is_empty()) return span;
        return Span{span.first / grain * grain, std::min((span.end + grain - 1) / grain * grain, jobs[job].size(axis))};
    };
    const uint32_t whole = size(axis);
    for (uint32_t n = 0; n < jobs.size(); ++n) bounds[n] = widened(share(n, axis, part, whole), n);
    for (auto window = windows.rbegin(); window != windows.rend(); ++window) {
        const Span reader = bounds[window->reader];
        if (reader.is_empty()) continue;
        const std::span<const Span> reach = window->reach[axis];
        const Span needed{reach[reader.first].first, reach[reader.end - 1].end};
        bounds[window->writer] = bounds[window->writer].with(widened(needed, window->writer));
    }
}

Span Group::find_dependents(size_t axis, uint32_t job, Span changed, std::span<Span> spans) const {
    std::ranges::fill(spans, Span{});
    spans[job] = changed;
    for (const Window& window : windows) {
        const Span written = spans[window.writer];
        const std::span<const Span> reach = window.reach[axis];
        if (written.is_empty()) continue;
        const auto first = std::ranges::partition_point(reach, [&](Span read) { return read.end <= written.first; });
        const auto end = std::ranges::partition_point(reach, [&](Span read) { return read.first < written.end; });
        spans[window.reader] = spans[window.reader].with(
            {static_cast<uint32_t>(first - reach.begin()), static_cast<uint32_t>(end - reach.begin())});
    }
    const uint64_t whole = size(axis);
    Span part;
    for (uint32_t n = 0; n < jobs.size(); ++n)
        if (const uint32_t own = jobs[n].size(axis); is_root(n) && !spans[n].is_empty())
            part = part.with({static_cast<uint32_t>(spans[n].first * whole / own),
                              static_cast<uint32_t>((spans[n].end * whole + own - 1) / own)});
    return part;
}

}  // namespace shd::jit
