// Overlapped tiling: each work-group computes all that its own pixels need, in local memory, and so repeats a border of
// its neighbours' work. Work-groups cannot wait for each other, which rules out the host's sliding windows.
#include "opencl/tiling.h"

namespace shd::jit::opencl {
namespace {

/// Along each axis. Beyond this, a trip through global memory costs less.
constexpr double most_repetition = 1.5;

/// With the largest step at which no job has more than `room` columns or rows in a tile.
std::optional<Tiling::Axis> cut_axis(const Group& group, size_t axis, uint32_t room) {
    const uint32_t whole = group.size(axis);
    const size_t jobs = group.jobs.size();
    for (uint32_t step = room; step >= room / 4; step -= 2) {
        Tiling::Axis cut{.tiles = (whole + step - 1) / step, .bounds = {}, .largest = std::vector<uint32_t>(jobs, 1)};
        cut.bounds.resize(cut.tiles * jobs);
        std::vector<uint32_t> totals(jobs);
        for (uint32_t tile = 0; tile < cut.tiles; ++tile) {
            const std::span bounds = std::span(cut.bounds).subspan(tile * jobs, jobs);
            group.find_bounds(axis, {tile * step, std::min(tile * step + step, whole)}, bounds);
            for (size_t n = 0; n < jobs; ++n) {
                cut.largest[n] = std::max(cut.largest[n], bounds[n].size());
                totals[n] += bounds[n].size();
            }
        }
        if (*std::max_element(cut.largest.begin(), cut.largest.end()) > room) continue;
        for (size_t n = 0; n < jobs; ++n)
            if (totals[n] > most_repetition * group.jobs[n].size(axis)) return std::nullopt;
        return cut;
    }
    return std::nullopt;
}

}  // namespace

std::optional<Tiling> find_tiling(const Group& group, uint64_t local_words) {
    const std::optional<Tiling::Axis> across = cut_axis(group, 0, tile_width);
    for (uint32_t height = 32; across && height >= 8; height /= 2) {
        const std::optional<Tiling::Axis> down = cut_axis(group, 1, height);
        if (!down) break;
        Tiling tiling{{*across, *down}};
        uint64_t words = 0;
        for (uint32_t n = 0; n < group.jobs.size(); ++n)
            for (uint32_t target = 0; target < group.jobs[n].targets.size(); ++target)
                if (group.is_window(n, target)) words += tiling.window_words(n);
        if (words <= local_words) return tiling;
    }
    return std::nullopt;
}

}  // namespace shd::jit::opencl
