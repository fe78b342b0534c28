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

/// Fills in one thread's context and calls the kernel.
class Caller {
public:
    Caller(const Callee& callee, const Job& job, Workspace& workspace)
        : callee_(callee),
          abi_(callee.abi),
          lanes_(callee.target.lanes),
          job_(job),
          context_(workspace.scratch.data()) {
        put(offsetof(Header, first_fuel), uint64_t{std::min(job.limits.max_iterations, fuel_per_refuel)});
        put(offsetof(Header, refuel), &refuel);
        put(offsetof(Header, limits), &job.limits);
        mark_pixels(lanes_);
        for (const Abi::Leaf& each : abi_.uniforms) repeat(each.offset, uniform(each.leaf));
        for (const Abi::Base& base : abi_.bases) put(base.pointer + sizeof(void*), job.sources[base.plane].stride);
        for (size_t n = 0; n < abi_.lookups.size(); ++n)
            callee.target.lay_out_lookup(job.lookups[n], context_ + abi_.lookups[n]);
        for (const auto& [buffer, pointer] : abi_.counters) {
            put(pointer, job.counters[buffer].data);
            put(pointer + sizeof(void*), uint64_t{0});
        }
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

    bool run_rows(Span rows) {
        rows_ = rows;
        for (const auto& [leaf, offset] : abi_.rows) repeat(offset, value_of(leaf));
        for (const Abi::Base& base : abi_.bases) put(base.pointer, job_.sources[base.plane].at(0, value_of(base.row)));
        for (const Abi::Store& store : abi_.stores) put(store.pointer, row_of(store));
        if (job_.limits.is_interrupted()) return false;
        for (const Steps::Segment& segment : callee_.steps.segments()) {
            point_loads(segment);
            const uint32_t end = std::min(segment.end, job_.width);
            const uint32_t in_last_step = end % abi_.step;
            if (in_last_step != 0) divert_stores(segment.first, in_last_step);
            for (uint32_t at = segment.first; at < end; at += abi_.longest_call) {
                const std::byte* const step = callee_.steps.data() + size_t{at / abi_.step} * abi_.step_size;
                if (!callee_.entry(context_, step, at, std::min(at + abi_.longest_call, end))) return false;
                if (abi_.longest_call < job_.width && job_.limits.is_interrupted()) return false;
            }
            if (in_last_step != 0) deliver_stores(segment.first, in_last_step);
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

    /// Where a call has too few rows left, it draws the last one again.
    uint32_t y_of(uint32_t row) const { return std::min(rows_.first + row, rows_.end - 1); }
    uint32_t value_of(const ir::Inst& leaf) const {
        return job_.value_of(leaf, leaf.op == ir::Op::Row ? y_of(leaf.row_table().row) : 0);
    }
    std::byte* row_of(const Abi::Store& store) const {
        return job_.targets[store.operand.plane].at(0, y_of(store.operand.row));
    }

    uint32_t uniform(const ir::Inst& leaf) const {
        if (leaf.op == ir::Op::Uniform) return value_of(leaf);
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

    void point_loads(const Steps::Segment& segment) {
        for (const Abi::PlannedLoad& load : abi_.loads) {
            const Abi::Pattern& pattern = abi_.patterns[load.pattern];
            const Plane& plane = job_.sources[pattern.plane];
            const std::byte* const row = plane.at(0, value_of(load.row));
            if (const auto shift = segment.shifts[load.pattern]) {
                put_address(load.pointer, row, ptrdiff_t{*shift} * plane.element);
                continue;
            }
            const StepColumns columns{(*job_.columns)[pattern.table], segment.first, abi_.step};
            for (uint32_t lane = 0; lane < columns.lanes; ++lane)
                plane.copy_element(context_ + load.bounce_buffer + plane.element * lane,
                                   row + size_t{columns[lane]} * plane.element);
            put_address(load.pointer, context_ + load.bounce_buffer,
                        slides(pattern.access) ? -ptrdiff_t{segment.first} * plane.element : 0);
        }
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
    uint32_t lanes_;
    const Job& job_;
    std::byte* context_;
    Span rows_;
};

void transpose_into_target(const Abi& abi, const Job& job, Span rows) {
    const Abi::TransposedLoad& load = abi.transposed[0];
    const Plane& source = job.sources[load.plane];
    const Plane& target = job.targets[abi.stores[0].operand.plane];
    for (uint32_t y = rows.first, count = 0; y < rows.end; y += count) {
        count = std::min({columns_per_band(source), rows.end - y, target.ring - y % target.ring});
        transpose(source, (*job.rows)[load.columns].subspan(y, count), (*job.columns)[load.rows],
                  {target.at(0, y), target.stride, target.width, count, target.element});
    }
}

}  // namespace

void reserve_for_calls(const Abi& abi, const Job& job, Workspace& workspace) {
    workspace.scratch.reserve(abi.context_size);
    workspace.transposed.reserve(band_bytes(job) * abi.transposed.size());
}

bool call(const Callee& callee, const Job& job, Span rows, Workspace& workspace) {
    const Abi& abi = callee.abi;
    if (abi.only_transposes) {
        transpose_into_target(abi, job, rows);
        return !job.limits.is_interrupted();
    }
    Caller caller(callee, job, workspace);
    for (uint32_t y = rows.first; y < rows.end; y += abi.unroll_factor) {
        if (!abi.transposed.empty()) caller.point_transposed_loads(rows, y, workspace);
        if (!caller.run_rows({y, rows.end})) return false;
    }
    return true;
}

}  // namespace shd::jit::cpu
