// Loop peeling, decided from the tables. At an edge the taps of a filter read the same padded row at different offsets,
// so their strips are laid over each other where they agree. The caller's copying then grows with the radius, and not
// with its square.
#include "cpu/segments.h"

#include <algorithm>

namespace shd::jit::cpu {
namespace {

std::optional<int32_t> shift_of(Access access, const StepColumns& step, const Abi& abi, const Plane& plane) {
    const uint32_t pixels = abi.window_pixels();
    if (!slides(access)) {
        for (uint32_t first = step.first; first < step.first + step.count; first += pixels)
            if (!Footprint({step.table, first, pixels}).place(access, plane)) return std::nullopt;
        return 0;
    }
    if (!step.are_consecutive()) return std::nullopt;
    // A shifted load takes one vector more than it gives.
    if (access == Access::Shifted && step[0] - step[0] % pixels + step.count + pixels > plane.width)
        return std::nullopt;
    return static_cast<int32_t>(step[0] - step.first);
}

}  // namespace

void Segments::find_shifts(const Abi& abi, const Job& job) {
    walks_.clear();
    walks_of_.clear();
    for (const Abi::Pattern& pattern : abi.patterns) {
        const auto first = static_cast<uint32_t>(walks_.size());
        walks_of_.push_back({first, first + job.iterations_of(pattern.column)});
        for (uint32_t iteration = 0; iteration < walks_of_.back().size(); ++iteration)
            walks_.push_back({pattern.access, pattern.plane, job.table_of(pattern.column, iteration)});
    }
    shifts_.resize(walks_.size() * (job.width / abi.step + 1));
    for (size_t n = 0; n < walks_.size(); ++n) {
        const Walk& walk = walks_[n];
        for (uint32_t first = 0, step = 0; first < job.width; first += abi.step, ++step)
            shifts_[step * walks_.size() + n] =
                shift_of(walk.access, {walk.table, first, abi.step}, abi, job.sources[walk.plane]);
    }
}

/// Neighbouring steps that each need a strip go together, as do those that need none and agree on their shifts.
void Segments::cut(const Abi& abi, const Job& job) {
    columns.clear();
    bool was_regular = true;
    auto shifts = shifts_.begin();
    const auto walks = std::ssize(walks_);
    for (uint32_t first = 0; first < job.width; first += abi.step, shifts += walks) {
        const bool is_regular = std::find(shifts, shifts + walks, std::nullopt) == shifts + walks;
        const bool continues =
            first > 0 && is_regular == was_regular && (!is_regular || std::equal(shifts - walks, shifts, shifts));
        if (!continues) columns.push_back({first});
        columns.back().end = std::min(first + abi.step, job.width);
        was_regular = is_regular;
    }
}

void Segments::close_strip() {
    if (open_strip_.empty()) return;
    const auto first_run = static_cast<uint32_t>(runs.size());
    for (size_t n = 0; n < open_strip_.size(); ++n) {
        const auto stride = static_cast<int32_t>(n > 0 ? open_strip_[n] - open_strip_[n - 1] : 0);
        if (n == 0 || (runs.back().count > 1 && runs.back().stride != stride)) runs.push_back({open_strip_[n], 1, 1});
        else runs.back() = {runs.back().first, runs.back().count + 1, stride};
    }
    strips.push_back({{first_run, static_cast<uint32_t>(runs.size())}, static_cast<uint32_t>(open_strip_.size())});
    open_strip_.clear();
}

void Segments::add_routes(const Abi& abi, Span segment) {
    const uint32_t step = abi.step;
    const size_t first_route = routes_.size();
    detours_.clear();
    for (uint32_t n = 0; n < walks_.size(); ++n) {
        const Walk& walk = walks_[n];
        const auto shift_at = [&](uint32_t column) { return shifts_[column / step * walks_.size() + n]; };
        std::optional<int32_t> shift = shift_at(segment.first);
        for (uint32_t column = segment.first; column < segment.end; column += step)
            if (shift_at(column) != shift) shift.reset();
        routes_.push_back({shift.value_or(0)});
        if (!shift) detours_.push_back({walk.plane, walk.table[walk.table.size() / 2], n});
    }

    std::sort(detours_.begin(), detours_.end());
    const uint32_t length = abi.repeats_last_pixel ? (segment.size() + step - 1) / step * step : segment.size();
    const Detour* opener = nullptr;
    for (const Detour& detour : detours_) {
        const StepColumns wanted{walks_[detour.walk].table, segment.first, length};
        size_t at = opener != nullptr && opener->plane == detour.plane ? detour.position - opener->position : SIZE_MAX;
        uint32_t agreed = 0;
        while (at < open_strip_.size() - agreed && open_strip_[at + agreed] == wanted[agreed]) ++agreed;
        if (at + agreed != open_strip_.size()) {
            close_strip();
            opener = &detour;
            at = agreed = 0;
        }
        for (uint32_t n = agreed; n < length; ++n) open_strip_.push_back(wanted[n]);
        routes_[first_route + detour.walk] = {static_cast<int32_t>(at - segment.first), strips.size()};
    }
    close_strip();
}

void Segments::plan(const Abi& abi, const Job& job) {
    find_shifts(abi, job);
    cut(abi, job);
    routes_.clear();
    strips.clear();
    runs.clear();
    for (const Span segment : columns) add_routes(abi, segment);
    // A shifted load starts at the cache line before.
    for (size_t n = 0; n < routes_.size(); ++n)
        if (walks_[n % walks_.size()].access == Access::Shifted && !routes_[n].strip)
            routes_[n].shift &= -static_cast<int32_t>(abi.window_pixels());
}

}  // namespace shd::jit::cpu
