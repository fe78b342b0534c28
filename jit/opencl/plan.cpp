#include "opencl/plan.h"

#include <algorithm>

namespace shd::jit::opencl {
namespace {

/// Every device has 32 KiB of local memory, of which a strip takes up to 24.
constexpr uint32_t most_local_counters = 2048;

}  // namespace

void update_slopes(std::vector<int>& slopes, const Tables& tables) {
    std::vector<int> found(tables.words.size() / tables.length);
    for (uint32_t n = 0; n < found.size(); ++n)
        for (const int slope : {-1, 1}) {
            const auto strays = [&](uint32_t word, uint32_t next) { return next != word + slope; };
            if (std::adjacent_find(tables[n].begin(), tables[n].end(), strays) == tables[n].end()) found[n] = slope;
        }
    slopes = slopes.empty() || slopes == found ? found : std::vector<int>(found.size());
}

Plan::Plan(const Work& work)
    : packing(work.packing), slopes{*work.pass.slopes, packing ? *work.packer.slopes : Slopes{}} {
    const Job& job = *work.pass.job;
    const auto add = [&](Buffer buffer) {
        const auto is_same = [&](const Buffer& old) { return old.use == buffer.use && old.number == buffer.number; };
        if (std::any_of(buffers.begin(), buffers.end(), is_same)) return false;
        const Plane& plane = plane_of(buffer, job);
        if (buffer.unit % 3 == 0 || (reinterpret_cast<uintptr_t>(plane.data) | plane.stride) % buffer.unit != 0)
            buffer.unit = 1;
        buffers.push_back(buffer);
        return true;
    };

    uint32_t bytes_loaded = 0;
    uint32_t room = most_local_counters;
    for (const Stage* stage : {&work.pass, &work.packer})
        for (const ir::Inst& inst : stage->program == nullptr ? std::span<const ir::Inst>() : stage->program->insts) {
            const ir::Port port = inst.port();
            if (inst.op == ir::Op::Loop) {
                has_loops = true;
            } else if (inst.op == ir::Op::Load) {
                if (stage != &work.pass || port.plane == ir::uniform_plane) continue;
                add({Buffer::Source, port.plane, port.bytes()});
                bytes_loaded += port.bytes();
            } else if (inst.op == ir::Op::Count) {
                const uint32_t length = plane_of({Buffer::Counters, inst.imm}, job).width;
                if (add({Buffer::Counters, inst.imm}) && length <= room) room -= local_counters[inst.imm] = length;
            } else if (inst.has(ir::Effect) && !(packing && port.plane >= packing->first_strip_plane)) {
                add({Buffer::Target, port.plane, port.bytes() * static_cast<uint32_t>(inst.arity())});
            }
        }
    // Narrow loads fill the memory's pipeline only if there are more of them.
    if (bytes_loaded > 0 && bytes_loaded <= 2 && !packing && !has_loops) item_rows *= 2;
}

uint32_t Plan::own_width() const {
    return packing ? (tile_width - packing->reach) / packing->pixels * packing->pixels : tile_width;
}

const Plan::Buffer& Plan::find(Buffer::Use use, uint32_t number) const {
    return *std::find_if(buffers.begin(), buffers.end(),
                         [&](const Buffer& buffer) { return buffer.use == use && buffer.number == number; });
}

const Plane& Plan::plane_of(const Buffer& buffer, const Job& job) {
    if (buffer.use == Buffer::Target) return job.targets[buffer.number];
    return job.sources[buffer.use == Buffer::Counters ? ir::first_plane_of(buffer.number) : buffer.number];
}

}  // namespace shd::jit::opencl
