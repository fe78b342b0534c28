#include "job.h"

namespace shd::jit {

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

void Group::find_bounds(size_t axis, Span part, std::span<Span> bounds) const {
    const uint32_t whole = size(axis);
    for (uint32_t n = 0; n < jobs.size(); ++n) bounds[n] = share(n, axis, part, whole);
    for (auto window = windows.rbegin(); window != windows.rend(); ++window) {
        const Span reader = bounds[window->reader];
        if (reader.is_empty()) continue;
        const std::span<const Span> reach = window->reach[axis];
        bounds[window->writer] = bounds[window->writer].with({reach[reader.first].first, reach[reader.end - 1].end});
    }
}

}  // namespace shd::jit
