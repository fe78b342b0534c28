#include "x86/schedule.h"

#include <algorithm>
#include <unordered_set>

#include "x86/simd.h"

namespace shd::jit::x86 {
namespace {

void put(std::byte* to, uint32_t lane, uint32_t word) { std::memcpy(to + sizeof word * lane, &word, sizeof word); }

std::optional<int32_t> plan_step(const Layout::Walk& walk, const StepColumns& columns, const Plane& plane,
                                 std::byte* step, std::byte* record) {
    const std::optional<uint32_t> start = columns.start(walk.access, plane.width);
    if (walk.access != Access::Plain) {
        if (!slides(walk.access)) put(step + walk.start, 0, plane.element * start.value_or(0));
        for (uint32_t lane = 0; lane < columns.lanes; ++lane)
            put(record + walk.indices, lane, upper_bytes_zero | (start ? columns[lane] - *start : lane));
    }
    if (!start) return std::nullopt;
    return slides(walk.access) ? static_cast<int32_t>(*start - columns.first) : 0;
}

}  // namespace

Schedule::Schedule(const Layout& layout, const Job& job, Isa isa) {
    const uint32_t lanes = layout.step;
    std::byte* record = records.reserve(size_t{layout.record_size} * (job.width / lanes + 1));
    std::byte* step = steps.reserve(size_t{layout.step_size} * (job.width / lanes + 1));
    std::unordered_set<std::string_view> distinct;
    std::vector<std::optional<int32_t>> shifts;
    const char* before = nullptr;  // the last step's record
    for (uint32_t first = 0; first < job.width; first += lanes, step += layout.step_size) {
        const auto columns_of = [&](uint32_t table) { return StepColumns{(*job.columns)[table], first, lanes}; };
        for (const Layout::Leaf& column : layout.columns)
            for (uint32_t lane = 0; lane < lanes; ++lane)
                put(record + column.offset, lane, columns_of(column.leaf.imm)[lane]);
        shifts.clear();
        for (const Layout::Walk& walk : layout.walks)
            shifts.push_back(plan_step(walk, columns_of(walk.table), job.sources[walk.plane], step, record));
        const auto [same, is_new] = distinct.emplace(reinterpret_cast<const char*>(record), layout.record_size);
        const char* const address = same->data();
        std::memcpy(step, &address, sizeof address);
        if (is_new) record += layout.record_size;

        const uint32_t end = std::min(first + lanes, job.width);
        const bool is_regular = end - first == lanes && std::count(shifts.begin(), shifts.end(), std::nullopt) == 0;
        const auto keeps_indices = [&](const Layout::Walk& walk) {
            return walk.access != Access::Shifted ||
                   std::memcmp(address + walk.indices, before + walk.indices, vector_bytes(isa)) == 0;
        };
        const bool continues = is_regular && first > 0 && segments.back().shifts == shifts &&
                               std::all_of(layout.walks.begin(), layout.walks.end(), keeps_indices);
        before = address;
        if (continues) segments.back().end = end;
        else segments.push_back({first, end, shifts});
    }
}

}  // namespace shd::jit::x86
