#include "x86/schedule.h"

#include <algorithm>
#include <string_view>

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

const std::byte* Schedule::first_like(const std::byte* record, size_t size) {
    size_t slot = std::hash<std::string_view>{}({reinterpret_cast<const char*>(record), size});
    for (;; ++slot) {
        const std::byte*& known = distinct_[slot & (distinct_.size() - 1)];
        if (known == nullptr) known = record;
        if (std::memcmp(known, record, size) == 0) return known;
    }
}

void Schedule::plan(const Layout& layout, const Job& job, Isa isa) {
    const uint32_t lanes = layout.step;
    const size_t most_steps = job.width / lanes + 1;
    std::byte* record = records_.reserve(layout.record_size * most_steps);
    std::byte* step = steps_.reserve(layout.step_size * most_steps);
    distinct_.assign(std::bit_ceil(2 * most_steps), nullptr);
    shifts_.resize(layout.walks.size() * most_steps);
    segments_.clear();
    segments_.reserve(most_steps);
    const std::byte* before = nullptr;  // the last step's record
    for (uint32_t first = 0; first < job.width; first += lanes, step += layout.step_size) {
        const auto columns_of = [&](uint32_t table) { return StepColumns{(*job.columns)[table], first, lanes}; };
        for (const Layout::Leaf& column : layout.columns)
            for (uint32_t lane = 0; lane < lanes; ++lane)
                put(record + column.offset, lane, columns_of(column.leaf.imm)[lane]);
        const auto shifts = std::span(shifts_).subspan(segments_.size() * layout.walks.size(), layout.walks.size());
        std::transform(layout.walks.begin(), layout.walks.end(), shifts.begin(), [&](const Layout::Walk& walk) {
            return plan_step(walk, columns_of(walk.table), job.sources[walk.plane], step, record);
        });
        const std::byte* const address = first_like(record, layout.record_size);
        std::memcpy(step, &address, sizeof address);
        if (address == record) record += layout.record_size;

        const uint32_t end = std::min(first + lanes, job.width);
        const bool is_regular = end - first == lanes && std::count(shifts.begin(), shifts.end(), std::nullopt) == 0;
        const auto keeps_indices = [&](const Layout::Walk& walk) {
            return walk.access != Access::Shifted ||
                   std::memcmp(address + walk.indices, before + walk.indices, vector_bytes(isa)) == 0;
        };
        const bool continues = is_regular && first > 0 &&
                               std::equal(shifts.begin(), shifts.end(), segments_.back().shifts.begin()) &&
                               std::all_of(layout.walks.begin(), layout.walks.end(), keeps_indices);
        before = address;
        if (continues) segments_.back().end = end;
        else segments_.push_back({first, end, shifts});
    }
}

}  // namespace shd::jit::x86
