#include "x86/kernel.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "x86/assembler.h"
#include "x86/memory_lowering.h"
#include "x86/turning.h"

namespace shd::jit::x86 {
namespace {

size_t room_to_turn(const Job& job) { return size_t{64} * (job.width + 64); }

/// Kernels call this. The first grant of a step is number 0.
uint64_t grant_iterations(const Limits* limits, uint64_t number) {
    const uint64_t given = std::min<uint64_t>(number * iterations_per_grant, limits->max_iterations);
    return limits->is_interrupted() ? 0 : std::min<uint64_t>(limits->max_iterations - given, iterations_per_grant);
}

/// Fills in one thread's context and calls the kernel.
class Caller {
public:
    Caller(const Layout& layout, Isa isa, const Job& job, Workspace& workspace)
        : layout_(layout), lanes_(lanes_of(isa)), job_(job), context_(workspace.scratch.reserve(layout.context_size)) {
        put(offsetof(Header, first_grant), uint64_t{std::min(job.limits.max_iterations, iterations_per_grant)});
        put(offsetof(Header, grant), &grant_iterations);
        put(offsetof(Header, limits), &job.limits);
        mark_pixels(lanes_);
        for (const Layout::Leaf& each : layout.uniforms) repeat(each.offset, uniform(each.leaf));
        for (const auto& [plane, pointer] : layout.sources) {
            const Plane& source = job.sources[plane];
            put_address(pointer, source.data, -source.stride * source.top);
            put(pointer + sizeof(void*), job.sources[plane].stride);
        }
        for (size_t n = 0; n < layout.lookups.size(); ++n)
            lay_out_lookup(job.lookups[n], isa, context_ + layout.lookups[n]);
        for (const auto& [buffer, pointer] : layout.counters) {
            put(pointer, workspace.counters[buffer].data());
            put(pointer + sizeof(void*), uint64_t{0});
        }
    }

    /// Turns a band of each source at a time.
    void point_turned_loads(Rows rows, uint32_t y, Workspace& workspace) {
        const auto stride = [&](const Plane& source) { return (job_.width * source.element / 64 + 1) * 64; };
        const size_t room = room_to_turn(job_);
        std::byte* buffer = workspace.turned.reserve(room * layout_.turned.size());
        for (const Layout::TurnedLoad& load : layout_.turned) {
            const Plane& source = job_.sources[load.plane];
            const Plane turned{std::exchange(buffer, buffer + room), stride(source), job_.width,
                               columns_per_turn(source), source.element};
            const uint32_t row = (y - rows.first) % turned.height;
            if (row == 0)
                turn(source, (*job_.rows)[load.columns].subspan(y, std::min(turned.height, rows.end - y)),
                     (*job_.columns)[load.rows], turned);
            put(load.pointer, turned.at(0, row));
        }
    }

    bool run_rows(KernelEntry* kernel, const Schedule& schedule, Rows rows) {
        rows_ = rows;
        for (const auto& [leaf, offset, way] : layout_.rows) repeat(offset, job_.value_of(leaf, row_of(way)));
        for (const auto& target : layout_.targets)
            put(target.pointer, job_.targets[target.plane].at(0, row_of(target.way)));
        if (job_.limits.is_interrupted()) return false;
        for (const Schedule::Segment& segment : schedule.segments()) {
            point_loads(segment);
            const uint32_t end = std::min(segment.end, job_.width);
            const uint32_t in_last_step = end % layout_.step;
            if (in_last_step != 0) divert_stores(segment.first, in_last_step);
            for (uint32_t at = segment.first; at < end; at += layout_.longest_call) {
                const std::byte* const step = schedule.steps() + size_t{at / layout_.step} * layout_.step_size;
                if (!kernel(context_, step, at, std::min(at + layout_.longest_call, end))) return false;
                if (layout_.longest_call < job_.width && job_.limits.is_interrupted()) return false;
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

    /// Ways that are left over draw the last row again.
    uint32_t row_of(uint32_t way) const { return std::min(rows_.first + way, rows_.end - 1); }

    uint32_t uniform(const ir::Inst& leaf) const {
        if (leaf.imm < first_plane_uniform) return job_.value_of(leaf, 0);
        const Plane& plane = job_.sources[(leaf.imm - first_plane_uniform) / 2];
        return leaf.imm % 2 == 0 ? static_cast<uint32_t>(plane.stride) : plane.width * plane.element - 4;
    }

    void repeat(size_t offset, uint32_t word) {
        for (uint32_t lane = 0; lane < lanes_; lane += 4)
            put(offset + sizeof word * lane, std::array{word, word, word, word});
    }

    void mark_pixels(uint32_t count) {
        for (uint32_t lane = 0; lane < lanes_; ++lane)
            put(offsetof(Header, is_pixel) + sizeof(uint32_t) * lane, lane < count ? ir::true_bits : 0);
    }

    void point_loads(const Schedule::Segment& segment) {
        for (const Layout::PlannedLoad& load : layout_.loads) {
            const Layout::Walk& walk = layout_.walks[load.walk];
            const Plane& plane = job_.sources[walk.plane];
            const uint32_t row = job_.value_of(load.row, row_of(load.way));
            if (const auto shift = segment.shifts[load.walk]) {
                put_address(load.pointer, plane.at(0, row), ptrdiff_t{*shift} * plane.element);
                continue;
            }
            const StepColumns columns{(*job_.columns)[walk.table], segment.first, layout_.step};
            for (uint32_t lane = 0; lane < columns.lanes; ++lane)
                plane.copy_element(context_ + load.stand_in + plane.element * lane, plane.at(columns[lane], row));
            put_address(load.pointer, context_ + load.stand_in,
                        slides(walk.access) ? -ptrdiff_t{segment.first} * plane.element : 0);
        }
    }

    void divert_stores(uint32_t first, uint32_t count) {
        mark_pixels(count);
        for (const auto& target : layout_.targets)
            put_address(target.pointer, context_ + target.stand_in, -ptrdiff_t{first} * target.pixel_bytes);
    }

    void deliver_stores(uint32_t first, uint32_t count) {
        mark_pixels(lanes_);
        for (const auto& target : layout_.targets)
            std::memcpy(job_.targets[target.plane].at(0, row_of(target.way)) + size_t{first} * target.pixel_bytes,
                        context_ + target.stand_in, size_t{count} * target.pixel_bytes);
    }

    const Layout& layout_;
    uint32_t lanes_;
    const Job& job_;
    std::byte* context_;
    Rows rows_;
};

void turn_into_target(const Layout& layout, const Job& job, Rows rows) {
    const Layout::TurnedLoad& load = layout.turned[0];
    const Plane& source = job.sources[load.plane];
    const Plane& target = job.targets[layout.targets[0].plane];
    const uint32_t band = columns_per_turn(source);
    for (uint32_t y = rows.first; y < rows.end; y += band)
        turn(source, (*job.rows)[load.columns].subspan(y, std::min(band, rows.end - y)), (*job.columns)[load.rows],
             {target.at(0, y), target.stride, target.width, band, target.element});
}

}  // namespace

Kernel::Kernel(Lowered lowered)
    : isa_(lowered.function.isa), layout_(std::move(lowered.layout)), code_(assemble(lowered.function)) {}

void Kernel::make_room(const Job& job, Workspace& workspace) const {
    workspace.scratch.reserve(layout_.context_size);
    workspace.turned.reserve(room_to_turn(job) * layout_.turned.size());
}

bool Kernel::run(const Job& job, const Schedule& schedule, Rows rows, Workspace& workspace) const {
    if (layout_.only_turns) {
        turn_into_target(layout_, job, rows);
        return !job.limits.is_interrupted();
    }
    Caller caller(layout_, isa_, job, workspace);
    for (uint32_t y = rows.first; y < rows.end; y += layout_.ways) {
        if (!layout_.turned.empty()) caller.point_turned_loads(rows, y, workspace);
        if (!caller.run_rows(code_.entry<KernelEntry>(), schedule, {y, rows.end})) return false;
    }
    return true;
}

std::string listing(const ir::Program& program, std::span<const Access> accesses, Isa isa) {
    const Lowered lowered = lower(program, accesses, isa);
    return describe_accesses(program, accesses) + list(lowered.function, lowered.program);
}

}  // namespace shd::jit::x86
