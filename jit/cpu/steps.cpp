// Turns the tables of columns into a record for each step, and into a list of pointers for each call, once for all
// rows. Equal records are shared through a hash table, so a regular pattern stays in the cache.
#include "cpu/steps.h"

#include <algorithm>
#include <string_view>

namespace shd::jit::cpu {
namespace {

constexpr uint32_t none = UINT32_MAX;
/// The columns of a strip.
constexpr std::array<uint32_t, 16> consecutive{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

void put(std::byte* to, uint32_t n, uint32_t word) { std::memcpy(to + sizeof word * n, &word, sizeof word); }

size_t hash_of(std::span<const std::byte> bytes) {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

uint32_t iterations_of(const Abi::RowPointer& pointer, const Job& job) {
    return pointer.loop ? job.loops[*pointer.loop].iterations : 1;
}

/// A byte shuffle needs the other bytes of a word cleared. Otherwise the sign says which half of the window has it.
uint32_t index_word(const Abi& abi, uint32_t index, Access access, uint32_t lanes, const Plane& plane) {
    if (!abi.picks_bytes && plane.element != 1 && access != Access::Quarters)
        return index < window_vectors(access) * lanes / 2 ? index : index | 0x80000000;
    uint32_t word = 0;
    for (uint32_t n = 0; n < 4; ++n) word |= (n < plane.element ? plane.element * index + n : zero_byte) << 8 * n;
    return word;
}

void write_indices(const Abi& abi, Access access, const Plane& plane, const StepColumns& columns,
                   const WindowPlace& window, std::byte* to, bool is_upper = false) {
    for (uint32_t n = 0; n < columns.count; ++n) {
        const uint32_t index = columns[n] - window.start - window.words[n / quarter_lanes] * 4 / plane.element;
        const std::array narrow{static_cast<std::byte>(index), std::byte{zero_byte}};
        if (abi.is_narrow()) std::copy_n(narrow.begin(), abi.lane_bytes, to + size_t{n} * abi.lane_bytes);
        else if (is_upper) to[4 * n + 2] = static_cast<std::byte>(index);
        else put(to, n, index_word(abi, index, access, columns.count, plane));
    }
}

}  // namespace

/// Returns the size of a record.
uint32_t Steps::place_loops(const Abi& abi, const Job& job) {
    Abi::Layout scratch = abi.context;
    Abi::Layout record = abi.record;
    loops.resize(abi.loops.size());
    for (size_t n = 0; n < loops.size(); ++n) {
        const std::vector<uint32_t>& tests = job.loops[n].tests->words;
        const uint32_t entry_size = abi.loops[n].entry.size;
        Loop& loop = loops[n];
        loop.first_entry = scratch.add(static_cast<uint32_t>(tests.size() + 1) * entry_size, sizeof(void*));
        loop.first_stretch = record.add(job.loops[n].iterations * abi.loops[n].stretch.size, 1);
        loop.entries.clear();
        for (uint32_t test = 0; test < tests.size(); ++test)
            if (tests[test] != 0) loop.entries.push_back(loop.first_entry + test * entry_size);
    }
    bases = scratch.add(0, sizeof(void*));
    return record.size;
}

/// Rows are told apart by their tables' words, so the taps along one row of a box share it.
void Steps::find_source_rows(const Abi& abi, const Job& job) {
    size_t count = 0;
    for (const Abi::RowPointer& pointer : abi.pointers) count += iterations_of(pointer, job);
    distinct_rows_.assign(std::bit_ceil(2 * count), none);
    source_rows.clear();
    row_of_pointer_.clear();
    // Only a loop's tables count as a cause to plan again, so any other is known by its name.
    const auto identity = [&](const SourceRow& row) {
        return std::as_bytes(row.row.has(ir::Iterated) ? job.table_of(row.row, row.iteration)
                                                       : std::span(&row.row.imm, 1));
    };
    for (const Abi::RowPointer& pointer : abi.pointers)
        for (uint32_t iteration = 0; iteration < iterations_of(pointer, job); ++iteration) {
            const SourceRow own{pointer.plane, pointer.row, iteration};
            for (size_t slot = hash_of(identity(own)) + own.plane;; ++slot) {
                uint32_t& known = distinct_rows_[slot & (distinct_rows_.size() - 1)];
                if (known == none) {
                    known = static_cast<uint32_t>(source_rows.size());
                    source_rows.push_back(own);
                }
                const SourceRow& other = source_rows[known];
                if (other.plane != own.plane || other.row.op != own.row.op ||
                    !std::ranges::equal(identity(other), identity(own)))
                    continue;
                row_of_pointer_.push_back(known);
                if (pointer.pattern) {
                    const std::span<const uint32_t> columns =
                        job.table_of(abi.patterns[*pointer.pattern].column, iteration);
                    source_rows[known].is_read_backwards |= columns.back() < columns.front() / 2;
                }
                break;
            }
        }
}

void Steps::plan_call(const Abi& abi, const Job& job, uint32_t segment, uint32_t first_buffer) {
    // A step may read on past the pixels that there are, and a window past its columns.
    constexpr uint32_t slack = 8 * sizeof(CacheLine);
    Call& call = calls.emplace_back(
        Call{.bounces = {static_cast<uint32_t>(bounces.size())}, .pointers = {static_cast<uint32_t>(pointers.size())}});
    Abi::Layout buffers{first_buffer};
    last_bounce_.assign(source_rows.size(), none);
    const auto bounce_buffer = [&](uint32_t row, uint32_t strip) {
        uint32_t& last = last_bounce_[row];
        if (last == none || bounces[last].strip != strip) {
            const uint32_t bytes = segments.strips[strip].length * job.sources[source_rows[row].plane].element;
            last = static_cast<uint32_t>(bounces.size());
            bounces.push_back({.source_row = row, .strip = strip, .offset = buffers.add(bytes, sizeof(CacheLine))});
        }
        return bounces[last].offset;
    };

    auto row = row_of_pointer_.begin();
    for (const Abi::RowPointer& pointer : abi.pointers)
        for (uint32_t iteration = 0; iteration < iterations_of(pointer, job); ++iteration, ++row) {
            const Segments::Route route =
                pointer.pattern ? segments.route(segment, *pointer.pattern, iteration) : Segments::Route{};
            const int64_t bytes = int64_t{route.shift} * job.sources[pointer.plane].element;
            pointers.push_back({.offset = (pointer.loop ? loops[*pointer.loop].entries[iteration] : 0) + pointer.offset,
                                .base = route.strip ? Pointer::scratch : 1 + *row,
                                .bytes = bytes + (route.strip ? bounce_buffer(*row, *route.strip) : 0)});
        }
    call.bounces.end = static_cast<uint32_t>(bounces.size());
    call.pointers.end = static_cast<uint32_t>(pointers.size());
    scratch_size = std::max(scratch_size, buffers.size + slack);
}

std::byte* Steps::place_of(const Abi& abi, const ir::Inst& column, uint32_t iteration, std::byte* record) const {
    if (column.op == ir::Op::Column) return record;
    const uint32_t loop = column.loop_table().loop;
    return record + loops[loop].first_stretch + size_t{iteration} * abi.loops[loop].stretch.size;
}

/// Starts count from the first, so that steps which are alike get the same record.
void Steps::write_windows(const Abi& abi, const Job& job, uint32_t segment, uint32_t first, std::byte* step,
                          std::byte* record) const {
    const uint32_t pixels = abi.window_pixels();
    for (uint32_t number = 0; number < abi.patterns.size(); ++number) {
        const Abi::Pattern& pattern = abi.patterns[number];
        const Plane& plane = job.sources[pattern.plane];
        std::optional<uint32_t> origin;
        for (uint32_t iteration = 0; pattern.access != Access::Plain && iteration < job.iterations_of(pattern.column);
             ++iteration) {
            const Segments::Route route = segments.route(segment, number, iteration);
            std::byte* const place = place_of(abi, pattern.column, iteration, record);
            for (uint32_t n = 0; n < (slides(pattern.access) ? 1 : abi.windows()); ++n) {
                const auto columns_of = [&](const ir::Inst& column) {
                    return route.strip ? StepColumns{consecutive, 0, pixels}
                                       : StepColumns{job.table_of(column, iteration), first + n * pixels, pixels};
                };
                WindowPlace window{route.strip ? 0 : first + route.shift};
                if (!route.strip && !slides(pattern.access)) {
                    Footprint footprint(columns_of(pattern.column));
                    for (const ir::Inst& sharer : pattern.sharers) footprint.add(columns_of(sharer));
                    window = footprint.place(pattern.access, plane).value();
                }
                std::byte* const vectors = place + size_t{n} * pixels * abi.lane_bytes;
                for (const auto& [column, upper, indices] : pattern.picks) {
                    write_indices(abi, pattern.access, plane, columns_of(column), window, vectors + indices);
                    if (upper)
                        write_indices(abi, pattern.access, plane, columns_of(*upper), window, vectors + indices, true);
                }
                for (uint32_t lane = 0; pattern.quarters && lane < pixels; ++lane)
                    put(vectors + *pattern.quarters, lane, window.words[lane / quarter_lanes] + lane % quarter_lanes);
                if (slides(pattern.access)) continue;
                const uint32_t start = route.strip ? first + n * pixels : window.start;
                origin = origin.value_or(start);
                put(place + pattern.starts, n, (start - *origin) * plane.element);
            }
        }
        if (origin) put(step + pattern.origin, 0, *origin * plane.element);
    }
}

const std::byte* Steps::first_like(const std::byte* record, size_t size) {
    for (size_t slot = hash_of({record, size});; ++slot) {
        const std::byte*& known = distinct_[slot & (distinct_.size() - 1)];
        if (known == nullptr) known = record;
        if (std::memcmp(known, record, size) == 0) return known;
    }
}

void Steps::write_records(const Abi& abi, const Job& job, uint32_t record_size) {
    const size_t most_steps = job.width / abi.step + 1;
    records_.reserve(record_size * most_steps);
    steps_.reserve(abi.of_step.size * most_steps);
    distinct_.assign(std::bit_ceil(2 * most_steps), nullptr);
    std::byte* record = records_.data();
    std::byte* step = steps_.data();
    for (uint32_t segment = 0; segment < segments.columns.size(); ++segment) {
        const Span columns = segments.columns[segment];
        for (uint32_t first = columns.first; first < columns.end; first += abi.step, step += abi.of_step.size) {
            std::memset(record, 0, record_size);
            for (const auto& [value, offset] : abi.columns)
                for (uint32_t iteration = 0; iteration < job.iterations_of(value); ++iteration) {
                    const StepColumns words{job.table_of(value, iteration), first, abi.step};
                    std::byte* const place = place_of(abi, value, iteration, record) + offset;
                    for (uint32_t n = 0; n < abi.step; ++n) put(place, n, words[n]);
                }
            write_windows(abi, job, segment, first, step, record);
            const std::byte* const address = first_like(record, record_size);
            std::memcpy(step, &address, sizeof address);
            if (address == record) record += record_size;
        }
    }
}

void Steps::plan(const Abi& abi, const Job& job) {
    const uint32_t record_size = place_loops(abi, job);
    segments.plan(abi, job);
    find_source_rows(abi, job);
    calls.clear();
    bounces.clear();
    pointers.clear();
    scratch_size = 0;
    const auto first_buffer = static_cast<uint32_t>(bases + (1 + source_rows.size()) * sizeof(void*));
    for (uint32_t segment = 0; segment < segments.columns.size(); ++segment) plan_call(abi, job, segment, first_buffer);
    write_records(abi, job, record_size);
}

}  // namespace shd::jit::cpu
