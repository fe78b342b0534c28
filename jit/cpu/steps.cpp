// Turns the tables of columns into a record for each step, once for all rows. Equal records are shared through a hash
// table, so a regular pattern stays in the cache.
#include "cpu/steps.h"

#include <algorithm>
#include <string_view>

namespace shd::jit::cpu {
namespace {

void put(std::byte* to, uint32_t lane, uint32_t word) { std::memcpy(to + sizeof word * lane, &word, sizeof word); }

std::optional<int32_t> plan_step(const Abi::Pattern& pattern, const StepColumns& columns, const Plane& plane,
                                 std::byte* step, std::byte* record) {
    const std::optional<uint32_t> start = columns.start(pattern.access, plane.width);
    if (pattern.access != Access::Plain) {
        if (!slides(pattern.access)) put(step + pattern.start, 0, plane.element * start.value_or(0));
        for (uint32_t lane = 0; lane < columns.lanes; ++lane)
            put(record + pattern.indices, lane, upper_bytes_zero | (start ? columns[lane] - *start : lane));
    }
    if (!start) return std::nullopt;
    return slides(pattern.access) ? static_cast<int32_t>(*start - columns.first) : 0;
}

}  // namespace

const std::byte* Steps::first_like(const std::byte* record, size_t size) {
    size_t slot = std::hash<std::string_view>{}({reinterpret_cast<const char*>(record), size});
    for (;; ++slot) {
        const std::byte*& known = distinct_[slot & (distinct_.size() - 1)];
        if (known == nullptr) known = record;
        if (std::memcmp(known, record, size) == 0) return known;
    }
}

void Steps::plan(const Abi& abi, const Job& job, uint32_t vector_bytes) {
    const uint32_t lanes = abi.step;
    const size_t most_steps = job.width / lanes + 1;
    records_.reserve(abi.record_size * most_steps);
    steps_.reserve(abi.step_size * most_steps);
    std::byte* record = records_.data();
    std::byte* step = steps_.data();
    distinct_.assign(std::bit_ceil(2 * most_steps), nullptr);
    shifts_.resize(abi.patterns.size() * most_steps);
    segments_.clear();
    segments_.reserve(most_steps);
    const std::byte* before = nullptr;  // the last step's record
    for (uint32_t first = 0; first < job.width; first += lanes, step += abi.step_size) {
        const auto columns_of = [&](uint32_t table) { return StepColumns{(*job.columns)[table], first, lanes}; };
        for (const Abi::Leaf& column : abi.columns)
            for (uint32_t lane = 0; lane < lanes; ++lane)
                put(record + column.offset, lane, columns_of(column.leaf.imm)[lane]);
        const auto shifts = std::span(shifts_).subspan(segments_.size() * abi.patterns.size(), abi.patterns.size());
        std::transform(abi.patterns.begin(), abi.patterns.end(), shifts.begin(), [&](const Abi::Pattern& pattern) {
            return plan_step(pattern, columns_of(pattern.table), job.sources[pattern.plane], step, record);
        });
        const std::byte* const address = first_like(record, abi.record_size);
        std::memcpy(step, &address, sizeof address);
        if (address == record) record += abi.record_size;

        const uint32_t end = std::min(first + lanes, job.width);
        const bool is_regular = end - first == lanes && std::count(shifts.begin(), shifts.end(), std::nullopt) == 0;
        const auto keeps_indices = [&](const Abi::Pattern& pattern) {
            return pattern.access != Access::Shifted ||
                   std::memcmp(address + pattern.indices, before + pattern.indices, vector_bytes) == 0;
        };
        const bool continues = is_regular && first > 0 &&
                               std::equal(shifts.begin(), shifts.end(), segments_.back().shifts.begin()) &&
                               std::all_of(abi.patterns.begin(), abi.patterns.end(), keeps_indices);
        before = address;
        if (continues) segments_.back().end = end;
        else segments_.push_back({first, end, shifts});
    }
}

}  // namespace shd::jit::cpu
