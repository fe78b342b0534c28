// The loop over rows, and all work at edges, in C++ around the kernel. That keeps generated code short and quick to
// compile, and is written once for all instruction sets.
#include "cpu/caller.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "cpu/transpose.h"

namespace shd::jit::cpu {
namespace {

size_t band_bytes(const Job& job) { return size_t{64} * (job.width + 64); }

/// Kernels call this. A step starts with number 0.
uint64_t refuel(const Limits* limits, uint64_t number) {
    const uint64_t given = std::min<uint64_t>(number * fuel_per_refuel, limits->max_iterations);
    return limits->is_interrupted() ? 0 : std::min<uint64_t>(limits->max_iterations - given, fuel_per_refuel);
}

template <size_t size> void copy_run(std::byte* to, const std::byte* row, const Segments::Run& run) {
    const std::byte* const from = row + run.first * size;
    if (run.stride == 1) {
        std::memcpy(to, from, run.count * size);
        return;
    }
    for (ptrdiff_t n = 0; n < run.count; ++n) std::memcpy(to + n * size, from + n * run.stride * ptrdiff_t{size}, size);
}

/// Fills in one thread's context and calls the kernel.
class Caller {
public:
    Caller(const Callee& callee, const Job& job, Workspace& workspace)
        : callee_(callee),
          abi_(callee.abi),
          steps_(callee.steps),
          lanes_(callee.target.lanes),
          job_(job),
          context_(workspace.scratch.data()),
          discarded_(workspace.discarded.data()) {
        put(offsetof(Header, first_fuel), uint64_t{std::min(job.limits.max_iterations, fuel_per_refuel)});
        put(offsetof(Header, refuel), &refuel);
        put(offsetof(Header, limits), &job.limits);
        put(steps_.bases, context_);
        mark_pixels(lanes_);
        for (const auto& [value, offset] : abi_.uniforms) repeat(offset, uniform(value));
        for (const auto& [plane, offset] : abi_.strides) put(offset, job.sources[plane].stride);
        for (size_t n = 0; n < abi_.lookups.size(); ++n)
            callee.target.lay_out_lookup(job.lookups[n], context_ + abi_.lookups[n]);
        for (const auto& [buffer, pointer] : abi_.counters) {
            put(pointer, job.counters[buffer].data);
            put(pointer + sizeof(void*), uint64_t{0});
        }
        for (size_t n = 0; n < abi_.loops.size(); ++n) set_up_loop(n);
    }

    /// Transposes a band of each source at a time.
    void point_transposed_loads(Span rows, uint32_t y, Workspace& workspace) {
        const auto stride = [&](const Plane& source) { return (job_.width * source.element / 64 + 1) * 64; };
        std::byte* buffer = workspace.transposed.data();
        for (const Abi::TransposedLoad& load : abi_.transposed) {
            const Plane& source = job_.sources[load.plane];
            const Plane band{std::exchange(buffer, buffer + band_bytes(job_)), stride(source), job_.width,
                             columns_per_band(source), source.element};
            const uint32_t row = (y - rows.first) % band.height;
            if (row == 0)
                transpose(source, (*job_.rows)[load.columns].subspan(y, std::min(band.height, rows.end - y)),
                          (*job_.columns)[load.rows], band);
            put(load.pointer, band.at(0, row));
        }
    }

    /// Where they are fewer than the kernel draws, it also draws and discards others, but only rows of the picture.
    bool run_rows(Span rows) {
        const uint32_t y = std::min(rows.first, job_.height - abi_.jam.rows);
        y_ = y;
        kept_ = rows;
        if (job_.limits.is_interrupted()) return false;
        for (const auto& [value, offset] : abi_.rows) repeat(offset, row_value(value, y));
        for (size_t n = 0; n < abi_.loops.size(); ++n) fill_entries(n, ir::Op::LoopRow);
        for (const Abi::Store& store : abi_.stores) put(store.pointer, row_of(store));
        for (size_t base = steps_.bases; const Steps::SourceRow& source : steps_.source_rows) {
            put(base += sizeof(void*), start_of(source, y));
            if (source.is_read_backwards && y + 2 * abi_.jam.rows <= job_.height) prefetch(source, y + abi_.jam.rows);
        }

        for (size_t n = 0; n < steps_.calls.size(); ++n) {
            const Span whole = steps_.segments.columns[n];
            const Span columns{std::max(whole.first, job_.part.first),
                               std::min({whole.end, job_.width, job_.part.end})};
            if (columns.is_empty()) continue;
            point_loads(steps_.calls[n]);
            const uint32_t in_last_step = columns.end % abi_.step;
            const uint32_t last = columns.end - in_last_step;
            if (!run_steps({columns.first, last})) return false;
            if (in_last_step == 0) continue;
            divert_stores(last, in_last_step);
            if (!run_steps({last, columns.end})) return false;
            deliver_stores(last, in_last_step);
        }
        return true;
    }

private:
    // NOLINTNEXTLINE(bugprone-sizeof-expression): pointers are among the values.
    template <class T> void put(size_t offset, T value) { std::memcpy(context_ + offset, &value, sizeof value); }

    /// What the kernel adds to may lie outside every object, so it is a number and not a pointer.
    void put_address(uint32_t offset, const std::byte* at, ptrdiff_t bytes) {
        put(offset, reinterpret_cast<intptr_t>(at) + bytes);
    }

    std::byte* base(uint32_t number) const {
        std::byte* address = nullptr;
        std::memcpy(&address, context_ + steps_.bases + number * sizeof address, sizeof address);
        return address;
    }

    uint32_t row_value(ir::Inst value, uint32_t y, uint32_t iteration = 0) const {
        for (; value.op == ir::Op::Row && value.imm >= abi_.jam.tables; ++y) value.imm -= abi_.jam.tables;
        return job_.value_of(value, y, iteration);
    }

    const std::byte* start_of(const Steps::SourceRow& source, uint32_t y) const {
        return job_.sources[source.plane].at(0, row_value(source.row, y, source.iteration));
    }

    /// The processor does not foresee a walk that goes back along each row, but on from row to row.
    void prefetch(const Steps::SourceRow& source, uint32_t y) const {
        const Plane& plane = job_.sources[source.plane];
        const std::byte* const row = start_of(source, y);
        for (size_t at = 0; at < size_t{plane.width} * plane.element; at += sizeof(CacheLine))
            __builtin_prefetch(row + at);
    }

    std::byte* row_of(const Abi::Store& store) const {
        const uint32_t y = y_ + store.row;
        const Plane& target = job_.targets[store.target];
        // The kernel stores its rows in any order, so of those that meet in a short ring, only the last may go there.
        return y < kept_.first || y >= kept_.end || kept_.end - y > target.ring ? discarded_ : target.at(0, y);
    }

    uint32_t uniform(const ir::Inst& leaf) const {
        if (leaf.op == ir::Op::Uniform) return job_.value_of(leaf, 0);
        const Plane& plane = job_.sources[leaf.imm];
        return leaf.op == ir::Op::Stride ? static_cast<uint32_t>(plane.stride) : plane.width * plane.element - 4;
    }

    void repeat(size_t offset, uint32_t word) {
        for (uint32_t lane = 0; lane < lanes_; lane += 4)
            put(offset + sizeof word * lane, std::array{word, word, word, word});
    }

    void mark_pixels(uint32_t count) {
        for (uint32_t lane = 0; lane < lanes_; ++lane)
            put(offsetof(Header, is_pixel) + sizeof(uint32_t) * lane, lane < count ? ir::true_bits : 0);
    }

    void set_up_loop(size_t number) {
        const Steps::Loop& loop = steps_.loops[number];
        const uint32_t size = abi_.loops[number].entry.size;
        put(abi_.loops[number].header, LoopHeader{context_ + loop.first_entry, loop.first_stretch, nullptr, nullptr});
        uint32_t entry = loop.first_entry;
        for (const uint32_t repeats : job_.loops[number].tests->words)
            put(std::exchange(entry, entry + size), EntryHeader{repeats, size});
        put(entry, EntryHeader{0, 0});
        fill_entries(number, ir::Op::LoopUniform);
    }

    void fill_entries(size_t loop, ir::Op kind) {
        const std::span<const uint32_t> entries = steps_.loops[loop].entries;
        for (const auto& [value, offset] : abi_.loops[loop].words)
            for (uint32_t n = 0; value.op == kind && n < entries.size(); ++n)
                put(entries[n] + offset, job_.value_of(value, y_, n));
    }

    void fill_bounce_buffer(const Steps::Bounce& bounce) {
        constexpr std::array copiers{copy_run<1>, copy_run<2>, copy_run<3>, copy_run<4>};
        const uint32_t size = job_.sources[steps_.source_rows[bounce.source_row].plane].element;
        const Span runs = steps_.segments.strips[bounce.strip].runs;
        std::byte* to = context_ + bounce.offset;
        for (const Segments::Run& run : std::span(steps_.segments.runs).subspan(runs.first, runs.size())) {
            copiers[size - 1](to, base(1 + bounce.source_row), run);
            to += size_t{run.count} * size;
        }
    }

    void point_loads(const Steps::Call& call) {
        for (const auto& bounce : std::span(steps_.bounces).subspan(call.bounces.first, call.bounces.size()))
            fill_bounce_buffer(bounce);
        for (const auto& pointer : std::span(steps_.pointers).subspan(call.pointers.first, call.pointers.size()))
            put_address(pointer.offset, base(pointer.base), pointer.bytes);
    }

    bool run_steps(Span columns) {
        for (uint32_t at = columns.first; at < columns.end; at += abi_.longest_call) {
            const std::byte* const step = steps_.data() + size_t{at / abi_.step} * abi_.of_step.size;
            if (!callee_.entry(context_, step, at, std::min(at + abi_.longest_call, columns.end))) return false;
            if (abi_.longest_call < job_.width && job_.limits.is_interrupted()) return false;
        }
        return true;
    }

    void divert_stores(uint32_t first, uint32_t count) {
        mark_pixels(count);
        for (const Abi::Store& store : abi_.stores)
            put_address(store.pointer, context_ + store.bounce_buffer, -ptrdiff_t{first} * store.pixel_bytes);
    }

    void deliver_stores(uint32_t first, uint32_t count) {
        mark_pixels(lanes_);
        for (const Abi::Store& store : abi_.stores)
            std::memcpy(row_of(store) + size_t{first} * store.pixel_bytes, context_ + store.bounce_buffer,
                        size_t{count} * store.pixel_bytes);
    }

    const Callee& callee_;
    const Abi& abi_;
    const Steps& steps_;
    uint32_t lanes_;
    const Job& job_;
    std::byte* context_;
    std::byte* discarded_;
    uint32_t y_ = 0;  ///< the first row that the kernel is drawing
    Span kept_;
};

void transpose_into_target(const Abi& abi, const Job& job, Span rows) {
    const Abi::TransposedLoad& load = abi.transposed[0];
    const Plane& source = job.sources[load.plane];
    const Plane& target = job.targets[abi.stores[0].target];
    for (uint32_t y = rows.first, count = 0; y < rows.end; y += count) {
        count = std::min({columns_per_band(source), rows.end - y, target.ring - y % target.ring});
        transpose(source, (*job.rows)[load.columns].subspan(y, count), (*job.columns)[load.rows],
                  {target.at(0, y), target.stride, target.width, count, target.element});
    }
}

}  // namespace

void reserve_for_calls(const Abi& abi, const Steps& steps, const Job& job, Workspace& workspace) {
    workspace.scratch.reserve(steps.scratch_size);
    workspace.transposed.reserve(band_bytes(job) * abi.transposed.size());
    for (const Abi::Store& store : abi.stores)
        if (abi.jam.rows > 1) workspace.discarded.reserve(size_t{job.width} * store.pixel_bytes);
}

bool call(const Callee& callee, const Job& job, Span rows, Workspace& workspace) {
    const Abi& abi = callee.abi;
    if (abi.only_transposes) {
        transpose_into_target(abi, job, rows);
        return !job.limits.is_interrupted();
    }
    Caller caller(callee, job, workspace);
    for (uint32_t y = rows.first; y < rows.end; y += abi.jam.rows) {
        if (!abi.transposed.empty()) caller.point_transposed_loads(rows, y, workspace);
        if (!caller.run_rows({y, std::min(y + abi.jam.rows, rows.end)})) return false;
    }
    return true;
}

}  // namespace shd::jit::cpu
